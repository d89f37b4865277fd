"""Computes a frame, which holds the curves to draw, from a scene and a view."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from gpdesk.analysis.blends import Blend
from gpdesk.analysis.planning.objectives import Within, chance_of_limits
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.model import Model
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample
from gpdesk.scene.answers.objectives import objectives_of
from gpdesk.scene.axes import fitted_view, shown_logs, starts_from_zero
from gpdesk.scene.frames.cloud import Cloud, cloud
from gpdesk.scene.frames.curve import Curve, Role, curve_of, group_curves
from gpdesk.scene.frames.drivers import course_of
from gpdesk.scene.frames.groups import Grouping, grouping_of, stacked, uncrowded
from gpdesk.scene.frames.horizon import shown_horizon, steps_in_view
from gpdesk.scene.frames.lines import Line, lines, truth_held
from gpdesk.scene.frames.maps import Maps, maps
from gpdesk.scene.frames.profiler import Slice, slices
from gpdesk.scene.inputs import setting_of
from gpdesk.scene.scene import Recipe, Scene
from gpdesk.scene.view import View
from gpdesk.table.table import Column

_DRAFT_ROWS = 3000
_PLAIN_NAMES = {
    "trained": "fitted {}",
    "manual": "{} from the manual values",
    "prior": "{} before any data",
}


@dataclass(frozen=True, eq=False)
class Frame:
    """Everything that is computed to draw one scene in one view."""

    recipe: Recipe
    level: float
    curves: tuple[Curve, ...]  # the main one comes last, to be drawn on top
    fit: Fit | None  # the main curve's fit; None if it failed or is a draft on a subsample
    problem: str = ""  # a sentence, if a curve could not be computed
    # With several inputs, one of these two takes the place of the curves.
    slices: tuple[Slice, ...] = ()
    maps: Maps | None = None
    at_setting: Prediction | None = None
    chance_of_limits: float | None = None  # that every response is within its limits there
    blends: tuple[Blend, ...] = ()
    lines: tuple[Line, ...] = ()
    truth_held: float | None = None  # the fraction of the true function that lies in the band
    failed: bool = False  # whether `problem` concerns the main curve
    grouping: Grouping | None = None  # If it is set, each fit has a curve for each group.
    others: tuple["OtherFrame", ...] = ()  # the responses that are drawn above and below this one

    @property
    def whole(self) -> bool:
        """Whether the frame is final, rather than a draft on a subsample of the rows."""
        return bool(self.fit or self.failed)

    @property
    def main(self) -> Curve | None:
        return next(iter(self.mains), None)

    @property
    def mains(self) -> list[Curve]:
        """The main curve, or one for each group."""
        return [curve for curve in self.curves if curve.role == "main"]

    @property
    def row(self) -> int:
        """Its place among the `others`, from the top."""
        return sum(other.index == i for i, other in enumerate(self.others))

    def band_within(self, view: View) -> tuple[float, ...]:
        """The lowest and highest y of the main curve and its band, over the view's range of x."""
        ends = []
        for curve in self.mains:
            over = (curve.x >= view.ends[0]) & (curve.x <= view.ends[1])
            if over.any() and (band := curve.observed or curve.function):
                ends += [band.low[over].min(), band.high[over].max()]
        return (min(ends), max(ends)) if ends else ()


@dataclass(frozen=True, eq=False)
class OtherFrame:
    """What is drawn of a response that is not the shown one."""

    index: int  # among the scene's responses
    frame: Frame
    view: View  # It has the shown response's x axis. Slices have their own views and points.
    cloud: Cloud | None = None


@dataclass(frozen=True)
class OtherFit:
    """What to draw for a response, should it not be the shown one."""

    recipe: Recipe
    fit: Fit | None = None  # the recipe's fit, if it is known
    draft: bool = False
    failed: bool = False  # If training has failed, only the points are drawn.


class _Wanted(NamedTuple):
    """A curve that is still to be fitted."""

    role: Role
    recipe: Recipe
    label: str


def curve_noun(model: Model) -> str:
    return {"binary": "chance", "counts": "rate"}.get(model.likelihood.outcome, "curve")


def plain_name(recipe: Recipe) -> str:
    return _PLAIN_NAMES[recipe.mode].format(curve_noun(recipe.model)).capitalize()


def band_names(subject: Column | None, model: Model) -> tuple[str, str]:
    """What the band for the function and the band for an observation are for."""
    if subject is None:
        return f"the true {curve_noun(model)}", "a new measurement"
    # On any other scale than y's own, the curve is the median subject's.
    middle = "a typical" if model.likelihood.link else "the average"
    return f"{middle} {subject.name}", f"a new {subject.name}"


def fit_of(recipe: Recipe) -> Fit:
    data = recipe.measurements.data()
    return (Fit.prior if recipe.mode == "prior" else Fit.of)(recipe.model, data)


