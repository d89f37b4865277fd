"""The methods of a report, as plain text: a paragraph for a paper, and tables of facts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from gpdesk import __version__
from gpdesk.analysis.description import Quantity
from gpdesk.analysis.parts.series import title
from gpdesk.analysis.parts.structure import term_groups, time_input
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.plain import Batch
from gpdesk.gp.model import Choice, Model
from gpdesk.gp.training.space import ties_lengths
from gpdesk.scene.inputs import inputs_for
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.measurements import ERROR_KINDS
from gpdesk.text import figure, in_percent, in_words

_MEANS = {
    "zero": "a zero mean",
    "constant": "an unknown constant mean",
    "linear": "an unknown linear mean",
}
_CHOICES: dict[Choice, str] = {
    "kernel": "the covariance function",
    "mean": "the mean",
    "transform": "the scale of the response",
    "noise": "whether the noise varies",
    "robust": "whether to discount outliers",
    "log_inputs": "the scales of the inputs",
}
_TRAININGS = {
    "series": (
        "The amplitudes were given log-normal priors scaled from the typical change of the series."
    ),
    "ml": "The free hyperparameters maximised the marginal likelihood, from several starts.",
    "averaged": (
        "The free hyperparameters were given weak log-normal priors scaled from the data."
    ),
}


def sentences(scene: Scene, fit: Fit, *, compared: bool = False) -> Iterator[str]:
    """The sentences of the methods paragraph, which mentions only what was done for this fit."""
    model, likelihood, inputs = fit.model, fit.model.likelihood, scene.measurements.inputs
    y = _curve(scene, model)
    rows = wording.count(len(fit.data), "observation")
    models = [each.model for each in model.components]
    names = in_words([column.name for column in inputs])
    relation = f"{y} as a function of {names}" if model.others else _relation(scene, model)
    yield (
        f"We modelled {relation} by Gaussian process regression (Rasmussen and Williams, 2006), "
        f"on {rows}."
    )
    if model.others:
        yield f"The fit is a mixture of {len(models)} models{_weights_by_scale(scene, model)}."
    yield _structure(scene, fit) if time_input(model) is not None else _covariance(models)
    yield f"We assumed {' or '.join(dict.fromkeys(_MEANS[each.mean] for each in models))}."
    if copies := len(scene.measurements.data()) - len(fit.data):
        yield f"Exact copies of a row were counted once, which left out {copies:,}."
    if any(fit.data.x[:, j].min() == 0 for j in model.log_inputs):
        yield "Near the lowest positive value, a logarithm was continued to 0 by its tangent."
    if scene.measurements.levels:
        yield "Any two levels of a categorical input were equally far apart."
    yield from _observations(fit)
    if likelihood.robust:
        yield (
            f"Judged by their leave-one-out residuals, {len(fit.outliers):,} of the observations "
            "were discounted as outliers."
        )
    if model.tails:
        yield "New measurements were given heavier tails, by a mixture of two noise variances."
    if subject := scene.measurements.subject:
        yield (
            f"Rows with the same {subject.name} shared the subject terms, as random effects. The "
            "curve is that of the average subject, and a new measurement is of a new subject."
        )
    if any(f.family.name == Batch.name for f in model.kernel.factors):
        yield "The batch term counted as error of measurement, and not as part of the curve."
    if model.direction:
        yield (
            f"The curve was constrained to be {model.direction}, by isotonic regression of the "
            "posterior's quantiles and sample curves."
        )
    recognised = (likelihood.counted or likelihood.is_limited) and not scene.measurements.is_chance
    if recognised and "outcome" in model.automatic:
        yield "The kind of outcome was recognised from the observed values."
    if model.automatic:
        yield from _search(fit) if time_input(model) is None else _series_search(model)
    held = all(value.held for value in model.hyperparameters)
    yield "The hyperparameters were set by hand." if held else _TRAININGS[model.training]
    if fit.size > len(model.components):
        yield "Predictions were averaged over an approximation to the hyperparameters' posterior."
    if fit.widening > 1:
        yield (
            f"The posterior's spread was multiplied by {figure(fit.widening)}, so that it agrees "
            "with the leave-one-out errors."
        )
    if fit.data.bins is not None:
        yield (
            f"The rows were grouped into {len(fit.data.sites):,} bins of neighbours, and those of "
            "a bin were treated as replicates at their mean x."
        )
    elif not fit.exact:
        yield f"The posterior was approximated, with the {fit.solver} solver."
    if likelihood.link or likelihood.is_limited:
        yield f"The curve is an estimate of the median of {y}."
    yield f"Bands are pointwise {wording.percent(scene.display.level)} credible intervals."
    if compared:
        yield "Bands for the differences between groups are simultaneous, over x and the groups."
    yield f"The calculations were made with gpdesk {__version__}."


def _observations(fit: Fit) -> Iterator[str]:
    """How the observations follow from the function."""
    likelihood, data = fit.model.likelihood, fit.data
    extra = "A Gaussian effect for each row allowed for overdispersion."
    if fit.is_yes_no:
        yield "The observations were Bernoulli, with a probit link."
    elif likelihood.outcome == "binary":
        yield f"The successes among each row's trials were binomial, with a probit link. {extra}"
    elif likelihood.outcome == "counts":
        yield f"The counts were Poisson, with a log link. {extra}"
    else:
        stated = ", and was added to each observation's stated error" * (data.error is not None)
        yield f"The noise was Gaussian{stated}."
    varying = [each.model.likelihood.heteroscedastic for each in fit.model.components]
    if any(varying):
        some = " in some of the models" * (not all(varying))
        yield f"Its size varied smoothly with the inputs{some}."
    for side, word, limit in (-1, "below", likelihood.low), (1, "above", likelihood.high):
        if limit is not None:
            yield f"Values {word} {limit:g} were taken to be seen at {limit:g} (a Tobit model)."
        if data.censored is not None and (count := int((data.censored == side).sum())):
            yield (
                f"For {wording.count(count, 'observation')} known only to lie {word} a limit, the "
                "likelihood was the probability of doing so."
            )
    if not fit.modelled.is_gaussian:
        yield (
            "The posterior and the marginal likelihood were approximated by expectation "
            "propagation (Rasmussen and Williams, 2006, section 3.6)."
        )


def _weights_by_scale(scene: Scene, model: Model) -> str:
    """A clause that says on which scales a mixture's models work, if any is not the plain one."""
    if not any(c.model.log_inputs or c.model.likelihood.transform for c in model.components):
        return ""
    weights = defaultdict[str, float](float)
    for each in model.components:
        weights[_relation(scene, each.model)] += each.weight
    if len(weights) == 1:
        return f" of {_relation(scene, model)}"
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)
    return f", which puts {in_words([f'{in_percent(weights[r])} on {r}' for r in ranked])}"


