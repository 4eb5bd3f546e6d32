"""Jinja2 templates. A user's folder overrides any one file and inherits the rest."""

import traceback
from functools import cache
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

from olsreport.errors import InputError, OlsReportError

if TYPE_CHECKING:
    import jinja2

BUILT_IN = Path(str(resources.files("olsreport_templates")))


class Templates:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        if folder:
            _refuse_strangers(folder)

    def render(self, name: str, /, **values: Any) -> str:
        environment = _environment(self._folder) if self._folder else _shared_environment()
        try:
            return environment.get_template(name).render(values)
        except OlsReportError:
            raise
        except Exception as error:
            if place := self._place_of(error):
                raise InputError(f"{place}: {getattr(error, 'message', None) or error}") from error
            raise

    def _place_of(self, error: Exception) -> str | None:
        """Jinja2 puts the template's own file and line in the traceback."""
        if self._folder is None:
            return None
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).resolve().is_relative_to(self._folder.resolve())]
        own = [frame for frame in own if not frame.filename.endswith(".py")]
        return f"{own[-1].filename}, line {own[-1].lineno}" if own else f"The templates in {self._folder}"


def _refuse_strangers(folder: Path) -> None:
    """A misspelt file would be ignored without a word, so the folder must override something."""
    if not folder.is_dir():
        raise InputError(f"The template folder {folder} does not exist.")
    if not any((BUILT_IN / path.relative_to(folder)).is_file() for path in folder.rglob("*.*")):
        raise InputError(
            f"Nothing in {folder} overrides a template. Its files must be named and placed like those in {BUILT_IN}."
        )


@cache
def _shared_environment() -> "jinja2.Environment":
    return _environment(None)


def _environment(folder: Path | None) -> "jinja2.Environment":
    import jinja2

    built_in = jinja2.FileSystemLoader(BUILT_IN)
    own = [jinja2.FileSystemLoader(folder, encoding="utf-8-sig")] if folder else []
    return jinja2.Environment(
        # "default/NAME" is always the built-in file, so that an override can include what it replaces.
        loader=jinja2.ChoiceLoader([*own, built_in, jinja2.PrefixLoader({"default": built_in})]),
        autoescape=lambda name: ".html" in (name or ""),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
