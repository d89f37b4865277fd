"""The spikes and steps of a fitted series, once its cycles and drivers are allowed for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.gp.fit import Fit
from gpdesk.gp.inference.additive import weighted_sum
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.interventions import scan
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.likelihoods.transforms import Transform
from gpdesk.gp.prediction import deviations
from gpdesk.gp.timeline import Timeline
from gpdesk.gp.training import periodogram

_PASSES = 3
_CLEAR = 2.0  # standard errors
_CONFIRMED, _BESIDE = 3.5, 10  # standard errors, and the rows on either side of a step
_REFITTED_ROWS = 50_000  # Among more rows, an event hardly bends the cycles.
_AROUND = 3  # rows after a step, which give its level in the units of y
_FLICKERS = 5  # If the smallest change occurs this often, it is the instrument's resolution.
_HARMONICS, _LEAST_CYCLES = 6, 3
_HELPFUL = 0.8  # A plain regression is used if it leaves less than this share of the changes.
_FOUND: "WeakKeyDictionary[Fit, tuple[Event, ...]]" = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Event:
    is_step: bool
    rows: Indices  # positions in the data: a spike's readings, or the first after a step
    time: float  # of the first of them
    shift: float  # on the modelled scale
    error: float  # the standard error of the shift
    reached: float  # the modelled y with the shift
    known: bool  # whether the model has it already, as a change point or as outliers

    def sizes(self, scale: Transform, level: float) -> Array:
        """The size in the units of y, and the ends of its interval."""
        shifts = self.shift + deviations(level) * self.error * np.array([0, -1, 1])
        ends = scale.inverse(self.reached - np.append(0, shifts))
        return np.asarray(ends[0] - ends[1:])


def events_of(fit: Fit) -> tuple[Event, ...]:
    """In order of time, by the leading model. There are none unless the data are a series."""
    if fit not in _FOUND and (time := Timeline.of(fit.data)):
        found = find_events(fit._best, time.input)
        found = sorted([*found, *_modelled_steps(fit, time.input, found)], key=lambda e: e.time)
        times = fit.data.x[:, time.input]  # The modelled ones may be logs.
        if found and not fit.modelled.is_gaussian:
            found = list(_confirmed(fit, times, found))
        _FOUND[fit] = tuple(replace(event, time=float(times[event.rows[0]])) for event in found)
    return _FOUND.get(fit, ())


def _confirmed(fit: Fit, times: Array, found: list[Event]) -> Iterator[Event]:
    """Ties among counts, or at a limit, hide scatter from the scan. The likelihood knows it."""
    y, left_out, order = fit.data.y, fit.left_out(), np.argsort(times, kind="stable")
    z = np.abs(left_out.standardised(y))
    for event in found:
        score = z[event.rows].max()
        if event.is_step and not event.known:
            first = int(times[order].searchsorted(times[event.rows[0]]))
            near = order[max(first - _BESIDE, 0) : first + _BESIDE]
            since = times[near] - times[event.rows[0]]
            # The jump is fitted beside a straight line, so that a steady rise is not taken for one.
            jump = np.linalg.pinv(np.c_[since >= 0, since, np.ones(len(near))])[0]
            error = np.linalg.norm(jump * left_out.part(near).sd_observed)
            size = min(abs(jump @ y[near]), abs(event.sizes(fit.transform, 0.5)[0]))
            score = size / (error + 1e-300)
        if event.known or score > _CONFIRMED:
            yield event


def _modelled_steps(fit: Fit, j: int, found: list[Event]) -> Iterator[Event]:
    """The model's own clear steps that the scan has not found, such as the gradual ones."""
    data, terms = fit.modelled, fit.model.kernel.terms
    times = data.x[:, j]
    for t, term in enumerate(terms):
        summary = TermSummary(term, data.dimensions)
        if summary.kind != "gate" or summary.inputs != [j] or len(term.factors) > 1:
            continue
        at, width = (h.number for h in term.factors[0].hyperparameters)
        reach = 2 * width + data.span[j] / 100  # The search places a step no more finely.
        if at > times.max() or any(abs(event.time - at) < reach for event in found):
            continue
        groups = [[other for other in range(len(terms)) if other != t], [t]]
        change = fit.components(groups, data.x[[times.argmax(), times.argmin()]], 1)[1]
        if abs(shift := float(change.centre[0])) > _CLEAR * (error := float(change.spread[0])):
            rows = np.array([np.where(times >= at, times, np.inf).argmin()])
            reached = data.y[np.abs(times - at - 2 * width).argmin()]
            yield Event(True, rows, at, shift, error, float(reached), known=True)


