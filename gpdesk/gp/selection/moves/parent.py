"""The model that a move starts from, and the pieces that moves build with."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gpdesk.gp.data import Data
from gpdesk.gp.design import is_required
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.kernels.families import AMPLITUDE, FAMILIES
from gpdesk.gp.kernels.kernel import Factor, Hyperparameter, Kernel, Term
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.model import Model
from gpdesk.gp.selection import proposals
from gpdesk.gp.selection.comparison import Rows
from gpdesk.gp.selection.structure import terms_of

LEAST_SITES = 12  # fewer distinct x cannot show a cycle or a change
WORTH_TRYING = 3.0  # the least gain in log likelihood that a proposal must promise
_MOST_CHANGES = 3


@dataclass(frozen=True)
class Parent:
    """A trained model, and what the moves may know besides."""

    posterior: Posterior
    rows: Rows  # the rows that it is trained on
    whole: Data  # all the rows, as the user gave them
    peaks: list[float]  # periods that all the rows suggest

    @cached_property
    def model(self) -> Model:
        return self.posterior.model.guessed()

    @property
    def data(self) -> Data:
        return self.posterior.problem.data

    @property
    def span(self) -> float:
        return float(self.data.span[0])

    @cached_property
    def cycles(self) -> list[proposals.Proposal]:
        return proposals.cycles(self.posterior, self.peaks)

    @property
    def periods(self) -> float:
        """Roughly how many periods a periodogram can tell apart."""
        return max(len(self.data), self.span / proposals.finest_gap(self.data))

    @property
    def terms(self) -> list[TermSummary]:
        """Those that a move may change or remove."""
        free = (term for term in terms_of(self.model) if not is_required(term, self.data))
        return [TermSummary(term, self.data.dimensions) for term in free]

    @property
    def required(self) -> list[TermSummary]:
        """The terms for groups and subjects."""
        terms = (term for term in self.model.kernel.terms if is_required(term, self.data))
        return [TermSummary(term, self.data.dimensions) for term in terms]

    @property
    def effects(self) -> list[TermSummary]:
        return [each for each in self.terms if each.kind == "wander"]

    def changed(self, *added: Term, without: Sequence[TermSummary] = ()) -> Model:
        kept = (each.term for each in self.terms + self.required if each not in without)
        return with_terms(self.model, (*kept, *added))

    def swapped(self, each: TermSummary, old: Factor, new: Factor) -> Model:
        factors = tuple(new if factor is old else factor for factor in each.term.factors)
        return self.changed(replace(each.term, factors=factors), without=[each])


Move = Callable[[Parent], Iterator[Model]]


def with_terms(model: Model, terms: Iterable[Term]) -> Model:
    return replace(model, kernel=Kernel(tuple(terms) or (Term((factor_of("constant"),)),)))


def instead_of_wander(parent: Parent, term: Term) -> Iterator[Model]:
    """The new term may be all that a wander was there for."""
    for each in parent.terms:
        if each.of("wander") and not each.of("cycle"):
            yield parent.changed(term, without=[each])


def may_change(parent: Parent) -> bool:
    changes = sum(len(each.of("gate") + each.of("warp")) for each in parent.terms)
    return len(parent.data.sites) >= LEAST_SITES and changes < _MOST_CHANGES


def factor_of(name: str, *numbers: float) -> Factor:
    """With these guesses, or with every value free."""
    factor = Factor.of(FAMILIES[name])
    return factor.guessing(*numbers) if numbers else factor


def term_of(amplitude: float, *factors: Factor) -> Term:
    return Term(factors, Hyperparameter(AMPLITUDE, float(amplitude), "guess"))


def with_noise(model: Model, noise: float) -> Model:
    return model if model.noise.held else model.with_noise(noise)
