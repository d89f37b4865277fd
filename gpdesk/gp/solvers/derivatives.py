"""The kernel's derivatives on a panel of pairs, reduced at once to what a gradient needs."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.radial import Radial


@dataclass(frozen=True)
class Contraction:
    """Each has a row for the derivative dK (n, m) by each learned hyperparameter."""

    total: Array  # (p,): the sum of weights * dK
    rows: Array  # (p, n): dK @ right
    columns: Array  # (p, m): left @ dK


def contracted(
    kernel: Kernel, pairs: Pairs, weights: Array, left: Array, right: Array
) -> Contraction:
    learned = kernel.learned
    if found := _by_moments(kernel, pairs, weights, left, right):
        return Contraction(found.total[learned], found.rows[learned], found.columns[learned])
    p = sum(learned)
    total, rows, columns = np.empty(p), np.empty((p, len(left))), np.empty((p, len(right)))
    for j, change in enumerate(compress(kernel.derivatives(pairs), learned)):
        total[j] = np.einsum("ij,ij", weights, change)
        rows[j], columns[j] = change @ right, left @ change
    return Contraction(total, rows, columns)


def of_variance(kernel: Kernel, x: Array) -> Array:
    """(p, n): the derivatives of the prior variance at x."""
    changes = compress(kernel.derivatives(Pairs(x, x)), kernel.learned)
    return np.reshape([np.broadcast_to(change, len(x)) for change in changes], (-1, len(x)))


def _by_moments(
    kernel: Kernel, pairs: Pairs, weights: Array, left: Array, right: Array
) -> Contraction | None:
    """The contraction by every hyperparameter, if the kernel is one radial factor of many inputs.

    Each length's derivative is F (a - b)^2. With the square expanded, all are a few products of
    matrices, in place of a pass over the panel for each input.
    """
    (term, *more), dimensions = kernel.terms, pairs.a.shape[-1]
    (factor, *others), amplitude = term.factors, term.amplitude.number
    family, inputs, lengths = factor.family, factor.inputs(dimensions), factor.numbers
    if more or others or kernel.levels or not isinstance(family, Radial) or family.parameters[1:]:
        return None
    if (r2 := pairs.distances(inputs, lengths, smooth=family.smoothness > 1)) is None:
        return None
    k, falloff = (amplitude**2 * each for each in family.profile(r2))
    falloff[r2 == 0] = 0  # It may be infinite there, where every gap is 0.
    origin = pairs.b[0][0, inputs]
    a, b = ((side[:, inputs] - origin) / lengths for side in (pairs.a[:, 0], pairs.b[0]))

    def squares(matrix: Array, rows: Array, columns: Array) -> Array:
        """For each row and input, the sum over the columns of matrix * gap^2."""
        return np.asarray(
            rows**2 * matrix.sum(axis=1)[:, None]
            - 2 * rows * (matrix @ columns)
            + matrix @ columns**2
        )

    return Contraction(
        np.append(squares(weights * falloff, a, b).sum(axis=0), 2 * np.vdot(weights, k)),
        np.vstack([squares(falloff * right, a, b).T, 2 * k @ right]),
        np.vstack([squares(falloff.T * left, b, a).T, 2 * left @ k]),
    )
