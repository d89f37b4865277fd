"""A known function to test a fit against: drawn from a prior, or typed, such as `x sin(3x)`."""

import re
from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.kernels.paths import Paths
from gpdesk.table.expression import Expression

MAX_CHARACTERS = 500
_LEFT_SIDE = re.compile(r"(?i)^\s*(y|f|f\s*\(x\))\s*=")
_SEED_OFFSET = 1_000_000  # offsets the seed, so that no sample curve equals the true function


@dataclass(frozen=True)
class Truth:
    formula: str = ""
    kernel: Kernel | None = None  # if given, the function is a draw from this kernel's prior
    seed: int = 0
    shown: bool = True

    def __post_init__(self) -> None:
        self(np.zeros(1))  # raises InputError now if the formula cannot be read

    def __call__(self, x: Array) -> Array:
        if self.kernel is None:
            return evaluate(self.formula, x)
        return Paths([0], _SEED_OFFSET + self.seed).prior(self.kernel, x[:, None])[:, 0]


def evaluate(text: str, x: Array) -> Array:
    """The function at x, with NaN wherever it has no finite value."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A function may have up to {MAX_CHARACTERS} characters.")
    expression = Expression.parse(_LEFT_SIDE.sub("", text), {"x": 0}, "x sin(3x) + x^2/10")
    return expression(lambda _: x, len(x))
