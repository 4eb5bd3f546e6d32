"""One fit on all rows, seen by an audience that may know only its own."""

from collections import Counter
from dataclasses import replace
from functools import partial, reduce
from operator import add

import numpy as np
import polars as pl

from olsreport.analysis.analyse import kept_rows, view_of
from olsreport.analysis.census import take_census, usable_pieces
from olsreport.analysis.design import Design
from olsreport.analysis.ratios import sum_ratios
from olsreport.analysis.regression import Regression
from olsreport.analysis.result import Analysis
from olsreport.analysis.scrutiny import scrutinise
from olsreport.parallel import Later
from olsreport.tables import Table, split

CROWD = 5  # a term or level that rests on fewer rows of other audiences would give them away


def audience_analyses(analysis: Analysis) -> dict[str, Analysis]:
    """One for each group that has a usable row."""
    design, table = analysis.design, analysis.view.table
    usual = np.median(design.matrix(analysis.view.rows.cells), axis=1)
    everyone = _support(table, design, usual)
    views = {
        name: _restrict(analysis, name, own, everyone - _support(own, design, usual))
        for name, own in split(table).items()
    }
    return {name: view for name, view in views.items() if view}


def _support(table: Table, design: Design, usual: np.ndarray) -> np.ndarray:
    """For each term, the rows that differ from its median."""
    return reduce(add, table.map(partial(_support_chunk, design, usual)))


def _support_chunk(design: Design, usual: np.ndarray, chunk: pl.DataFrame) -> np.ndarray:
    return reduce(add, ((piece.matrix != usual[:, None]).sum(axis=1) for piece in usable_pieces(design, chunk)))


def _restrict(analysis: Analysis, name: str, own: Table, others_support: np.ndarray) -> Analysis | None:
    design, judge, shared = analysis.design, analysis.judge, analysis.view
    census = take_census(own, design)
    if not census.n:
        return None
    yardsticks = [] if census.whole else [y for y in (judge.full, judge.main) if y]
    kept = kept_rows(design, census, [scrutinise(own, design, y.solution, y.spread) for y in yardsticks])
    ratios = shared.ratios and replace(shared.ratios, leaders=sum_ratios(own, design, shared.ratios.per).leaders)

    levels, withheld = {}, set(np.flatnonzero((others_support > 0) & (others_support < CROWD)).tolist()) - {0}
    for source, counts in shared.level_counts.items():
        rare = {level for level, count in (counts - census.level_counts[source]).items() if count < CROWD}
        levels[source] = Counter({level: count for level, count in counts.items() if level not in rare})
        if design.levels[source][0] in rare:  # every coefficient is measured from the baseline
            withheld |= {
                0,
                *(int(c) for p in design.predictors if _meets(p.sources, source, design) for c in p.columns),
            }
        withheld |= {at for at, term in enumerate(design.names) if any(f"{source}[{level}]" in term for level in rare)}

    def public(model: Regression) -> Regression:
        return replace(model, terms=tuple(term for term in model.terms if term.column not in withheld))

    return replace(
        analysis,
        full=public(analysis.full),
        simple=tuple(map(public, analysis.simple)),
        main=analysis.main and public(analysis.main),
        columns_left_out=tuple(
            replace(c, depends_on=()) for c in analysis.columns_left_out if not _is_level(c.name, design)
        ),
        view=replace(view_of(own, census, kept, judge, ratios), level_counts=levels, audience=name),
        predictions=None,
        crosscheck=Later(lambda: analysis.crosscheck.get().without_values()),
    )


def _meets(sources: tuple[str, ...], category: str, design: Design) -> bool:
    """Whether a predictor is the category or interacts with it, so that its terms rest on the baseline level."""
    return any({*sources, category} <= set(p.sources) for p in design.predictors)


def _is_level(term: str, design: Design) -> bool:
    return any(f"{source}[" in term for source in design.levels)