def _covariance(models: Sequence[Model]) -> str:
    """Names the kernels in words. Their formulas and values are left to the table."""
    if models[1:]:
        titles = dict.fromkeys(f.family.title for model in models for f in model.kernel.factors)
        return f"Their covariance functions used these kernels: {in_words(list(titles))}."
    terms = (" × ".join(f.family.title for f in term.factors) for term in models[0].kernel.terms)
    return f"The covariance function was {' + '.join(terms)}."


def _structure(scene: Scene, fit: Fit) -> str:
    inputs = [Quantity.of(column) for column in scene.measurements.inputs]
    titles = [title(group, inputs) for group in term_groups(fit, time_input(fit.model) or 0)]
    return (
        "This is a structural time series model (Harvey, 1989), whose terms make up these parts: "
        f"{in_words(titles)}."
    )


def _series_search(model: Model) -> Iterator[str]:
    yield (
        "The trend and short-lived terms were fixed in advance, with lengths set by the span of "
        "the series and its cycles. Cycles, steps and any changes to the noise model were kept if "
        "they raised the marginal likelihood by enough to pay for their complexity."
    )
    if model.others:
        yield (
            "The scales were weighted by their tempered marginal likelihoods. The bands allow for "
            "the choice of scale, but not for the choice of terms."
        )
    else:
        yield "One model was kept, and the bands do not allow for that choice."


def _search(fit: Fit) -> Iterator[str]:
    model = fit.model
    if ties_lengths(model, fit.data) and not model.thorough:
        yield "This is the default model for such data, and its lengths shared a common prior."
        return
    if choices := [_CHOICES[choice] for choice in model.choices if choice != "outcome"]:
        yield (
            f"A search chose {in_words(choices)}, by the marginal likelihood with a penalty for "
            "complexity."
        )
    if model.others:
        yield (
            "The best models were weighted by stacking (Yao et al., 2018) on rows that were left "
            "out. The bands allow for the choice among them, but not for the search."
        )
    else:
        yield "One model was kept, and the bands do not allow for that choice."


