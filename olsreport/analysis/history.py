"""What changed since earlier periods. A difference within sampling noise is not a change."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import msgspec
import numpy as np
import polars as pl

from olsreport.analysis.audiences import STRANGER, Shared, withheld_terms
from olsreport.analysis.census import scramble
from olsreport.analysis.fit_error import fisher_z, jackknife_error
from olsreport.analysis.regression import Regression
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
    fit_error: float = 0.0  # of R² as Fisher's z
    page_one_predictors: list[str] = []
    page_one_terms: dict[str, Estimate] = {}  # empty where page 1 speaks of the full model, or of none
    withheld: dict[str, list[str]] = {}  # from each audience

    def estimates(self, page_one: bool) -> dict[str, Estimate]:
        return self.page_one_terms if page_one else self.terms


class Shift(NamedTuple):
    name: str
    before: float
    after: float
    p: float  # Holm-adjusted over all the shifts
    page_one: bool = False  # a term of page 1's model, where that is not the full one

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

    def trend(self, shift: Shift) -> list[Estimate | None]:
        """A term in each period. None where it was absent, or meant something else."""
        now = self.periods[-1][1]
        return [_comparable(snapshot, now, shift.page_one).get(shift.name) for _, snapshot in self.periods]

    @property
    def eventful(self) -> bool:
        """A verdict that flips while its coefficient stays within noise does not count."""
        return (
            not self.same_model or bool(self.entered or self.left) or any(s.real for s in (*self.terms, self.r_squared))
        )


def take_snapshot(analysis: Analysis) -> Snapshot:
    return msgspec.structs.replace(_figures(analysis), withheld=withheld_terms(analysis))


def _figures(analysis: Analysis) -> Snapshot:
    full, main, unusual = analysis.full, analysis.main, analysis.view.rows.to_review()
    groups = unusual.cells[GROUP] if GROUP in unusual.cells else [None] * len(unusual)
    reduced = main if main and len(main.predictors) < len(full.predictors) else None
    return Snapshot(
        response=analysis.design.response.name,
        n=analysis.n,
        df=full.fit.solution.df_residual,
        r_squared=full.fit.r_squared,
        terms=_estimates(full, analysis),
        verdicts={v.predictor.name: v.code for v in analysis.verdicts},
        review=list(map(Reviewed, unusual.ids, groups)),
        fit_error=analysis.fit_error if isinstance(analysis, Shared) else jackknife_error(analysis),
        page_one_predictors=sorted(p.name for p in main.predictors) if main else [],
        page_one_terms=_estimates(reduced, analysis) if reduced else {},
    )


def _estimates(model: Regression, analysis: Analysis) -> dict[str, Estimate]:
    levels, terms = analysis.design.levels, {}
    for p in model.predictors:
        # With x * Kind, the coefficient of x is also that of Kind's baseline.
        met = sorted({s for other in model.predictors if set(p.sources) <= set(other.sources) for s in other.sources})
        baseline = "/".join(levels[source][0] for source in met if source in levels) or None
        for term in model.terms_of(p):
            terms[term.name] = Estimate(term.estimate, term.hc3_std_error if term.hc3_std_error > 0 else None, baseline)
    return terms


def load_snapshot(stored: dict[str, Any]) -> Snapshot:
    if stored.get("format", 0) > SNAPSHOT_FORMAT:
        raise InputError("The run history was written by a newer olsreport. Upgrade to read it.")
    return msgspec.convert(stored, Snapshot)


def compare_periods(analysis: Analysis, period: str, earlier: Sequence[tuple[str, Snapshot]]) -> Changes:
    """Periods count as independent samples. That is cautious when they hold the same rows."""
    audience, now = analysis.view.audience, _figures(analysis)
    earlier = [(name, _seen_by(audience, snapshot)) for name, snapshot in earlier]
    before = earlier[-1][1]
    same_model = _same_model(before, now)
    # Collinearity can hide in the full model a move that is plain in page 1's.
    pairs = [
        (name, old, now.estimates(page_one)[name], page_one)
        for page_one in (True, False)
        for name, old in _comparable(before, now, page_one).items()
    ]
    statistics = [_standardised(old, new) for _, old, new, _ in pairs] + [_fisher(before, now) * same_model]
    *p_terms, p_fit = holm(t_tails(np.array(statistics), min(before.df, now.df))).tolist()
    was, is_now = ([row.id for row in s.review] for s in (before, now))
    return Changes(
        periods=(*((name, s) for name, s in earlier if _same_model(s, now) or s is before), (period, now)),
        same_model=same_model,
        terms=tuple(
            Shift(name, old.value, new.value, p, page_one)
            for (name, old, new, page_one), p in zip(pairs, p_terms, strict=True)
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


def _seen_by(audience: str | None, snapshot: Snapshot) -> Snapshot:
    """An audience's past holds only its own rows. A level that is common now may have had a single row then."""
    hidden = () if audience is None else snapshot.withheld.get(audience, snapshot.withheld.get(STRANGER, ()))
    full, page_one = ({n: e for n, e in snapshot.estimates(of).items() if n not in hidden} for of in (False, True))
    own = [row for row in snapshot.review if audience in (None, row.group)]
    return msgspec.structs.replace(snapshot, terms=full, page_one_terms=page_one, review=own)


def _same_model(before: Snapshot, now: Snapshot) -> bool:
    return before.response == now.response and before.verdicts.keys() == now.verdicts.keys()


def _comparable(before: Snapshot, now: Snapshot, page_one: bool) -> dict[str, Estimate]:
    """The earlier estimates of those terms that still mean the same."""
    if not _same_model(before, now) or (page_one and before.page_one_predictors != now.page_one_predictors):
        return {}
    old, new = before.estimates(page_one), now.estimates(page_one)
    return {name: old[name] for name in new if name in old and old[name].baseline == new[name].baseline}


def _standardised(old: Estimate, new: Estimate) -> float:
    rounding = 1e-9 * max(abs(old.value), abs(new.value)) or 1.0
    return (new.value - old.value) / max(float(np.hypot(old.error or 0.0, new.error or 0.0)), rounding)


def _fisher(before: Snapshot, now: Snapshot) -> float:
    """The difference of the two multiple correlations, in standard errors."""
    old, new = fisher_z([before.r_squared, now.r_squared])
    errors = [max(s.fit_error, max(s.df - 1, 1) ** -0.5) for s in (before, now)]  # at least that of normal theory
    return float((new - old) / np.linalg.norm(errors))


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
