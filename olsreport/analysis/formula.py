"""Formulas such as `log(y) ~ a + b + a:b`, on formulaic.

formulaic evaluates its input as Python. It only ever sees aliases, numbers, operators and the functions listed here,
so a column's name is never run as code.
"""

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from msgspec.structs import replace

from olsreport.analysis.design import Kind, Levels, Predictor, Response, level_codes
from olsreport.errors import InputError
from olsreport.imports import quietly_import
from olsreport.spec import Model
from olsreport.stats.basis import INTERCEPT
from olsreport.stats.extended import Array
from olsreport.stats.limits import refuse_too_many_terms
from olsreport.tables import Table, match

if TYPE_CHECKING:
    import pandas as pd

LOG_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}
NUMPY_FUNCTIONS = {name: getattr(np, name) for name in (*LOG_BASES, "log1p", "exp", "sqrt", "abs", "sin", "cos")}
FUNCTIONS = (*NUMPY_FUNCTIONS, "I", "C", "center", "scale", "poly", "bs")
TOKEN = re.compile(
    r"""\s*(?:`(?P<quoted>[^`]+)`
    |(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])|True\b|False\b)
    |(?P<function>[A-Za-z_][\w.]*)\s*\(
    |(?P<keyword>(?:df|degree|raw)\s*=)
    |(?P<name>\w[\w.]*(?:\ +\w[\w.]*)*)
    |(?P<operator>[-+*/:~^(),]))""",
    re.VERBOSE,
)
ALIAS = re.compile(r"_v(\d+)_(?:L(\d+)_)?")
HINT = "Put a column name in backticks if it has brackets or signs: `Cost (EUR)` ~ a + log(b) + a:b."


@dataclass(frozen=True)
class Formula:
    text: str  # with _v0_, _v1_ and so on in place of the columns
    variables: tuple[str, ...]  # as typed; the first is the response

    @classmethod
    def parse(cls, typed: str) -> Self:
        variables: list[str] = []
        text, at = "", 0
        while at < len(typed.rstrip()):
            token = TOKEN.match(typed, at)
            if not token:
                raise InputError(f"The formula cannot be read from {typed[at:].strip()!r} on. {HINT}")
            at = token.end()
            if name := token["quoted"] or token["name"]:
                variables += [] if name in variables else [name]
                text += f" _v{variables.index(name)}_"
            elif token["function"]:
                text += f" {_function(token['function'])}("
            else:
                text += token[0].replace("^", "**")
        left, _, right = text.partition("~")
        if text.count("~") != 1 or not ALIAS.search(left) or not ALIAS.search(right):
            raise InputError(f"The formula needs a response, then ~, then its predictors. {HINT}")
        if "_v0_" in right:
            raise InputError(f"The formula has {variables[0]!r} on both sides. A column cannot explain itself.")
        return cls(text, tuple(variables))

    def roles(self, model: Model) -> Model:
        """The model with the formula's columns as its roles, for reading."""
        if model.response is not None or model.predictors:
            raise InputError("A formula names its own response and predictors. Leave out -y and -x, or the formula.")
        coded = [self.variables[int(index)] for index in re.findall(r"\bC\(\s*_v(\d+)_\s*\)", self.text)]
        response, *predictors = self.variables
        return replace(model, response=response, predictors=tuple(predictors), categorical=(*model.categorical, *coded))


def _function(typed: str) -> str:
    name = typed.removeprefix("np.").removeprefix("numpy.")
    name = {"ln": "log", "factor": "C"}.get(name, name)
    if name not in FUNCTIONS:
        raise InputError(f"The formula calls {typed!r}, which is not one of {', '.join(FUNCTIONS)}. {HINT}")
    return name


