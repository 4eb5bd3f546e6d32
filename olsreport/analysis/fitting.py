"""What must hold before a design can be fitted."""

import numpy as np

from olsreport.analysis.census import Census
from olsreport.analysis.design import Design
from olsreport.errors import InputError
from olsreport.stats.limits import refuse_out_of_range, refuse_too_few_rows
from olsreport.stats.solver import Moments
from olsreport.tables import ColumnLeftOut, Table


def independent_design(
    design: Design, moments: Moments, census: Census, table: Table
) -> tuple[Design, list[ColumnLeftOut]]:
    """The design without terms that repeat earlier ones, and a record of those."""
    names, source = design.names, design.response.source
    refuse_out_of_range(moments, names)
    constant = {name for name, (low, high) in census.ranges.items() if low == high}
    constant |= {name for name, levels in design.levels.items() if len(levels) == 1}
    varying = [p for p in design.predictors if not constant >= set(p.sources)]
    slopes = np.sort(np.concatenate([np.empty(0, np.intp), *(p.columns for p in varying)]))
    refuse_too_few_rows(census.n, len(slopes) + design.basis.intercept, table.rows_read - census.n)
    if source in constant or not len(moments.independent(np.array([len(names) - 1]))):
        raise InputError(f"The response {source!r} is the same in every usable row, so there is nothing to explain.")

    independent = moments.independent(slopes)
    if not len(independent):
        raise InputError("Every predictor is the same in all usable rows. Choose others with -x.")
    left_out = [ColumnLeftOut(p.name, "constant") for p in design.predictors if p not in varying]
    if len(dependent := np.setdiff1d(slopes, independent)):
        solution = moments.solve(independent)
        variables = design.basis.variable(dependent)
        for column, variable in zip(dependent, variables, strict=True):
            lowest_power = dependent[variables == variable][0]
            made_of = np.union1d(moments.makeup(lowest_power, solution), np.arange(variable, lowest_power))
            parts = tuple(names[part] for part in made_of)
            left_out.append(ColumnLeftOut(names[column], "dependent" if parts else "constant", parts))
    return design.keeping(independent), left_out
