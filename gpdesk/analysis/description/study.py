"""The sentences on what groups share, how much subjects differ, and which way the curve may go."""

from collections.abc import Iterator

import numpy as np

from gpdesk.analysis.description.account import PROBES
from gpdesk.analysis.description.shape import ShapeAccount
from gpdesk.analysis.groups import sharing
from gpdesk.gp.sampling import subsample
from gpdesk.text import quoted

_FANS = 2.0  # Subjects whose spread changes by less than this factor get one number.


class StudyAccount(ShapeAccount):
    def sentences(self) -> Iterator[str]:
        if direction := self.fit.model.direction:
            yield f"It is set to only {'rise' if direction == 'rising' else 'fall'}."
        if self.grouped and (j := self.fit.data.group_input) is not None:
            yield self.groups(j)
        if self.fit.data.subjects is not None and len(self.fit.data):
            yield self.subjects()

    def groups(self, j: int) -> str:
        name, shared = self.inputs[j].name, sharing(self.fit)
        if shared is None:
            return f"Each {name} has its own curve."
        if shared == "same":
            return f"No clear difference shows between one {name} and another."
        if shared == "shapes":
            return f"Each {name} has its own shape."
        # One number holds all along the curve only on the scale on which the gap is constant.
        if self.fit.model.likelihood.link == (None if shared == "offset" else "log"):
            return f"The groups share its shape, with {self.offset(j)}."
        return f"Each {name} has the same shape, {'shifted' if shared == 'offset' else 'scaled'}."

    def subjects(self) -> str:
        fit, data = self.fit, self.fit.data
        count = len(np.unique(np.asarray(data.subjects)))
        if count == 1:
            return "One subject cannot show how much subjects differ, so the band is a guess."
        if count == len(data):
            return "With one row each, the subjects' differences cannot be told from scatter."
        rows = subsample(len(data), PROBES)
        sds = np.sqrt(fit.model.kernel.of_subjects.variance(fit.modelled.x[rows]))
        sds, unit = self.converted(sds, fit.model, rows)
        sizes = np.quantile(sds, [0.02, 0.5, 0.98])
        low, size, high = (quoted([each], unit, digits=2) for each in sizes)
        if sizes[2] > _FANS * sizes[0]:
            size = f"{low} where they are closest and {high} where they fan out"
        return f"The curve is the average subject's, and subjects differ from it by about {size}."