class FormulaEncoder:
    transforms = True

    def __init__(self, table: Table, model: Model, levels: Levels, rows: pl.DataFrame) -> None:
        formula = Formula.parse(model.formula or "")
        self._levels = levels
        self._sources = [self._source(name, table) for name in formula.variables]
        self._learn(formula.text + ("" if model.intercept else " - 1"), rows)

        terms = list(self._right.column_names)
        self.intercept = "Intercept" in terms
        self.names = (INTERCEPT, *(self._plain(term) for term in terms if term != "Intercept"))
        self.power = np.ones(len(self.names) + 1, dtype=np.intp)
        if len(self._left.column_names) != 1:
            raise InputError("The formula must have one numeric response before the ~.")
        response = self._left.column_names[0]
        self.response = Response(self._plain(response), self._sources[0], _log_base(response))
        self.predictors = self._group_terms()

    def encode(self, frame: pl.DataFrame) -> Array:
        raw = np.zeros((len(self.power), len(frame)))
        raw[0] = 1
        if len(frame):
            data = self._aliased(frame)
            with np.errstate(all="ignore"):  # the log of 0 leaves its row out
                raw[1 - self.intercept : -1] = self._right.get_model_matrix(data, context=NUMPY_FUNCTIONS).T
                if self.response.source in frame:
                    raw[-1] = self._left.get_model_matrix(data, context=NUMPY_FUNCTIONS)[:, 0]
        return raw

    @staticmethod
    def _source(name: str, table: Table) -> str:
        found = match(name, [*table.columns, *(column.name for column in table.columns_left_out)])
        if found not in table.columns:
            raise InputError(f"The formula uses {found!r}, which is empty or the same in every row. Take it out.")
        return found

    def _learn(self, text: str, rows: pl.DataFrame) -> None:
        formulaic = quietly_import("formulaic")
        try:
            parsed = formulaic.Formula(text)
            refuse_too_many_terms(sum(map(self._width, parsed.rhs)))
            with np.errstate(all="ignore"):
                matrices = parsed.get_model_matrix(
                    self._aliased(rows), context=NUMPY_FUNCTIONS, output="numpy", na_action="ignore"
                )
        except InputError:
            raise
        except Exception as error:  # formulaic lets through whatever the evaluation raises
            cause = self._plain(str(error).partition("\n")[0])
            raise InputError(f"The formula cannot be used: {cause} {HINT}") from error
        self._left, self._right = matrices.lhs.model_spec, matrices.rhs.model_spec

    def _width(self, term: Any) -> int:
        return math.prod(max(len(self._levels.get(name, "")) - 1, 1) for name in self._sources_in(str(term)))

    def _aliased(self, frame: pl.DataFrame) -> "pd.DataFrame":
        pandas = quietly_import("pandas")
        data = {}
        for index, name in enumerate(self._sources):
            alias = f"_v{index}_"
            if name in self._levels:
                aliases = [f"{alias}L{code}_" for code in range(len(self._levels[name]))]
                data[alias] = pandas.Categorical.from_codes(level_codes(frame[name], self._levels[name]), aliases)
            elif name in frame:
                data[alias] = frame[name].to_numpy()
        return pandas.DataFrame(data)

    def _plain(self, text: str) -> str:
        """Put the names back."""

        def name(alias: re.Match[str]) -> str:
            source = self._sources[int(alias[1])]
            return source if alias[2] is None else self._levels[source][int(alias[2])]

        return ALIAS.sub(name, re.sub(r"\bC\((_v\d+_)\)", r"\1", text).replace("[T.", "["))

    def _sources_in(self, text: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._sources[int(alias[1])] for alias in ALIAS.finditer(text)))

    def _group_terms(self) -> tuple[Predictor, ...]:
        """Terms in the same columns, such as x and I(x**2), make one predictor."""
        groups: dict[frozenset[str], list[str]] = {}
        rows = {
            str(term): np.array(at, np.intp) + (not self.intercept) for term, at in self._right.term_indices.items()
        }
        for term in rows:
            if sources := self._sources_in(term):
                groups.setdefault(frozenset(sources), []).append(term)
        predictors = []
        for terms in groups.values():
            sources = self._sources_in(" ".join(terms))
            name = self._plain(terms[0]) if len(terms) == 1 or len(sources) > 1 else sources[0]
            columns = np.concatenate([rows[term] for term in terms])
            predictors.append(Predictor(name, self._kind(terms, sources), sources, columns))
        if not predictors:
            raise InputError(f"The formula leaves no predictor. {HINT}")
        return tuple(predictors)

    def _kind(self, terms: list[str], sources: tuple[str, ...]) -> Kind:
        if len(sources) > 1:
            return "interaction"
        if sources[0] in self._levels:
            return "category"
        if len(terms) == 1 and re.fullmatch(r"_v\d+_|(center|scale)\(_v\d+_\)", terms[0]):
            return "number"
        return "log" if len(terms) == 1 and _log_base(terms[0]) else "curve"


def _log_base(term: str) -> float | None:
    call = re.fullmatch(r"(\w+)\(_v\d+_\)", term)
    return LOG_BASES.get(call[1]) if call else None