def find_events(posterior: Posterior, j: int) -> list[Event]:
    """The events along input j. Those that the model already has need less evidence."""
    data, model = posterior.problem.data, posterior.model
    order = np.argsort(data.x[:, j], kind="stable")
    times, y = data.x[order, j], data.y[order]
    known = _known(posterior, j, order)
    periods = sorted({h.number for h in model.hyperparameters if h.parameter.role == "period"})
    terms = (TermSummary(term, data.dimensions) for term in model.kernel.terms)
    regular = tuple(t.term for t in terms if t.kind in ("cycle", "offset") or t.inputs != [j])
    if not posterior.solver.exact:  # It would take quadratic time to single out those terms.
        regular = ()
    kernel, found = Kernel(regular, model.kernel.levels), None
    for done in range(1, _PASSES + 1):
        before = found and [(event.is_step, event.first, event.last) for event in found]
        rest = y - _part(posterior, kernel, j)[order]
        if not (regular and periods):
            rest = _less_cycles(times, rest, periods, np.delete(data.x[order], j, axis=1))
        found = scan(times, rest, known, periods)
        same = before == [(event.is_step, event.first, event.last) for event in found]
        if same or not (found and regular) or len(y) > _REFITTED_ROWS or done == _PASSES:
            break
        # An event bends the fitted cycles, which would leave its echo in every other cycle.
        steps, discount = np.zeros(len(y)), np.zeros(len(y))
        for event in found:
            if event.is_step:
                steps[order[event.first :]] += event.size
            else:
                discount[order[event.first : event.last + 1]] = 1e4 * event.size**2
        level = data.with_y(data.y - steps, data.error)
        posterior = Posterior(model, posterior.problem.with_targets(data=level, discount=discount))
    events, least = [], 1.5 * _resolution(y)
    for event in found or ():
        rows = order[event.first : event.last + 1]
        if event.is_step:
            reached = np.median(y[event.last : event.last + _AROUND])
        else:
            reached = data.y[rows].max() if event.size > 0 else data.y[rows].min()
        if abs(event.size) > least:
            had = bool(known[int(event.is_step), event.first : event.last + 1].any())
            numbers = float(times[event.first]), event.size, event.error, float(reached)
            events.append(Event(event.is_step, rows, *numbers, had))
    return events


def _known(posterior: Posterior, j: int, order: Indices) -> Mask:
    """In order of time, the rows that the model discounts, and the first after each change."""
    known, times = np.zeros((2, len(order)), bool), posterior.problem.data.x[order, j]
    if (outliers := posterior.problem.targets.outliers) is not None:
        known[0] = outliers[order]
    factors = (factor for term in posterior.model.kernel.terms for factor in term.factors)
    for gate in (factor for factor in factors if factor.family.kind == "gate"):
        places = (h for h in gate.hyperparameters if h.parameter.role == "position")
        rows = times.searchsorted([place.number for place in places if place.input == j])
        known[1, rows[rows < len(order)]] = True
    return known


def _part(posterior: Posterior, kernel: Kernel, j: int) -> Array:
    """At each row, the posterior mean of these terms and of any plane along the other inputs."""
    sites, trend = posterior.problem.data.sites, posterior.problem.trend
    x, coefficients = sites.x.copy(), posterior.coefficients
    x[:, j] = x[0, j]
    part = trend.centre(x) + trend.basis(x) @ coefficients
    if kernel.terms:
        weights = posterior.solver.solved() @ np.append(1, -coefficients)
        part += weighted_sum(posterior, kernel, weights, sites.x)
    return np.asarray(part[sites.of_row])


def _less_cycles(times: Array, y: Array, periods: list[float], drivers: Array) -> Array:
    """y without these cycles, or else its strongest, and without a cubic in each driver.

    They are fitted to the changes from row to row, in which any event is a mere outlier.
    """
    changes, step = np.diff(y), float(np.median(np.diff(times)))
    clipped = changes.clip(*np.quantile(changes, [0.02, 0.98]))
    periods = periods or periodogram.periods(times[1:], clipped, step, 1).tolist()
    periods = [period for period in periods if _LEAST_CYCLES * period < times[-1] - times[0]]
    orders = np.arange(1, min(_HARMONICS, len(y) // 20) + 1)
    angles = np.outer(times - times[0], 2 * np.pi * orders / np.c_[periods])
    drivers = (drivers - drivers.mean(axis=0)) / (drivers.std(axis=0) + 1e-100)
    basis = np.hstack([np.cos(angles), np.sin(angles), drivers, drivers**2, drivers**3])
    design, weights = np.c_[np.diff(basis, axis=0), np.diff(times) / step], np.ones(len(changes))
    for _ in range(4):
        gram = design.T @ (weighted := design * weights[:, None])
        coefficients = np.linalg.lstsq(gram, weighted.T @ changes, rcond=1e-10)[0]
        misses = np.abs(changes - design @ coefficients)
        weights = 1 / (1 + (misses / (4 * np.median(misses) + 1e-100)) ** 2)  # Cauchy's
    helps = np.median(misses) < _HELPFUL * np.median(np.abs(changes - np.median(changes)))
    return np.asarray(y - basis @ coefficients[:-1]) if helps else y


def _resolution(y: Array) -> float:
    changes = np.abs(np.diff(y))
    least = float(changes[changes > 0].min(initial=np.inf))
    return least if np.isclose(changes, least, atol=0).sum() >= _FLICKERS else 0.0
