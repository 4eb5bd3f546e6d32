"""Run each page's `python` blocks, and the `olsreport` lines of its `sh` blocks, in order.

What must not run, such as a real send, belongs in a `console` or `text` block.
"""

import os
import re
import shlex
import shutil
import sys
import textwrap
from pathlib import Path

import pytest
from api.tools import ROOT, install, python

BLOCK = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def steps(text):
    """Python source, with the line numbers that it has on the page."""
    for block in BLOCK.finditer(text):
        kind, body = block[1], textwrap.dedent(block[2])
        if kind == "python":
            yield "\n" * text.count("\n", 0, block.start(2)) + body
        elif kind == "sh":
            lines = body.replace("\\\n", " ").splitlines()
            for line in (line for line in lines if line.startswith("olsreport ")):
                refuse_side_effects(line)
                yield f"__import__('subprocess').run(['sh', '-c', {line!r}], check=True)"


def refuse_side_effects(line):
    if re.search(r"--scheduler|crontab|systemctl|schtasks", line.partition(" #")[0]):
        raise ValueError(f"This would reach outside the test's folder, so it belongs in a console block: {line}")
    for part in re.split(r"&&|[;|]\s*(?=olsreport )", line):
        if re.match(r"\s*olsreport +run ", part) and not {"--dry-run", "--help"} & {*shlex.split(part, comments=True)}:
            raise ValueError(f"This would send mail, so it belongs in a console block: {line}")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The example plugin, which the pages may name."""
    folder = tmp_path_factory.mktemp("docs")
    install(shutil.copytree(ROOT / "examples/typical-miss", folder / "source"), folder / "site")
    return folder / "site"


def run(text, name, folder, site):
    for shared in ("samples", "examples"):
        shutil.copytree(ROOT / shared, folder / shared, ignore=shutil.ignore_patterns("out", "*.sqlite*"))
    script = f"names = {{}}\nfor step in {list(steps(text))!r}:\n    exec(compile(step, {name!r}, 'exec'), names)"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return python("-c", script, cwd=folder, check=False, PATH=path, PYTHONPATH=site)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, site):
    done = run(page.read_text("utf-8"), page.name, tmp_path, site)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("block", ["```python\nolsreport\n```", "```sh\nolsreport absent.csv\n```"])
def test_a_broken_example_is_caught(block, tmp_path, site):
    assert run(block, "page.md", tmp_path, site).returncode


def test_a_real_send_is_never_run():
    with pytest.raises(ValueError, match="would send mail"):
        list(steps("```sh\nolsreport run job.toml  # not --dry-run\n```"))
    with pytest.raises(ValueError, match="would reach outside"):
        list(steps("```sh\nolsreport schedule job.toml --for cron | crontab -\n```"))
    assert not list(steps("```console\nolsreport run job.toml\n```"))
