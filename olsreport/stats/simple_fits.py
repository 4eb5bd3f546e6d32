"""The HC3 sums of many fits at once. Those with one slope, taken one by one, would be half of a pass's time."""

from collections.abc import Sequence

import numpy as np

from olsreport.stats.extended import BATCH_CELLS, Array
from olsreport.stats.residuals import SATURATED, Residuals, Sandwich
from olsreport.stats.solver import Solution


def sandwiches(solutions: Sequence[Solution], design: Array) -> list[Sandwich]:
    """What `Residuals.sandwich` gives for each. They must all come from the same Moments."""
    simple = [at for at, solution in enumerate(solutions) if _is_simple(solution)]
    at_once = max(1, BATCH_CELLS // max(design.shape[1], 1))
    found: dict[int, Sandwich | None] = {}
    for start in range(0, len(simple), at_once):
        some = simple[start : start + at_once]
        found.update(zip(some, _of_simple_fits([solutions[at] for at in some], design), strict=True))
    return [found.get(at) or Residuals.of(solution, design).sandwich() for at, solution in enumerate(solutions)]


def _is_simple(solution: Solution) -> bool:
    return solution.intercept and len(solution.terms) == 2 and not solution.exact


@np.errstate(all="ignore")
def _of_simple_fits(solutions: Sequence[Solution], design: Array) -> list[Sandwich | None]:
    """The arrays are fits by observations. A fit in which some row has leverage 1 gets None."""
    whiteners = np.array([solution.whitener for solution in solutions])
    slopes = np.array([solution.projection[1] for solution in solutions])

    # The two orthonormal terms. The first is the same in every fit.
    constant = whiteners[0, 0, 0] * design[0]
    varying = design[[solution.terms[1] for solution in solutions]]
    varying *= whiteners[:, 1, 1, None]
    varying += whiteners[:, 0, 1, None] * design[0]

    freedom = np.square(varying)
    np.subtract(1 - constant**2, freedom, out=freedom)
    least_freedom = freedom.min(axis=1, initial=1.0)
    deleted = varying * -slopes[:, None]
    deleted += design[-1] - solutions[0].projection[0] * constant
    deleted /= freedom

    squares = np.square(deleted, out=deleted)
    press, of_constant = np.dot(squares, np.ones(len(constant))), np.dot(squares, constant**2)
    squares *= varying
    cross, of_varying = np.dot(squares, constant), np.einsum("ij,ij->i", squares, varying)
    meats = np.array([[of_constant, cross], [cross, of_varying]]).T
    return [
        Sandwich(meat, own_press, 0, 1 - least) if least >= SATURATED else None
        for meat, own_press, least in zip(meats, press.tolist(), least_freedom.tolist(), strict=True)
    ]
