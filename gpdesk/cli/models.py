"""Sets each response's model as the options say."""

from argparse import Namespace
from dataclasses import fields, replace

import numpy as np

from gpdesk.cli.columns import column_named
from gpdesk.errors import InputError
from gpdesk.gp.options import ModelOptions
from gpdesk.scene.edits import columns, models
from gpdesk.scene.scales import suited
from gpdesk.scene.scene import Scene


def with_models(scene: Scene, options: Namespace) -> Scene:
    """The options hold for every response."""
    for text in options.category:
        index, inputs = column_named(scene.table, text), scene.measurements.roles.x
        if not (index in inputs and scene.table.columns[index].levels):
            scene = columns.as_category(scene, inputs[_input_named(scene, text)])
    if options.direction and not models.takes_direction(scene.measurements):
        raise InputError("--direction needs exactly one input that is not a category.")
    shown = scene.shown
    for index in range(len(scene.responses)):
        scene = _with_model(scene.showing(index), options)
    return scene.showing(shown)


def _with_model(scene: Scene, options: Namespace) -> Scene:
    """Another kernel, scale or training, and any change to an Automatic model, start training."""
    if options.outcome == "binary" and not scene.measurements.is_chance:
        codes = set(np.unique(scene.measurements.data().y).tolist())
        if len(codes) == 2 and codes != {0, 1}:
            scene = columns.as_category(scene, scene.measurements.roles.y)
    wanted = _model_options(scene, options)
    if not wanted.given:
        return scene
    model = wanted.model(scene.model)
    if model.automatic and ModelOptions.of(model) == ModelOptions.of(scene.model):
        return scene
    # These edits also reset the hyperparameters whose units they change.
    before, edited = scene.model, scene
    if wanted.log_inputs is not None:
        edited = models.with_log_inputs(edited, model.log_inputs)
    if options.outcome or options.limits:
        own = model.likelihood
        edited = models.with_outcome(edited, own.outcome, own.low, own.high)
    if wanted.transform:
        edited = models.with_transform(edited, model.likelihood.transform)
    model = wanted.model(edited.model)
    if model.automatic or wanted.kernel or wanted.training or wanted.transform or options.outcome:
        return replace(
            edited.with_response(model=suited(model, scene.measurements)), mode="trained"
        )
    if model.noise.status == "free":  # In Manual mode, --noise varying keeps the saved noise level.
        model = model.with_noise(edited.model.noise.number)
    return scene if model == before else edited.with_response(model=model)


def _model_options(scene: Scene, options: Namespace) -> ModelOptions:
    given = {f.name: getattr(options, f.name, None) for f in fields(ModelOptions)}
    if options.log_input or options.no_log_inputs:
        given["log_inputs"] = sorted({_input_named(scene, text) + 1 for text in options.log_input})
    wanted = ModelOptions(**given)
    if scene.measurements.is_chance and wanted.given and not (wanted.outcome or wanted.limits):
        return replace(wanted, outcome="binary")  # It refuses the options that are for numbers.
    return wanted


def _input_named(scene: Scene, text: str) -> int:
    """The position, among the inputs, of the column of numbers that the text names."""
    index, inputs = column_named(scene.table, text), scene.measurements.roles.x
    if index not in inputs or scene.table.columns[index].kind != "number":
        raise InputError(f"“{text}” must be a column of numbers that is given with --x.")
    return inputs.index(index)
