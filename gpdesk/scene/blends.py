"""The mixtures among a scene's inputs."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from gpdesk.analysis.blends import Blend, blends_in
from gpdesk.analysis.planning.rules import parse_all
from gpdesk.errors import InputError
from gpdesk.gp.sampling import thinned
from gpdesk.table.expression import spellings
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Use

_ROWS = 2000  # enough to notice a constant sum, and few enough for the window's own thread


@lru_cache(maxsize=16)
def blends_for(
    measurements: Measurements, rules: tuple[str, ...], notice: bool
) -> tuple[Blend, ...]:
    numeric = np.array([column.kind == "number" for column in measurements.inputs])
    if numeric.sum() < 2:
        return ()
    names = spellings({column.name: j for j, column in enumerate(measurements.inputs)})
    typed = []
    for text in rules:
        with suppress(InputError):  # The Plan tab says what is wrong with it.
            typed += parse_all([text], names, numeric)
    rows = thinned(np.flatnonzero(measurements.table.uses.array == Use.FITTED), _ROWS)
    x = measurements.places(rows)
    return blends_in(x[np.isfinite(x).all(axis=1)], numeric, typed, notice=notice)
