"""One fit on all rows, seen by an audience that may know only its own."""

from collections import Counter
from dataclasses import dataclass, fields, replace
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from olsreport.analysis.analyse import kept_rows, view_of
from olsreport.analysis.census import take_census
from olsreport.analysis.design import Design
from olsreport.analysis.fit_error import jackknife_error
from olsreport.analysis.pieces import usable_pieces
from olsreport.analysis.ratios import Ratios, sum_ratios
from olsreport.analysis.regression import Regression
from olsreport.analysis.result import Analysis
from olsreport.analysis.scrutiny import scrutinise
from olsreport.analysis.steps import round_steps
from olsreport.parallel import Later
from olsreport.stats.extended import Array
from olsreport.tables import LINE, Table, split

CROWD = 5  # a term or level that rests on fewer rows of other audiences would give them away
FEWEST_OTHERS = 3  # one or two rows can be worked out exactly from sums and sums of squares
STRANGER = ""  # an audience that has no rows

Sources = tuple[str, ...]


@dataclass(frozen=True)
class Shared(Analysis):
    """An analysis that is about to lose other audiences' rows, with the one figure that history needs of them."""

    fit_error: float


@dataclass(frozen=True)
class Support:
    """How many rows stand behind each part of the model."""

    n: int
    apart: Array  # for each mark and term, the rows that are not at that mark
    cells: Counter[tuple[Sources, tuple[Any, ...]]]  # the rows in each level, and in each crossing of levels

    def __add__(self, other: Self) -> "Support":
        return Support(self.n + other.n, self.apart + other.apart, self.cells + other.cells)

    def __sub__(self, other: Self) -> "Support":
        return Support(self.n - other.n, self.apart - other.apart, self.cells - other.cells)


class Withheld(NamedTuple):
    columns: set[int]  # the design's rows
    levels: set[tuple[str, str]]


def audience_analyses(analysis: Analysis) -> dict[str, Analysis]:
    """One for each group that has a usable row."""
    tables = split(analysis.view.table)
    withheld = _withheld_from(analysis, tables)
    known = {field.name: getattr(analysis, field.name) for field in fields(Analysis)}
    shared = Shared(**known, fit_error=jackknife_error(analysis))
    views = {name: _restrict(shared, name, own, withheld[name]) for name, own in tables.items()}
    return {name: view for name, view in views.items() if view}


def withheld_terms(analysis: Analysis) -> dict[str, list[str]]:
    """The terms that each audience may not see, even as history."""
    table, names = analysis.view.table, analysis.design.names
    withheld = _withheld_from(analysis, split(table) if table.roles.group else {})
    return {audience: [names[at] for at in sorted(found.columns)] for audience, found in withheld.items()}


def too_few(others: float) -> bool:
    return 0 < others < FEWEST_OTHERS


def _withheld_from(analysis: Analysis, tables: dict[str, Table]) -> dict[str, Withheld]:
    design = analysis.design
    # Where nearly all rows share a value, such as 0 or 1, it is the term's least, middle or greatest.
    marks = np.quantile(design.encoder.encode(analysis.view.rows.cells), (0, 0.5, 1), axis=1, method="nearest")
    discrete = {*design.levels, *(name for name, step in analysis.steps.items() if step.switch)}
    crossings = {tuple(s for s in p.sources if s in discrete) for p in design.predictors}
    count = partial(_support, design, marks, {*((s,) for s in design.levels), *(c for c in crossings if c[1:])})
    everyone = reduce(add, analysis.view.table.map(count))
    others = {name: everyone - reduce(add, own.map(count)) for name, own in tables.items()}
    return {name: _withheld(design, marks, support) for name, support in (others | {STRANGER: everyone}).items()}


def _support(design: Design, marks: Array, crossings: set[Sources], chunk: pl.DataFrame) -> Support:
    def count(cells: pl.DataFrame) -> Support:
        apart = (design.encoder.encode(cells) != marks[..., None]).sum(axis=-1)
        sizes = ((sources, row) for sources in crossings for row in cells.group_by(sources).len(LINE).iter_rows())
        return Support(len(cells), apart, Counter({(sources, row[:-1]): row[-1] for sources, row in sizes}))

    return reduce(add, (count(piece.cells) for piece in usable_pieces(design, chunk)))


def _withheld(design: Design, marks: Array, others: Support) -> Withheld:
    thin = (others.apart > 0) & (others.apart < CROWD) & (others.apart <= others.n / 2)
    rare = [cell for cell, count in others.cells.items() if count < CROWD]
    crossed = {source for sources, _ in rare if sources[1:] for source in sources}
    levels = {(sources[0], values[0]) for sources, values in rare if not sources[1:]}
    levels |= {(source, level) for source in crossed for level in design.levels.get(source, ())}

    # Other terms are measured from a baseline level or from zero, so few rows there give themselves away in those.
    origins = crossed | {source for source, level in levels if level == design.levels[source][0]}
    off_zero = (thin & (marks != 0)).any(axis=0)
    plain = (p for p in design.predictors if p.kind not in ("category", "interaction"))
    origins |= {p.sources[0] for p in plain if off_zero[p.columns].any()}
    partners = [set(p.sources) for p in design.predictors if origins & set(p.sources)]
    measured = [p for p in design.predictors if too_few(others.n) or any(set(p.sources) <= s for s in partners)]

    columns = {*np.flatnonzero(thin[:, :-1].any(axis=0)).tolist(), *(int(at) for p in measured for at in p.columns)}
    columns |= {at for at, term in enumerate(design.names) if any(f"{s}[{level}]" in term for s, level in levels)}
    return Withheld(columns | {0} if measured else columns, levels)


def _restrict(analysis: Analysis, name: str, own: Table, withheld: Withheld) -> Analysis | None:
    design, judge, shared = analysis.design, analysis.judge, analysis.view
    census = take_census(own, design)
    if not census.n:
        return None
    yardsticks = [] if census.whole else [y for y in (judge.full, judge.main) if y]
    kept = kept_rows(design, census, [scrutinise(own, design, y.solution, y.spread) for y in yardsticks])
    view = view_of(own, census, kept, judge, shared.ratios and _own_ratios(shared.ratios, own, design))
    levels = {
        source: Counter({level: count for level, count in counts.items() if (source, level) not in withheld.levels})
        for source, counts in shared.level_counts.items()
    }

    def public(model: Regression) -> Regression:
        terms = [term for term in model.terms if term.column not in withheld.columns]
        if len(terms) < len(model.terms) and len(model.predictors) == 1:  # the intercept and the mean would tell it
            terms = [term for term in terms if term.column]
        return replace(model, terms=tuple(terms))

    return replace(
        analysis,
        full=public(analysis.full),
        simple=tuple(map(public, analysis.simple)),
        main=analysis.main and public(analysis.main),
        # "Where x is 10,000 higher" would tell the size of another audience's extreme.
        steps={s: step._replace(switch=analysis.steps[s].switch) for s, step in round_steps(census).items()},
        columns_left_out=tuple(
            replace(c, depends_on=()) for c in analysis.columns_left_out if not _is_level(c.name, design)
        ),
        view=replace(view, level_counts=levels, audience=name),
        predictions=None,
        crosscheck=Later(lambda: analysis.crosscheck.get().without_values()),
    )


def _own_ratios(shared: Ratios, own: Table, design: Design) -> Ratios | None:
    ratios = sum_ratios(own, design, shared.per)
    return None if too_few(shared.totals[-1] - ratios.totals[-1]) else replace(shared, leaders=ratios.leaders)


def _is_level(term: str, design: Design) -> bool:
    return any(f"{source}[" in term for source in design.levels)
