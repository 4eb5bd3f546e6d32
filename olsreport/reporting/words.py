"""How a report speaks of one table: its language, its columns, their units and its rows."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from olsreport.analysis.result import Analysis
from olsreport.reporting.catalogue import HAN, Phrase, fill, join, load_catalogue
from olsreport.spec import Look
from olsreport.stats.basis import INTERCEPT
from olsreport.tables import match

LONGEST_NAME, LONGEST_ID = 80, 40
ID_WORDS = re.compile(
    r"(?i)((?:^|[\s_.-]+|(?<=[a-z])(?=(?-i:[A-Z])))(id|no|nr|num|number|code|name|key|#)\.?|编号|序号|编码|代码|名称|号)$"
)
FOREIGN = re.compile(r"[À-ÖØ-öø-ž]|\bNr\b")
NOT_A_NOUN = {"", "rownames", "index", "row", "obs", "n", "x", "label", "serial", "record"}
MONEY = re.compile(r"([$€£¥₹]) ?(k|m|mn|bn|)", re.IGNORECASE)
YEAR_WORDS = {"year", "fiscal year", "年份", "年度"}
UNCHANGED_PLURALS = {"staff", "species", "series", "aircraft", "personnel"}


class Words:
    def __init__(self, analysis: Analysis, look: Look) -> None:
        table = analysis.view.table
        headers = [column.label for column in table.columns.values()]
        chinese = 2 * sum(bool(HAN.search(header)) for header in headers) >= len(headers)
        self.language: Literal["en", "zh"] = look.lang or ("zh" if chinese else "en")
        self._messages = load_catalogue(self.language, look.template)
        # German or French names keep their capitals, and get no English plural.
        self._english = self.language == "en" and not FOREIGN.search(" ".join([*headers, table.roles.id or ""]))
        self._uncentred = not analysis.design.basis.intercept

        known = [*table.columns, *(c.name for c in table.columns_left_out), *filter(None, [table.roles.id])]
        self._labels = {name: column.label for name, column in table.columns.items()}
        self._labels |= {match(name, known): label for name, label in look.names.items()}
        self._units = {name: column.unit for name, column in table.columns.items()}
        self._units |= {match(name, known): unit for name, unit in look.units.items()}
        names = "|".join(map(re.escape, sorted(table.columns, key=len, reverse=True)))
        self._column_in_term = re.compile(rf"(?<![\w\[])(?:{names})(?![\w\]])")

        self._has_ids = table.roles.id is not None
        noun = look.row_name or self._noun_in(self._labels.get(table.roles.id or "", table.roles.id or ""))
        one, _, many = (noun or "").partition("/")
        self._named_rows = bool(one)
        self.noun = _phrase(one or self._messages["rows.one"], lower=False)
        self.nouns = _phrase(many or (self._plural(one) if one else self._messages["rows.many"]), lower=False)

    def __call__(self, key: str, /, **values: Any) -> str:
        """A message. Without an intercept, its `_uncentred` form is used where it has one."""
        message = self._messages.get(f"{key}_uncentred" if self._uncentred else key) or self._messages[key]
        return fill(message, {"row": self.noun, "rows": self.nouns} | values, self.language)

    def plural(self, key: str, /, **values: Any) -> Phrase:
        """A message that takes a plural verb."""
        return Phrase(self(key, **values), plural=True)

    def cut(self, shown: int, count: int) -> str:
        """The note under a table that shows only some of its rows."""
        return self("table.cut", shown=shown, count=count) if shown < count else ""

    def label(self, term: str) -> str:
        """A column or term without its unit."""
        if term == INTERCEPT:
            return self("table.intercept")
        plain = self._labels.get(term) or self._column_in_term.sub(lambda found: self._labels[found[0]], term)
        return clip(plain, LONGEST_NAME)

    def name(self, term: str) -> Phrase:
        """A column as it reads in a sentence."""
        if term not in self._labels and (call := re.fullmatch(r"(\w+)\((.+)\)", term)):
            if call[1] == "I" and "(" not in call[2]:
                return Phrase(self.label(call[2]))
            if call[1] == "sqrt" and call[2] in self._labels:
                text = self("units.square_root", name=self.name(call[2]))
                return Phrase(text, opening=text[:1].upper() + text[1:] if self.language == "en" else text)
        return _phrase(self.label(term), lower=self._english)

    def is_year(self, column: str) -> bool:
        return not self.unit(column) and self.label(column).casefold() in YEAR_WORDS

    def heading(self, column: str) -> str:
        """With its unit, for an axis or a table."""
        unit = self.unit(column)
        return self("units.heading", name=self.label(column), unit=unit) if unit else self.label(column)

    def column_head(self, column: str) -> str:
        """With its unit on a line of its own."""
        label = self.label(column)
        return f"{label}\n{self.heading(column).removeprefix(label).strip()}".strip()

    def unit(self, column: str) -> str | None:
        return clip(self._units.get(column) or "", LONGEST_ID) or None

    def amount(self, number: str, column: str, difference: bool = False) -> str:
        unit = self.unit(column)
        if not unit:
            return number
        if unit == "%":
            return self("units.points", number=number, count=1 if number == "1" else 2) if difference else f"{number}%"
        if money := MONEY.fullmatch(unit):
            return "−" * number.startswith("−") + money[1] + number.removeprefix("−") + money[2]
        return self("units.bracketed" if self.bracketed(column) else "units.plain", number=number, unit=unit)

    def bracketed(self, column: str) -> bool:
        """Whether the unit cannot follow a number directly, as with "CNY 100m"."""
        unit = self.unit(column) or ""
        return not (MONEY.fullmatch(unit) or re.fullmatch(r"[^\W\d_]+[²³23]?(/[^\W\d_]+[²³23]?)?|°[CF]|%|", unit))

    def row(self, row_id: str) -> Phrase:
        """ "branch 8", or a name such as "Leeds" alone."""
        row_id = clip(row_id, LONGEST_ID)
        if not self._has_ids:
            text = self("rows.position", id=row_id)
        elif row_id.isdigit() or (self._named_rows and re.fullmatch(r"[!-~]*\d[!-~]*", row_id)):
            if row_id.casefold().startswith(self.noun.casefold()):
                return Phrase(row_id)
            text = self("rows.numbered" if row_id.isdigit() else "rows.coded", id=row_id)
        else:
            return Phrase(row_id)
        return Phrase(text, opening=text[:1].upper() + text[1:])

    def rows(self, ids: Sequence[str], most: int = 4) -> Phrase:
        """ "branches 3 and 8", where the language can say the noun once."""
        names = [self.row(row_id) for row_id in ids[: most + 1]]
        if len(ids) > 1 and all(name.startswith(f"{self.noun} ") for name in names):
            listed = self.listing([clip(row_id, LONGEST_ID) for row_id in ids], most)
            return Phrase(f"{self.nouns} {listed}", True, f"{self.nouns.opening} {listed}")
        return self.listing([*names, *ids[most + 1 :]], most)

    def count(self, number: int) -> Phrase:
        """Small numbers in words."""
        numerals = self._messages["list.numerals"].split()
        text = numerals[number] if number < len(numerals) else f"{number:,}"
        return Phrase(text, number != 1, text.capitalize())

    def listing(self, items: Sequence[str], most: int = 4, more: str = "list.more") -> Phrase:
        """ "a, b and c", or "a, b, c and 5 more"."""
        shown = list(items if len(items) <= most else items[: most - 1])
        comma = self("list.comma")
        if len(shown) < len(items):
            text = self(more, items=comma.join(shown), count=self.count(len(items) - len(shown)))
        else:
            text = self("list.and", items=comma.join(shown[:-1]), last=shown[-1]) if shown[1:] else str(shown[0])
        plural = len(items) > 1 or getattr(items[0], "plural", False)
        return Phrase(text, plural, getattr(items[0], "opening", items[0]) + text[len(items[0]) :])

    def sentences(self, *sentences: str | None) -> str:
        text = ""
        for sentence in filter(None, sentences):
            text = join(text + " " * bool(text and self.language == "en"), sentence, self.language)
        return text

    def _noun_in(self, header: str) -> str | None:
        """ "Store ID" gives "store". A header in another language than the report's gives nothing."""
        noun = ID_WORDS.sub("", header).strip()
        fits = re.fullmatch(r"[\u3400-\u9fff]{1,4}" if self.language == "zh" else r"[A-Za-z]{3,}( [A-Za-z]+)?", noun)
        if (
            not fits
            or not (self._english or self.language == "zh")
            or noun.lower() in NOT_A_NOUN
            or (_is_plural(noun) and noun.lower() not in UNCHANGED_PLURALS)
        ):
            return None
        return noun if noun.isupper() and len(noun) < 5 else noun.lower()

    def _plural(self, noun: str) -> str:
        if self.language == "zh" or noun in UNCHANGED_PLURALS:
            return noun
        if re.search(r"[^aeiou]y$", noun):
            return noun[:-1] + "ies"
        return noun + ("es" if re.search(r"(s|x|z|ch|sh)$", noun) else "s")


def clip(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 13] + "…" + text[-12:]


def _phrase(label: str, lower: bool) -> Phrase:
    """Only ordinary words change case: "Loan balance" does, but "GDP", "pH" and "x1" do not."""
    ordinary = re.fullmatch(r"[A-Za-z][a-z]{2,}([ -][^\s_.A-Z]+| [A-Z]{2,})*", label)
    inside = label[0].lower() + label[1:] if ordinary and lower else label
    opening = label[0].upper() + label[1:] if ordinary and (len(label) > 4 or not lower) else label
    return Phrase(inside, _is_plural(label), opening)


def _is_plural(label: str) -> bool:
    """By the last word before any preposition or participle. In doubt it is singular, which suits any variable."""
    head = re.split(r" (?:of|per|in|on|for|at|to|by|from|with) ", label.lower())[0]
    head = re.split(r" (?:\w+ed|\w+able|sold|paid|made|lost|spent|held|due|outstanding)\b", head)[0]
    return bool(re.search(r"(^|[ _-])[a-z]{3,}s$", head)) and not head.endswith(("ss", "us", "is", "ics", "news"))
