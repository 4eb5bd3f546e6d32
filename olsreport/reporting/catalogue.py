"""The wording of a language, with a user's overrides.

A message is a format string. `{y}` gives a name as it reads in a sentence and `{y:^}` as it starts one;
`{y:is|are}` and `{n:row|rows}` pick the form that agrees with a name or a count.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from olsreport.errors import InputError
from olsreport.reporting.templates import BUILT_IN

HAN = re.compile(r"[\u3400-\u9fff]")
LATIN_OR_NUMBER = re.compile(r"[A-Za-z0-9%−²<>$€£]")


class Phrase(str):
    """Words that know their number and how they start a sentence."""

    plural: bool
    opening: str

    def __new__(cls, text: str, plural: bool = False, opening: str | None = None) -> "Phrase":
        phrase = super().__new__(cls, text)
        phrase.plural, phrase.opening = plural, opening or text
        return phrase


def load_catalogue(language: str, folder: Path | None) -> dict[str, str]:
    messages = _built_in(language)
    path = folder and folder / "locales" / f"{language}.toml"
    return messages | _overrides(path, messages) if path and path.is_file() else messages


def fill(message: str, values: dict[str, Any], language: str) -> str:
    text = ""
    for literal, name, form, _ in Formatter().parse(message):
        for piece in (literal, _show(values[name], form or "") if name else ""):
            text = join(text, piece, language)
    return text


def join(before: str, after: str, language: str) -> str:
    """Chinese sets a space between its own characters and Latin letters or numbers."""
    edge = before[-1:] + after[:1]
    return before + " " * bool(language == "zh" and HAN.search(edge) and LATIN_OR_NUMBER.search(edge)) + after


def _show(value: Any, form: str) -> str:
    if "|" in form:
        return form.split("|")[value != 1 if isinstance(value, int) else getattr(value, "plural", False)]
    if isinstance(value, int):
        return f"{value:,}"
    return getattr(value, "opening", value) if form == "^" else str(value)


@cache
def _built_in(language: str) -> dict[str, str]:
    return dict(_flatten(tomllib.loads((BUILT_IN / "locales" / f"{language}.toml").read_text("utf-8"))))


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _overrides(path: Path, built_in: dict[str, str]) -> dict[str, str]:
    try:
        source = path.read_text("utf-8-sig")
        overrides = dict(_flatten(tomllib.loads(source)))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error
    for key, message in overrides.items():
        if fault := _fault(message, built_in.get(key)):
            raise InputError(f"{path}, line {_line_of(key, source)}: {key} {fault}.")
    return overrides


def _fault(message: Any, original: str | None) -> str | None:
    if original is None:
        return "is not a message that olsreport has"
    if not isinstance(message, str):
        return "must be text in quotes"
    try:
        unknown = _fields(message) - _fields(original)
    except ValueError as error:
        return f"is not a valid message: {error}"
    offered = ", ".join(f"{{{name}}}" for name in sorted(_fields(original))) or "none"
    return f"uses {{{min(unknown)}}}, but its fields are: {offered}" if unknown else None


def _fields(message: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(message) if name is not None}


def _line_of(key: str, source: str) -> int:
    table = ""
    for number, line in enumerate(source.splitlines(), 1):
        if header := re.match(r"\s*\[([^\]]+)\]", line):
            table = header[1].strip() + "."
        elif key.startswith(table + line.partition("=")[0].strip().strip("\"'")) and "=" in line:
            return number
    return 1