def _curve(scene: Scene, model: Model) -> str:
    """What the curve shows: y itself, a chance or a rate."""
    measurements = scene.measurements
    y = measurements.table.columns[measurements.roles.y].name
    if trials := measurements.trials:
        return f"the chance of success ({y} out of {trials.name})"
    if model.likelihood.outcome == "binary":
        return f"the chance that {y} is {(measurements.labels or '01')[1]}"
    return f"the rate of {y}" if model.likelihood.counted else y


def _relation(scene: Scene, model: Model) -> str:
    """Describes what is modelled, such as "log(yield) as a function of log10(dose)"."""
    inputs, y = scene.measurements.inputs, _curve(scene, model)
    names = [f"log10({c.name})" if j in model.log_inputs else c.name for j, c in enumerate(inputs)]
    modelled = f"{model.likelihood.transform}({y})" if model.likelihood.transform else y
    return f"{modelled} as a function of {in_words(names)}"


def mixture(scene: Scene, fit: Fit) -> Iterable[tuple[str, str]]:
    """Each model with its values, the heaviest first."""
    for each in sorted(fit.model.components, key=lambda each: -each.weight):
        model, likelihood = each.model, each.model.likelihood
        noise = f"{'varying ' * likelihood.heteroscedastic}noise of {figure(model.noise.number)}"
        noise += ", with outliers discounted" * likelihood.robust
        kernel = formula.write(model.held().kernel, 4)
        parts = _relation(scene, model), _MEANS[model.mean], kernel, noise
        yield in_percent(each.weight), "; ".join(parts)


def data(scene: Scene, fit: Fit) -> Iterable[tuple[str, str]]:
    measurements, roles = scene.measurements, scene.measurements.roles
    yield "Source", scene.source.name if scene.source else "entered in gpdesk"
    yield "Rows", f"{len(fit.data):,} fitted, of {len(scene.table):,}"
    inputs = inputs_for(measurements, fit.model.log_inputs, False)
    for each, x in zip(inputs, fit.data.x.T, strict=True):
        levels, ends = each.column.levels, f"{each.text(x.min())} to {each.text(x.max())}"
        yield each.column.label, f"{len(levels)} categories" if each.category else ends
    y = fit.data.y
    if fit.is_yes_no:
        no, yes = measurements.labels or "01"
        label, count = scene.table.columns[roles.y].label, int(y.sum())
        yield label, f"{yes} in {wording.count(count, 'row')}, and {no} in {len(y) - count:,}"
    else:
        yield measurements.y.label, f"{figure(y.min(), 4)} to {figure(y.max(), 4)}"
    if measurements.subject and (subjects := fit.data.subjects) is not None:
        yield "Subjects", f"{measurements.subject.label}: {len(set(subjects.tolist())):,} labels"
    if roles.error is not None:
        label = scene.table.columns[roles.error].label
        yield "Error bars", f"{label}: {ERROR_KINDS[roles.error_kind]}"


def values(scene: Scene, fit: Fit) -> Iterable[tuple[str, str]]:
    inputs = scene.measurements.inputs
    names = fit.model.names
    if fit.model.likelihood.counted:  # A single yes or no has no scatter to speak of.
        names[-1:] = [] if fit.is_yes_no else ["extra scatter"]
    for name, value in zip(names, fit.model.hyperparameters, strict=False):
        column = inputs[value.input or 0]
        along = f" along {column.name}" if value.input is not None and len(inputs) > 1 else ""
        log = value.input in fit.model.log_inputs
        text = wording.value_text(value.number, value.parameter, column, log=log)
        text += " decades" * (log and value.parameter.role in ("length", "period"))
        yield wording.value_name(name) + along, text + " (set)" * value.held
    if fit.model.tails:
        usual, rare = map(figure, fit.model.tails)
        yield "Noise variance of a new measurement", f"× {usual} three times in four, else × {rare}"
    yield "Log marginal likelihood", wording.to_match(fit.log_marginal_likelihood, 0.1)
