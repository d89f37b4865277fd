"""The sentence on how readings scatter about the curve."""

import math

import numpy as np

from gpdesk.analysis.description.account import PROBES, Account
from gpdesk.analysis.statistics import ranks
from gpdesk.arrays import Array
from gpdesk.gp.kernels.kernel import Term
from gpdesk.gp.model import Model
from gpdesk.table import wording

# The noise is given as a range if its ends differ by the first factor, and the higher is over the
# second share of y's spread.
_UNSURE, _VISIBLE = 4.0, 0.1
_STEADY = 0.8  # the rank correlation with an input at which scatter is said to grow with it


class ScatterAccount(Account):
    def scatter(self) -> str:
        fit, clauses = self.fit, []
        if not len(fit.data) or not np.ptp(fit.data.y):
            return ""
        if own := self.having(lambda m: m.likelihood.heteroscedastic):
            clauses.append(f"the scatter {own.varying_scatter()}")
        elif fit.data.error is not None:
            extra = self.size(fit.model.noise.number)
            beyond = fit.model.noise.number > fit.modelled.typical_error / 3
            clauses.append(
                f"readings scatter by about {extra} beyond their error bars"
                if beyond
                else "the error bars account for the scatter"
            )
        elif fit.model.likelihood.counted:
            pass  # `OutcomeAccount` compares its scatter with that of chance.
        elif not fit.model.noise.number:
            clauses.append("readings are taken as exact")
        else:
            clauses.append(f"readings scatter by {self.typical_noise()}")
        if own := self.having(lambda m: bool(self.batches(m))):
            for term in self.batches(own.fit.model):
                size = own.size(term.amplitude.number)
                shared = self.listed(list(term.factors[0].inputs(len(self.inputs))), "setting")
                clauses.append(f"rows with the same {shared} share an error of about {size}")
        if (n := len(fit.outliers)) and self.most(lambda m: m.likelihood.robust):
            verb = "lies far from the rest and is" if n == 1 else "lie far from the rest and are"
            clauses.append(f"{wording.count(n, 'row')} {verb} mostly ignored")
        if fit.model.copies_once:
            clauses.append("rows that are exact copies count once")
        text = "; ".join(clauses)
        return text and f"{text[0].upper()}{text[1:]}."

    def batches(self, model: Model) -> list[Term]:
        return [t for t in model.kernel.shared_offsets(len(self.inputs)) if not t.of_subjects]

    def varying_scatter(self) -> str:
        fit = self.fit
        rows = fit.inlier_rows(PROBES)
        x, sds = fit.data.x[rows], np.sqrt(fit.row_variances[rows])
        low, high = (self.size(sd) for sd in np.quantile(sds, [0.05, 0.95]))
        agreement = {j: _rank_correlation(x[:, j], sds) for j in self.numeric}
        j = max(agreement, key=lambda j: abs(agreement[j]), default=0)
        if low == high:
            return f"is about {low} throughout"
        if (g := fit.data.group_input) is not None and abs(agreement[j]) < _STEADY:
            codes, group = np.unique(x[:, g].astype(int), return_inverse=True)
            means = np.bincount(group, sds) / np.bincount(group)
            if means[group].std() > _STEADY * sds.std():
                name, label = self.inputs[g].name, self.inputs[g].label
                ends = (
                    f"{self.size(means[k])} for {label(codes[k])}" for k in means.argsort()[[0, -1]]
                )
                return f"differs with {name}, from about {' to '.join(ends)}"
        if abs(agreement.get(j, 0)) < _STEADY:
            return f"varies from about {low} to {high}"
        along = "over time" if self.inputs[j].time_unit else f"as {self.inputs[j].name} rises"
        if agreement[j] > 0:
            return f"grows from about {low} to {high} {along}"
        return f"shrinks from about {high} to {low} {along}"

    def typical_noise(self) -> str:
        """The weighted median over the mixture's members, or a range if they disagree widely."""
        y, members = self.fit.data.y[[self.typical_row]], self.fit.member_models
        sds = np.array(
            [m.model.noise.number * m.model.likelihood.scale.stretch(y)[0] for m in members]
        )
        order = sds.argsort()
        reached = np.cumsum([members[i].weight for i in order])
        low, median, high = order[reached.searchsorted([0.1, 0.5, 0.9])]

        def size(i: int) -> str:
            return self.amount(
                np.array([members[i].model.noise.number]), members[i].model, digits=2
            )

        if sds[high] > max(_UNSURE * sds[low], _VISIBLE * self.fit.data.spread):
            return f"anything from {size(low)} to {size(high)}"
        return f"about {size(median)}"


def _rank_correlation(a: Array, b: Array) -> float:
    p, q = ranks(a) - 0.5, ranks(b) - 0.5
    return float(p @ q / (math.sqrt((p @ p) * (q @ q)) or 1))
