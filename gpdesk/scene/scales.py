"""Estimates the scale of the measurements from a subsample, and suits hyperparameters to it."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gpdesk.errors import InputError
from gpdesk.gp.data import Data
from gpdesk.gp.design import with_subjects
from gpdesk.gp.kernels.families import AMPLITUDE, NOISE
from gpdesk.gp.kernels.kernel import Hyperparameter
from gpdesk.gp.likelihoods.likelihood import Likelihood
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import subsample, thinned
from gpdesk.gp.training.space import with_typical_numbers
from gpdesk.table.measurements import Measurements

_ROWS = 2000


@lru_cache(maxsize=2)
def sample_of(measurements: Measurements) -> Data:
    """A subsample that quickly gives the data's scale, or two made-up rows if there is no data."""
    rows = subsample(len(measurements.table), _ROWS)
    if len(rows) < len(measurements.table) and measurements.complete[rows].mean() < 0.5:
        # Most rows have no result, as in a long list of candidates.
        rows = thinned(np.flatnonzero(measurements.complete), _ROWS)
    roles, columns = measurements.roles, [*measurements.inputs, measurements.y]
    cells = np.column_stack([column.values[rows] / column.scale for column in columns])
    cells = cells[usable := (np.abs(cells) < 1e80).all(axis=1)]
    subjects = own.values[rows][usable] if (own := measurements.subject) else None
    subjects = None if subjects is None else np.nan_to_num(subjects)
    if len(cells) < 2:
        cells = np.outer([-1.0, 1.0], [*[5 / 3] * len(roles.x), 1])
        subjects = None if subjects is None else np.zeros(2)
    data = Data(cells[:, :-1], cells[:, -1], levels=measurements.levels, subjects=subjects)
    with suppress(InputError):  # Training names the row that is no place on the globe.
        data = replace(data, coordinates=measurements.coordinates)
    return data


def origin_of(measurements: Measurements) -> float:
    """The x that stays fixed as samples stretch: the data's centre, or 0 with several inputs."""
    return float(sample_of(measurements).centre[0]) if len(measurements.roles.x) == 1 else 0.0


def modelled_sample(model: Model, measurements: Measurements) -> Data:
    """The subsample on the model's scales. If under two rows are valid there, y is set to ±1."""
    data = sample_of(measurements)
    if outcome := model.likelihood.counted:  # Its priors set the scale, whatever the rows hold.
        return data.with_y(np.resize([-outcome.signal, outcome.signal], len(data)), None)
    usable = model.admits(data)
    if np.count_nonzero(usable) < 2:
        return data.with_y(np.resize([-1.0, 1.0], len(data)), None)
    return model.modelled(data.take(np.flatnonzero(usable)))


def observed_by(model: Model, likelihood: Likelihood) -> Model:
    """The model with another likelihood. On another scale, amplitudes and noise start afresh."""
    new, old = replace(model, likelihood=likelihood), model.likelihood
    if (likelihood.outcome, likelihood.transform) == (old.outcome, old.transform):
        return new
    return new.with_hyperparameters(
        Hyperparameter(v.parameter) if v.parameter in (AMPLITUDE, NOISE) else v
        for v in new.hyperparameters
    )


def suited(model: Model, measurements: Measurements) -> Model:
    """The model, with a typical number for each hyperparameter that the user has not set."""
    data = sample_of(measurements)
    if "kernel" in model.automatic:
        model = replace(model, kernel=model.plain_for(data).kernel)
    several_trials = measurements.trials is not None
    if several_trials or measurements.labels:
        model = observed_by(model, model.likelihood.with_outcome("binary"))
    if measurements.labels:  # The search could not tell this from rows that all give one answer.
        model = replace(model, automatic=tuple(c for c in model.automatic if c != "outcome"))
    model = replace(model, likelihood=model.likelihood.suited(several_trials=several_trials))
    if np.count_nonzero(~data.categorical) != 1:
        model = replace(model, direction=None)
    model = replace(model, kernel=with_subjects(model.kernel, data))
    bound = model.bound(len(measurements.roles.x), measurements.levels)
    return with_typical_numbers(bound, modelled_sample(bound, measurements))
