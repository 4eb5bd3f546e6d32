"""Matrix arithmetic to about 28 digits, at the speed of BLAS.

Each row is cut into three slices of 20 bits (Ozaki's error-free splitting), so that the leading products of the slices
have no rounding error. The partial results are kept as the sum of two floats.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import add
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

SLICE_BITS = 20
BLOCK = 8000  # up to 2**13 products of two 20-bit slices still sum exactly in 53 bits
BATCH_CELLS = 200_000  # few enough to stay in the cache, and enough that threads seldom wait for the interpreter
MANY_CELLS = 50_000
ROWS_TRIED = 500  # they tell whether the quick sums are worth a try
BENIGN = 1e-7  # with no smaller eigenvalue, a scaled Gram matrix costs a fit at most 7 digits
BAND = 128  # rows of a triangular matrix that are multiplied at once


@dataclass(frozen=True, slots=True)
class Extended:
    """An array whose value is `high + low`, where `high` is that value rounded."""

    high: Array
    low: Array

    @classmethod
    def of(cls, values: Array) -> Self:
        return cls(values, np.zeros_like(values))

    @property
    def T(self) -> "Extended":
        return Extended(self.high.T, self.low.T)

    def __getitem__(self, index: Any) -> "Extended":
        return Extended(self.high[index], self.low[index])

    def __add__(self, other: "Extended") -> "Extended":
        total = _two_sum(self.high, other.high)
        return _two_sum(total.high, total.low + self.low + other.low)

    def __sub__(self, other: "Extended") -> "Extended":
        return self + other.scaled(-1.0)

    def __matmul__(self, other: "Extended") -> "Extended":
        first, second, third = _slices(self, axis=1)
        their_first, their_second, their_third = _slices(other, axis=0)
        return _added_up(
            firsts=banded_product(first, their_first),
            middle=banded_product(first, their_second) + banded_product(second, their_first),
            seconds=banded_product(second, their_second),
            rest=banded_product(first + second, their_third) + banded_product(third, other.high),
        )

    def scaled(self, powers_of_two: Array | float) -> "Extended":
        return Extended(self.high * powers_of_two, self.low * powers_of_two)


def batch_length(terms: int, cells: int = BATCH_CELLS) -> int:
    """The observations, in whole blocks, that make about this many cells."""
    return BLOCK * max(1, cells // (BLOCK * terms))


def batches(rows: Array, length: int | None = None) -> Iterator[Array]:
    """Observations run along the second axis. An empty matrix is one batch."""
    length = length or batch_length(len(rows))
    return (rows[:, start : start + length] for start in range(0, rows.shape[1] or 1, length))


def outer(rows: Array, others: Array | None = None) -> Array:
    """`rows @ others.T`, by default with themselves. `@` keeps the interpreter lock when the result is small."""
    return np.dot(rows, (rows if others is None else others).T)


def banded_product(left: Array, right: Array) -> Array:
    """`left @ right`. It skips the zeros at either end of `left`'s rows, so a large triangle costs about half."""
    if len(left) <= BAND:
        return left @ right
    product = np.zeros((len(left), right.shape[1]))
    for start in range(0, len(left), BAND):
        band = left[start : start + BAND]
        filled = np.flatnonzero(band.any(axis=0))
        if len(filled):
            span = slice(filled[0], filled[-1] + 1)
            np.matmul(band[:, span], right[span], out=product[start : start + BAND])
    return product


def gram(rows: Array) -> Extended:
    """`rows @ rows.T`. Grams of separate observations merge by addition."""
    return _sum_over_blocks(_block_gram, rows)


def quick_gram(rows: Array) -> Extended:
    """`rows @ rows.T` to about 21 digits, in half the time of `gram`. It cuts off one slice instead of two."""
    return _sum_over_blocks(_quick_block_gram, rows)


@np.errstate(all="ignore")
def gram_for_fitting(design: Array) -> Extended:
    """The quick sums of a large design, where they leave any fit its 13 digits, and otherwise the full ones.

    Each chunk can decide for itself: an error that is small beside its sums in every direction stays so in the total.
    """
    terms, count = design.shape
    if design.size < MANY_CELLS:
        return gram(design)
    step = count // max(ROWS_TRIED, 2 * terms)
    if step < 2 or _is_benign(outer(design[:, ::step].copy())):
        quick = quick_gram(design)
        # Leaving out one wild response would cancel most of the digits.
        if _is_benign(quick.high) and 2 * np.square(design[-1]).max() < quick.high[-1, -1]:
            return quick
    return gram(design)