class Renderer:
    """Computes frames, reusing the last frame's fits. Only one thread at a time may use it."""

    def __init__(self) -> None:
        self._fits: dict[Recipe, Fit] = {}
        self.others: Sequence[OtherFit] = ()  # one for each response, or none to draw it alone
        self.hurried = False  # If it is set, as during a drag, maps are coarser.
        self.map_size: tuple[int, int] | None = None  # of the panel that a survey's map is to fill

    def adopt(self, recipe: Recipe, fit: Fit) -> None:
        self._fits[recipe] = fit

    def render(self, scene: Scene, recipe: Recipe, view: View, *, draft: bool = False) -> Frame:
        """Compute a frame whose main curve is `recipe`, which may be only partly trained.

        With `draft`, a long table is fitted on a subsample for speed, and the legend says so.
        """
        wanted = [_Wanted("pin", pin.recipe, pin.label) for pin in scene.own_pins]
        if scene.mode == "trained" and scene.display.overlay_manual and not scene.model.automatic:
            wanted.append(_Wanted("manual", scene.manual, "Manual"))
        wanted.append(_Wanted("main", recipe, _name(scene, recipe)))
        self._fits |= {other.recipe: other.fit for other in self.others if other.fit}
        kept = [each.recipe for own in (wanted, scene.pins, self.others) for each in own]
        self._fits = {each: self._fits[each] for each in kept if each in self._fits}
        if scene.in_panels:  # Slices and maps take the scales of their axes from the scene's model.
            model = replace(scene.model, log_inputs=shown_logs(scene, recipe.model))
            shown = scene.with_response(model=model)
        else:
            shown, view = scene, replace(view, from_zero=starts_from_zero(scene))
        frame, fits = self._fitted(scene, recipe, wanted, draft)
        if scene.in_panels:
            frame = _across_inputs(frame, shown, fits, self.hurried, self.map_size)
        else:
            frame = _along(frame, scene, fits, view)
        rows = range(len(self.others)) if stacked(scene) else ()
        others = (self._other(shown, i, view) for i in rows if i != scene.shown)
        frame = replace(frame, others=tuple(others), blends=scene.blends)
        return replace(frame, chance_of_limits=_chance_of_limits(frame, shown))

    def tidy_view(self, scene: Scene, recipe: Recipe) -> View:
        """The view that Zoom to fit gives: all the data and the band, on the scene's own axes."""
        horizon = shown_horizon(scene)
        view = fitted_view(scene, recipe.model, horizon=horizon)
        if scene.in_panels:
            return view
        band = self.render(scene, recipe, view).band_within(view)
        return fitted_view(scene, recipe.model, band, horizon)

    def _other(self, shown: Scene, index: int, view: View) -> OtherFrame:
        """Its y axis holds its points, and its band over the view."""
        scene, other = shown.showing(index), self.others[index]
        pins = (p for p in scene.pins if p not in shown.own_pins and p in scene.own_pins)
        wanted = [
            _Wanted("pin", p.recipe, p.label) for p in pins if comparable(p.recipe, other.recipe)
        ]
        if not other.failed:
            wanted.append(_Wanted("main", other.recipe, _name(scene, other.recipe)))
        frame, fits = self._fitted(scene, other.recipe, wanted, other.draft)
        frame = replace(frame, failed=frame.failed or other.failed)
        if scene.in_panels:
            return OtherFrame(index, replace(frame, slices=slices(scene, fits, shown)), view)
        frame = _along(frame, replace(scene, truth=None), fits, view)
        up = fitted_view(scene.alone, other.recipe.model, frame.band_within(view))
        view = replace(view, bottom=up.bottom, top=up.top, log_y=up.log_y, reversed_y=up.reversed_y)
        return OtherFrame(index, frame, view, cloud(scene, view))

    def _fitted(
        self, scene: Scene, recipe: Recipe, wanted: list[_Wanted], draft: bool
    ) -> tuple[Frame, list[tuple[str, Role, Fit]]]:
        """A frame that has no curves yet, and the labelled fits that could be computed."""
        fits, problem, failed = [], "", False
        for role, each, label in wanted:
            if not comparable(each, recipe):
                problem = f"“{label}” was fitted to other inputs or units, so it is not drawn."
                continue
            try:
                fit = self._fit(each, draft and role == "main")
                if role != "main":
                    remark = _other_columns(each, recipe)
                elif each in self._fits:
                    remark = _remark(scene, each, fit)
                else:
                    remark = f" (draft on {len(fit.data):,} rows)"
                if not scene.awaits_results(each):
                    fits.append((label + remark, role, fit))
            except InputError as error:
                failed = role == "main"
                problem = str(error) if failed else f"{label}: {error}"
        main = self._fits.get(recipe)
        return Frame(recipe, scene.display.level, (), main, problem, failed=failed), fits

    def _fit(self, recipe: Recipe, draft: bool) -> Fit:
        data = recipe.measurements.data()
        draft = draft and recipe.mode != "prior"
        if draft and recipe not in self._fits and len(data) > 2 * _DRAFT_ROWS:
            return Fit.of(recipe.model, data.take(subsample(len(data), _DRAFT_ROWS)))
        fit = self._fits[recipe] = self._fits.get(recipe) or fit_of(recipe)
        return fit


