"""Column names: their units, tolerant matching, and the order of levels."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from olsreport.errors import InputError

_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b-\u200f\u2060\ufeff\xad]")
_BREAK_IN_CHINESE = re.compile(r"(?<=[\u3400-\u9fff])\s*\n\s*(?=[\u3400-\u9fff（(])")
_BRACKETED = re.compile(r"(.*?\S)(\s*)[(（\[【]([^()（）\[\]【】]+)[)）\]】]")
_FUNCTION = re.compile(r"log\d*|ln|exp|sqrt|abs|sum|avg|mean|min|max|count|diff|lag|[a-z]", re.I)
_REMARK = re.compile(
    r"(19|20)\d\d.*|\d{1,2}|.*=.*|.*\b(coded?|yes|no|total|optional|estimated?|adjusted|excl|incl\w*|note)\b.*"
    r"|.*(含|其中|注).*",
    re.I,
)
_LONGEST_UNIT = 30


def clean_name(header: str) -> str:
    """A header on one line, without invisible characters."""
    spaced = re.sub(r"\s", " ", _BREAK_IN_CHINESE.sub("", header))
    return " ".join(_INVISIBLE.sub("", spaced).split())


def split_unit(header: str) -> tuple[str, str | None]:
    """The label and the unit in trailing brackets. `log(x)`, `Sales (2023)` and `Sex (1=male)` have no unit."""
    found = _BRACKETED.fullmatch(header)
    if not found:
        return header, None
    label, gap, unit = found[1], found[2], found[3].strip()
    is_call = not gap and _FUNCTION.fullmatch(label)
    if is_call or not 0 < len(unit) <= _LONGEST_UNIT or _REMARK.fullmatch(unit):
        return header, None
    return label, unit if unit.strip("-–—") else None  # engineers write [-] for a pure number


def fold(text: str) -> str:
    """What is left of a name once case, spacing and the width and shape of brackets are ignored."""
    plain = unicodedata.normalize("NFKC", clean_name(text)).casefold()
    return plain.translate(str.maketrans("[]【】", "()()", " _"))


def find(name: str, names: Iterable[str], aliases: Mapping[str, str] | None = None) -> str | None:
    """The one of `names` that `name` means, or None. `aliases` maps other spellings to names."""
    names = list(names)
    if name in names:
        return name
    label, unit = split_unit(clean_name(name))
    same_label = [other for other in names if fold(split_unit(other)[0]) == fold(label)]
    for found in (
        [other for other in names if fold(other) == fold(name)],
        [other for other in same_label if unit is None or split_unit(other)[1] is None],
        [other for alias, other in (aliases or {}).items() if fold(name) in (fold(alias), fold(split_unit(alias)[0]))],
    ):
        if len(set(found)) > 1:
            raise InputError(f"{name!r} could mean {' or '.join(map(repr, found))}. Give the whole name.")
        if found:
            return found[0]
    if same_label:
        raise InputError(
            f"The unit of {label!r} has changed: {name!r} was asked for, but the table has {same_label[0]!r}. "
            "Convert the column, or use its new name if the change is meant."
        )
    return None


def match(name: str, names: Iterable[str], aliases: Mapping[str, str] | None = None) -> str:
    """Like `find`, but a miss is refused with the nearest name."""
    names = list(names)
    if (found := find(name, names, aliases)) is not None:
        return found
    spellings = {fold(spelling): other for other in names for spelling in (other, split_unit(other)[0])}
    if nearest := get_close_matches(fold(name), spellings, n=1):
        raise InputError(f"There is no column {name!r}. Did you mean {spellings[nearest[0]]!r}?")
    raise InputError(f"There is no column {name!r}. The columns are {listed(names)}.")


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message."""
    names = list(names)
    return ", ".join(map(repr, names[:most])) + (f" and {len(names) - most} more" if len(names) > most else "")


def natural_key(text: str) -> tuple[bool, float, str]:
    """Sorts numeric codes by value, and after them other text by code point."""
    is_code = re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)", text)
    return (not is_code, float(text) if is_code else 0.0, text)
