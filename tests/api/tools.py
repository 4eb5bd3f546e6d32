"""Fresh processes, real installs, and reports read back."""

import html
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pypdf

ROOT = Path(__file__).parents[2]
BANK, BANK_ZH = ROOT / "samples/bank.csv", ROOT / "samples/bank_zh.csv"


def python(*arguments, cwd=None, check=True, **variables):
    environment = os.environ | {"PYTHONUTF8": "1"} | {name: str(value) for name, value in variables.items()}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=300)
    assert not (check and done.returncode), done.stderr
    return done


def command(*arguments, **options):
    return python("-m", "olsreport", *arguments, **options)


def uv(*arguments):
    """Offline, and building with the setuptools that is here."""
    python("-m", "uv", *arguments, "--python", sys.executable, "--offline", "--no-cache", "--no-build-isolation")


def install(package, target):
    uv("pip", "install", package, "--no-deps", "--target", target)


def pdf_pages(content):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(io.BytesIO(content)).pages]


def html_text(content):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", content.decode())).split())


def section_names(content):
    return re.findall(r'<section class="section-([^"]+)"', content.decode())
