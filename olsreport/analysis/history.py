"""What changed since earlier periods. A difference within sampling noise is not a change."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import msgspec
import numpy as np
import polars as pl

from olsreport.analysis.census import scramble
from olsreport.analysis.result import Analysis
from olsreport.errors import InputError
from olsreport.stats.distributions import t_tails
from olsreport.stats.inference import holm
from olsreport.tables import GROUP, ID, Table

SNAPSHOT_FORMAT = 1
CHANGE_P = 0.05


class Estimate(msgspec.Struct, frozen=True):
    value: float
    error: float | None  # HC3; None in an exact fit
    baseline: str | None = None  # of a level


class Reviewed(msgspec.Struct, frozen=True):
    id: str
    group: str | None


class Snapshot(msgspec.Struct, frozen=True, kw_only=True):
    """What the ledger keeps of a period. Fields may be added with defaults; any other change needs a new format."""

    format: int = SNAPSHOT_FORMAT
    response: str
    n: int
    df: int
    r_squared: float
    terms: dict[str, Estimate]
    verdicts: dict[str, str]
    review: list[Reviewed]


class Shift(NamedTuple):
    name: str
    before: float
    after: float
    p: float  # Holm-adjusted over all the shifts

    @property
    def real(self) -> bool:
        return self.p < CHANGE_P


@dataclass(frozen=True)
class Changes:
    periods: tuple[tuple[str, Snapshot], ...]  # oldest first; the last is this one
    same_model: bool
    terms: tuple[Shift, ...]
    r_squared: Shift
    verdicts: dict[str, tuple[str, str]]  # those that differ, before and after
    entered: tuple[str, ...]
    left: tuple[str, ...]

    @property
    def since(self) -> str:
        return self.periods[-2][0]

    @property
    def eventful(self) -> bool:
        """A verdict that flips while its coefficient stays within noise does not count."""
        return (
            not self.same_model or bool(self.entered or self.left) or any(s.real for s in (*self.terms, self.r_squared))
        )


def take_snapshot(analysis: Analysis) -> Snapshot:
    full, rows, levels = analysis.full, analysis.view.rows, analysis.design.levels
    unusual = rows.to_review()
    groups = unusual.cells[GROUP] if GROUP in unusual.cells else [None] * len(unusual)
    terms = {}
    for p in full.predictors:
        baseline = "/".join(levels[source][0] for source in p.sources if source in levels) or None
        for term in full.terms_of(p):
            terms[term.name] = Estimate(term.estimate, term.hc3_std_error if term.hc3_std_error > 0 else None, baseline)
    return Snapshot(
        response=analysis.design.response.name,
        n=analysis.n,
        df=full.fit.solution.df_residual,
        r_squared=full.fit.r_squared,
        terms=terms,
        verdicts={v.predictor.name: v.code for v in analysis.verdicts},
        review=list(map(Reviewed, unusual.ids, groups)),
    )


def load_snapshot(stored: dict[str, Any]) -> Snapshot:
    if stored.get("format", 0) > SNAPSHOT_FORMAT:
        raise InputError("The run history was written by a newer olsreport. Upgrade to read it.")
    return msgspec.convert(stored, Snapshot)


def compare_periods(analysis: Analysis, period: str, earlier: Sequence[tuple[str, Snapshot]]) -> Changes:
    """Periods count as independent samples. That is cautious when they hold the same rows."""
    now, before = take_snapshot(analysis), earlier[-1][1]
    same_model = before.response == now.response and before.verdicts.keys() == now.verdicts.keys()
    pairs = {name: (before.terms[name], new) for name, new in now.terms.items() if same_model and name in before.terms}
    pairs = {name: (old, new) for name, (old, new) in pairs.items() if old.baseline == new.baseline}
    statistics = [_standardised(old, new) for old, new in pairs.values()] + [_fisher(before, now) * same_model]
    *p_terms, p_fit = holm(t_tails(np.array(statistics), min(before.df, now.df))).tolist()

    audience = analysis.view.audience
    was, is_now = ([row.id for row in s.review if audience in (None, row.group)] for s in (before, now))
    return Changes(
        periods=(*((name, s) for name, s in earlier if s.response == now.response or s is before), (period, now)),
        same_model=same_model,
        terms=tuple(
            Shift(name, old.value, new.value, p) for (name, (old, new)), p in zip(pairs.items(), p_terms, strict=True)
        ),
        r_squared=Shift("r_squared", before.r_squared, now.r_squared, p_fit),
        verdicts={
            name: (old, now.verdicts[name])
            for name, old in before.verdicts.items()
            if same_model and old != now.verdicts[name]
        },
        entered=tuple(row for row in is_now if row not in was),
        left=tuple(row for row in was if row not in is_now),
    )


def _standardised(old: Estimate, new: Estimate) -> float:
    rounding = 1e-9 * max(abs(old.value), abs(new.value)) or 1.0
    return (new.value - old.value) / max(float(np.hypot(old.error or 0.0, new.error or 0.0)), rounding)


def _fisher(before: Snapshot, now: Snapshot) -> float:
    """The difference of the two multiple correlations, in standard errors."""
    old, new = np.arctanh(np.sqrt([before.r_squared, now.r_squared]).clip(max=1 - 1e-12))
    return float((new - old) / np.sqrt(1 / max(before.df - 1, 1) + 1 / max(now.df - 1, 1)))


def fingerprint(table: Table) -> str:
    """A hash of the cells in use. Saving the table another way, or sorting it, does not change it."""
    return f"{sum(table.map(partial(_hash_rows, sorted(table.columns)))) % 2**64:016x}"


def _hash_rows(names: list[str], chunk: pl.DataFrame) -> int:
    hashes = np.zeros(len(chunk), np.uint64)
    for name in [*names, *(label for label in (ID, GROUP) if label in chunk)]:
        if name in names and chunk[name].dtype == pl.Float64:
            keys = (chunk[name].fill_null(np.inf).fill_nan(np.inf).to_numpy() + 0.0).view(np.uint64)
        else:
            keys = np.array(
                [zlib.crc32(text.encode()) for text in chunk[name].cast(pl.String).fill_null("")], np.uint64
            )
        hashes = scramble(hashes + keys + np.uint64(1))
    return int(hashes.sum())