def _name(scene: Scene, recipe: Recipe) -> str:
    """What the legend calls the main curve."""
    if scene.in_plain_words:
        return plain_name(recipe)
    name = recipe.mode.capitalize()
    if scene.model.automatic:
        return "Automatic" if recipe.mode == "trained" else f"{name}, leading model"
    return name


def _remark(scene: Scene, recipe: Recipe, fit: Fit) -> str:
    """How the main curve came about. Plain words leave that to the report's methods."""
    if scene.in_plain_words:
        return ""
    models = [component.model for component in fit.model.components]
    remarks = ["median"] if any(model.likelihood.transform for model in models) else []
    remarks += [curve_noun(fit.model)] if fit.model.likelihood.counted else []
    if recipe.mode == "trained":
        widened = round(fit.widening, 1) > 1 and f"band widened {fit.widening:.1f}×"
        mixed = len(models) > 1 and f"blend of {len(models)} models"
        remarks.append(widened or mixed or ("averaged" if fit.size > 1 else "best values"))
    return f" ({', '.join(remarks)})" if remarks else ""


def _along(frame: Frame, scene: Scene, fits: list[tuple[str, Role, Fit]], view: View) -> Frame:
    course, steps = course_of(scene), steps_in_view(scene, view)
    if grouping := grouping_of(scene):
        display = uncrowded(scene)
        curves = [curve for each in fits for curve in group_curves(*each, display, view, grouping)]
    else:
        curves = [curve_of(*each, scene.display, view, course, steps) for each in fits]
    for i, curve in enumerate(curves):
        if curve.extent and curve.extent[0] == 0 and (view.from_zero or view.floor):
            # Nothing is drawn below 0, so nothing there is marked as an extrapolation.
            curves[i] = replace(curve, extent=(-math.inf, curve.extent[1]))
    frame = replace(frame, curves=tuple(curves), grouping=grouping)
    if scene.several:  # Polynomials and the true function are functions of a single input.
        return frame
    return replace(frame, lines=lines(scene, view), truth_held=truth_held(scene, frame.main, view))


def _across_inputs(
    frame: Frame,
    scene: Scene,
    fits: list[tuple[str, Role, Fit]],
    hurried: bool,
    size: tuple[int, int] | None,
) -> Frame:
    """Add the maps or the profiler's slices. Maps show the main fit only, without pins."""
    if fits and fits[-1][1] == "main":
        label, _, main = fits[-1]
        frame = replace(frame, at_setting=main.predict(setting_of(scene)[None]))
        if scene.mapped:
            found = maps(scene, _without_median(label), main, coarse=hurried, size=size)
            return replace(frame, maps=found)
    return replace(frame, slices=slices(scene, fits, scene))


def _chance_of_limits(frame: Frame, scene: Scene) -> float | None:
    """At the setting. None unless each response that has limits is drawn, and has results."""
    drawn = {scene.shown: frame.fit} | {other.index: other.frame.fit for other in frame.others}
    limited = [i for i, own in enumerate(scene.responses) if own.ends]
    if not (limited and frame.fit and frame.at_setting and all(map(drawn.get, limited))):
        return None
    fits = [drawn.get(i) or frame.fit for i in range(len(scene.responses))]
    with suppress(InputError):  # The Plan tab says what is wrong with the limits.
        objectives = objectives_of(scene, fits)
        if all(each.has_results for each in objectives if isinstance(each.goal, Within)):
            return float(chance_of_limits(objectives, setting_of(scene)[None])[0])
    return None


def _without_median(label: str) -> str:
    """Drop "median" from a label, because a map's title already says it."""
    return label.replace("median, ", "").removesuffix(" (median)")


def _other_columns(pinned: Recipe, shown: Recipe) -> str:
    own, roles = pinned.measurements, shown.measurements.roles
    same = (own.roles.x, own.roles.y) == (roles.x, roles.y)
    return "" if same else f" ({own.y.name} against {', '.join(c.name for c in own.inputs)})"


def comparable(one: Recipe, other: Recipe) -> bool:
    return _axes(one) == _axes(other)


def _axes(recipe: Recipe) -> object:
    """What two fits must share to be drawn together: scalings, and the inputs if several."""
    measurements = recipe.measurements
    plain = len(measurements.inputs) == 1 and not measurements.levels
    scalings = [column.scaling for column in (*measurements.inputs, measurements.y)]
    return scalings, plain or (measurements.roles.x, tuple(map(bool, measurements.levels)))
