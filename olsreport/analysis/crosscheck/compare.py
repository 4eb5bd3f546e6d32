"""Compare our fits with those of statsmodels, figure by figure."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from olsreport.analysis.crosscheck.ours import Quantity
from olsreport.analysis.crosscheck.theirs import Reference
from olsreport.conclusions.checks import Comparison, CrossCheck
from olsreport.errors import CrossCheckError
from olsreport.parallel import Later
from olsreport.stats.extended import Array

BASE_TOLERANCE = 1e-9
ROUNDING = 100 * np.finfo(float).eps

Answer = tuple[str, list[Reference]]  # statsmodels' version, and its figures for each model


def start(fit: Callable[[Any], Answer], request: Any, executor: Executor | None) -> Callable[[], Answer]:
    """Set statsmodels to work on the executor, or else leave it until its answer is wanted."""
    return executor.submit(fit, request).result if executor else partial(fit, request)


def combined(checks: Sequence[Later[CrossCheck]]) -> Later[CrossCheck]:
    """The check of the plain fits, with those of the fits that allow for the rows' structure."""

    def finish() -> CrossCheck:
        found = [check.get() for check in checks]
        return replace(
            found[0],
            comparisons=tuple(comparison for check in found for comparison in check.comparisons),
            models=sum(check.models for check in found),
            max_difference=max(check.max_difference for check in found),
        )

    return Later(finish)


def compare(
    ours: Sequence[Sequence[Quantity]], version: str, references: Sequence[Reference], rows: int, sampled: bool
) -> CrossCheck:
    """`ours` and `references` have one entry for each model. Raises CrossCheckError at the first disagreement."""
    found: dict[str, list[Comparison]] = {}
    worst = 0.0
    for quantities, reference in zip(ours, references, strict=True):
        for quantity in quantities:
            theirs = reference.figures.get(quantity.name, np.array(np.nan))
            a, b, difference, tolerance = _differences(quantity, theirs, reference.condition, rows)
            parts = found.setdefault(quantity.name, [])
            if len(difference):
                at = np.argmax(difference / tolerance)
                nearest = float(a[at]), float(b[at]), float(difference[at]), float(tolerance[at])
                parts.append(Comparison(quantity.name, len(difference), *nearest))
                worst = max(worst, float(difference.max()))
    comparisons = [_agreed(_nearest_to_failing(parts)) for parts in found.values() if parts]
    return CrossCheck(tuple(comparisons), len(ours), rows, sampled, worst, version)


def _nearest_to_failing(parts: list[Comparison]) -> Comparison:
    """Of one quantity in several models, with the count of all their figures."""
    nearest = parts[np.argmax([part.difference / part.tolerance for part in parts])]
    return replace(nearest, count=sum(part.count for part in parts))


def _agreed(found: Comparison) -> Comparison:
    if not found.difference <= found.tolerance:
        raise CrossCheckError(
            f"The cross-check disagrees on {found.quantity.replace('_', ' ')}: olsreport has {found.ours!r} and "
            f"statsmodels {found.theirs!r} (relative difference {found.difference:.1e}, tolerance "
            f"{found.tolerance:.1e}). No report was made. Please report this, with the table if you can."
        )
    return found


def _differences(quantity: Quantity, theirs: Array, condition: float, rows: int) -> list[Array]:
    """Ours, theirs, the relative difference and its tolerance. A NaN on one side is an infinite difference."""
    a, b = quantity.values, theirs
    if quantity.name.endswith("p_values"):  # on the log scale, so that tiny ones are compared too
        a, b = np.log(a.clip(1e-200)), np.log(b.clip(1e-200))
    with np.errstate(all="ignore"):
        difference = abs(a - b) / np.maximum(np.maximum(abs(a), abs(b)), quantity.floor)
    difference = np.where(np.isnan(difference), np.inf, difference)
    tolerance = BASE_TOLERANCE + ROUNDING * np.sqrt(rows) * condition * quantity.stretch
    aligned = np.broadcast_arrays(quantity.values, theirs, difference, tolerance)
    compared = ~np.isnan(aligned[-1])
    return [figures[compared] for figures in aligned]
