"""Least squares in exact rational arithmetic."""

from fractions import Fraction

import numpy as np


def exact(values):
    return np.vectorize(Fraction, otypes=[object])(np.asarray(values, float))


def inverse(matrix):
    size = len(matrix)
    work = np.hstack([matrix, exact(np.eye(size))])
    for i in range(size):
        work[i] = work[i] / work[i, i]
        for j in range(size):
            if j != i:
                work[j] = work[j] - work[j, i] * work[i]
    return work[:, size:]


def exact_fit(x, y, degree=1, intercept=True):
    """The figures of `olsreport.fit`, rounded only at the end."""
    x, y = exact(x).reshape(len(y), -1), exact(y)
    columns = [column**power for column in x.T for power in range(1, degree + 1)]
    design = np.column_stack([y * 0 + 1] * intercept + columns)
    bread = inverse(design.T @ design)
    estimate = bread @ (design.T @ y)
    residual = y - design @ estimate
    variance = residual @ residual / (len(y) - design.shape[1])
    pull = design @ bread
    deleted = (residual / (1 - (pull * design).sum(axis=1))).astype(float)
    deviation = y - y.sum() / len(y) * intercept
    return {
        "estimate": estimate.astype(float),
        "std_error": np.sqrt((np.diag(bread) * variance).astype(float)),
        "hc3_std_error": np.linalg.norm(pull.astype(float) * deleted[:, None], axis=0),
        "ss_residual": float(residual @ residual),
        "r_squared": float(1 - residual @ residual / (deviation @ deviation)),
    }