def _is_benign(products: Array) -> bool:
    """Whether no term, nor the response, is nearly a combination of the others."""
    lengths = np.sqrt(products.diagonal())
    return eigenvalues_exceed(BENIGN, products / lengths / lengths[:, None])


def _sum_over_blocks(block_gram: Callable[[Array], Extended], rows: Array) -> Extended:
    _keep_freed_memory()
    with np.errstate(all="ignore"):  # an overflow shows in the result, where it is reported
        return reduce(add, map(block_gram, batches(rows, BLOCK)))


@cache
def _keep_freed_memory() -> None:
    """Spare each batch the cost of fresh pages, which can be half of a fit's time.

    glibc hands free memory back to the system once there is twice as much as the largest array that it has seen freed.
    So we show it one of several batches, once. The array is never touched, and costs nothing. The command sets
    glibc's limits instead, which a library must not.
    """
    np.empty(4 * BATCH_CELLS)


def _block_gram(rows: Array) -> Extended:
    rounder = _rounder(rows, axis=1)
    first, tail = _cut(rows, rounder)
    fine = _rows_with_a_tail(tail)
    second, third = _cut(tail[fine], rounder[fine] * 2.0**-SLICE_BITS)

    middle, seconds, rest = np.zeros((3, len(rows), len(rows)))
    places = np.arange(len(rows))[fine]
    middle[fine] = outer(second, first)
    seconds[np.ix_(places, places)] = outer(second)
    firsts = outer(first)
    # With x = first + second + third, x² is (first + second)² + (first + second + x)·third.
    first[fine] += second
    first += rows
    rest[fine] = outer(third, first)
    return _added_up(firsts, middle + middle.T, seconds, (rest + rest.T) / 2)


def _rows_with_a_tail(tail: Array) -> Indices | slice:
    """An indicator has none, which spares a large category most of the work. Among few rows, looking does not pay."""
    return np.flatnonzero(tail.any(axis=1)) if len(tail) > 32 else slice(None)


def _quick_block_gram(rows: Array) -> Extended:
    """With x = first + tail, x² is first² + (x + first)·tail."""
    first, tail = _cut(rows, _rounder(rows, axis=1))
    leading = outer(first)
    first += rows
    rest = outer(first, tail)
    return _two_sum(leading, (rest + rest.T) / 2)


def _two_sum(a: Array, b: Array) -> Extended:
    """Knuth's exact sum, with few new arrays."""
    total = a + b
    share = total - a
    error = share - total
    error += a
    share -= b
    error -= share
    return Extended(total, error)


def _slices(matrix: Extended, axis: int) -> tuple[Array, Array, Array]:
    """Three matrices that add up to this one, for a product that sums along `axis`."""
    rounder = _rounder(matrix.high, axis)
    first, tail = _cut(matrix.high, rounder)
    second, third = _cut(tail, rounder * 2.0**-SLICE_BITS)
    third += matrix.low
    return first, second, third


def _rounder(values: Array, axis: int) -> Array:
    """Numbers so large that adding and removing them rounds away all but the leading bits."""
    largest = np.maximum(values.max(axis, initial=0.0, keepdims=True), -values.min(axis, initial=0.0, keepdims=True))
    return np.ldexp(1.5, np.frexp(largest)[1] + 52 - SLICE_BITS)


def _cut(values: Array, rounder: Array) -> tuple[Array, Array]:
    """The leading bits, and the rest."""
    leading = values + rounder
    leading -= rounder
    return leading, values - leading


def _added_up(firsts: Array, middle: Array, seconds: Array, rest: Array) -> Extended:
    """The products of slices: first by first, first by second, second by second, and all that have a third in them.

    Only the last has a rounding error.
    """
    exact = _two_sum(firsts, middle)
    return _two_sum(exact.high, exact.low + (seconds + rest))


def eigenvalues_exceed(bound: float, products: Array) -> bool:
    """Of a symmetric matrix, or of each in a stack. It is a cheap test that vectors are far from dependent."""
    try:
        return bool(np.isfinite(np.linalg.cholesky(products - bound * np.eye(products.shape[-1]))).all())
    except np.linalg.LinAlgError:
        return False


def triangle_of(design: Array) -> Array:
    """The R of a QR factorisation. Its diagonal holds what each row of the design adds to the rows before it."""
    return np.asarray(np.linalg.qr(design.T, mode="r"))


def has_full_rank(design: Array) -> bool:
    if len(design) > design.shape[1]:
        return False
    return bool((abs(triangle_of(design).diagonal()) > 1e-7 * np.linalg.norm(design, axis=1)).all())
