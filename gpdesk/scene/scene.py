"""The scene: everything that the user has chosen. Each edit makes a new one."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from gpdesk.analysis.blends import Blend
from gpdesk.gp.model import Model
from gpdesk.gp.options import ModelOptions
from gpdesk.scene.blends import blends_for
from gpdesk.scene.figure_style import UNSTYLED, AxisStyle, FigureStyle
from gpdesk.scene.plan import Goal, Limits, Plan
from gpdesk.scene.requests import Calibration, Contrast, Span, Where
from gpdesk.scene.scales import origin_of, suited
from gpdesk.scene.survey import Survey
from gpdesk.scene.truth import Truth
from gpdesk.scene.view import View, group_input
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import MAX_RESPONSES, Measurements, Roles
from gpdesk.table.source import Source
from gpdesk.table.table import Column, Table, Use

Mode = Literal["prior", "manual", "trained"]
MAX_PINS = 4  # each has its own colour
MAX_SAMPLES = 20
_GOAL_FIELDS = "goal", "target", "limit", "low", "high", "priority"
_READABLE_ROWS, _READABLE_COLUMNS = 4, 8  # of panels, in a window of 1366 by 768 pixels
# One yes or no says little, so with the usual values a click would hardly move the chance.
_YES_NO_KERNEL = "rbf(length=~2, amplitude=~2)"


@dataclass(frozen=True)
class Display:
    """What is drawn, and how. None of it changes the fit."""

    level: float = 0.95
    function_band: bool = True
    observed_band: bool = False
    samples: int = 3
    seed: int = 0
    overlay_manual: bool = False
    origin: float = 0.0  # the x that stays fixed when a new length stretches the sample curves
    log_x: bool | None = False  # None means that each input's axis has the model's scale
    log_y: bool | None = False  # None means logarithmic if the model takes logs of both x and y
    animate: bool = False
    mean: bool = True
    places: tuple[float, ...] = ()  # the two x of the Covariance tab
    grid: tuple[float, ...] = ()  # (first, last, count): if given, curves are drawn only at these x
    polynomials: tuple[int, ...] = ()  # the degrees of least-squares fits to draw for comparison
    # With several inputs:
    # None means against time for a series, a map for coordinates or two numeric inputs, and groups
    # on one plot unless they are many.
    layout: Literal["profiler", "map", "together", "apart"] | None = None
    setting: tuple[float, ...] = ()  # where inputs are held; empty means at their usual values
    pair: tuple[int, ...] = ()  # the inputs of the map; empty means the coordinates, or the first
    second_map: Literal["sd", "sample", "chance", "quantile"] = "sd"
    zooms: tuple[AxisStyle, ...] = ()  # the ranges to which slices and maps are zoomed
    hidden_groups: tuple[str, ...] = ()  # the labels of the groups that are not drawn
    all_results: bool | None = None  # None means that all responses are drawn if they are few

    def __post_init__(self) -> None:
        first, last, count = self.grid[:3] or (0, 1, 2)
        grid = -1e80 < first < last < 1e80 and 2 <= count <= 5000
        degrees = len(self.polynomials) <= MAX_PINS and set(self.polynomials) <= set(range(10))
        counts = 0 <= self.samples <= MAX_SAMPLES and self.seed >= 0
        if not (0 < self.level < 1 and counts and grid and degrees):
            raise ValueError("The display is out of range.")


@dataclass(frozen=True)
class Recipe:
    """Everything that determines one fitted curve, and so the key under which fits are cached."""

    measurements: Measurements
    model: Model
    mode: Mode

    @property
    def answers(self) -> tuple[str, ...]:
        return answers_of(self.measurements, self.model)


def answers_of(measurements: Measurements, leader: Model) -> tuple[str, ...]:
    """The names of no and of yes, if each row is a single one of them."""
    if leader.likelihood.outcome != "binary" or measurements.trials:
        return ()
    return measurements.labels or tuple(f"{measurements.y.name} = {y}" for y in (0, 1))


def cells_read(measurements: Measurements) -> Hashable:
    """What a fit reads of a table. Names, and columns without a role, are no part of it."""
    table, roles = measurements.table, measurements.roles
    columns = (table.columns[i] for i in roles.columns)
    cells = tuple((c.cells, c.kind, len(c.levels), c.scaling) for c in columns)
    optional = roles.error is not None and roles.error_kind, tuple(roles.optional)
    return cells, table.uses, len(roles.x), optional, measurements.labels, measurements.coordinates


@dataclass(frozen=True)
class Pin:
    """An earlier fit that stays on the plot for comparison."""

    label: str
    recipe: Recipe


@dataclass(frozen=True)
class Response:
    """One y column with its own error bars, row states, model and goal.

    A scene's responses share their columns, inputs and subject. `with_table` and
    `with_measurements` in `scene.edits.tables` keep them so.
    """

    measurements: Measurements  # its roles name the y column, and its table has the row states
    # This model has the manual hyperparameters; held ones are shown as locked. An Automatic model
    # is stored as its plain starting model, since the chosen mixture is a result of training.
    model: Model
    goal: Goal = Plan.goal
    target: float = Plan.target
    limit: float | None = Plan.limit
    low: float | None = Plan.low
    high: float | None = Plan.high
    priority: float = Plan.priority

    @property
    def ends(self) -> tuple[float, ...]:
        """The limits that it is to keep within, if that is its goal."""
        return tuple(e for e in (self.low, self.high) if e is not None and self.goal == "within")

    @property
    def has_goal(self) -> bool:
        """Limits count as a goal once one of their ends is given."""
        unlimited = self.goal == "within" and self.low is None and self.high is None
        return self.goal != "none" and not unlimited

    @property
    def is_optimised(self) -> bool:
        return self.goal in ("max", "min", "target")


@dataclass(frozen=True)
class Scene:
    responses: tuple[Response, ...]
    mode: Mode = "manual"
    display: Display = Display()
    pins: tuple[Pin, ...] = ()
    source: Source | None = None
    editable: bool = True  # whether the mouse may change the points
    run_count: int = Plan.count  # how many runs to suggest
    limits: tuple[Limits, ...] = ()  # on the inputs of suggested runs
    truth: Truth | None = None
    lesson: "Lesson | None" = None
    figure: FigureStyle = UNSTYLED
    where: Where | None = None  # the predictions that were asked for, if any
    span: Span | None = None  # the range over which an area and a peak were asked for, if any
    report_title: str = ""
    notes: str = ""
    contrast: Contrast | None = None  # the differences that were asked for, if any
    calibration: Calibration | None = None  # the x that were asked for, if any
    shown: int = 0  # the index of the response that is being worked on
    rules: tuple[str, ...] = ()  # linear constraints on the inputs, as the user typed them
    keep_mixtures: bool = True  # whether inputs that have always had one sum must keep it
    list_used_up: bool = False  # whether the last candidate has been planned, run or deleted
    survey: Survey = Survey()  # noqa: RUF009 - a frozen value

    def __post_init__(self) -> None:
        if not 0 <= self.shown < len(self.responses) <= MAX_RESPONSES or len(self.pins) > MAX_PINS:
            raise ValueError(f"A scene has 1 to {MAX_RESPONSES} responses, and few pins.")

    @classmethod
    def blank(cls, inputs: int = 1, *, yes_no: bool = False) -> "Scene":
        names = ["x"] if inputs == 1 else [f"x{j + 1}" for j in range(inputs)]
        *x, y = (Column(name, Cells.of([])) for name in (*names, "y"))
        model = ModelOptions("rbf", mean="zero").model().with_noise(0.1)
        if yes_no:
            y = replace(y, name="answer", kind="category", levels=("no", "yes"))
            model = ModelOptions(_YES_NO_KERNEL, mean="zero", outcome="binary").model()
            model = replace(model, likelihood=model.likelihood.suited(several_trials=False))
        measurements = Measurements(Table.of(*x, y), Roles(tuple(range(inputs)), inputs))
        return cls((Response(measurements, model.bound(inputs)),))

    @classmethod
    def imported(cls, measurements: Measurements, source: Source) -> "Scene":
        goal: Goal = "learn" if measurements.coordinates else Plan.goal
        response = Response(measurements, suited(ModelOptions().model(), measurements), goal)
        origin = origin_of(measurements)
        smooth = measurements.trials is None  # The band for a share of few trials is a staircase.
        display = Display(observed_band=smooth, samples=0, origin=origin, log_x=None, log_y=None)
        return cls((response,), "trained", display, source=source, editable=False)

    @property
    def response(self) -> Response:
        """The response being shown, which `measurements`, `model` and `plan` refer to."""
        return self.responses[self.shown]

    def with_response(self, **changes: Any) -> "Scene":
        responses = list(self.responses)
        responses[self.shown] = replace(self.response, **changes)
        return replace(self, responses=tuple(responses))

    def showing(self, index: int) -> "Scene":
        if index == self.shown:
            return self
        names = (self.table.columns[self.results[i]].name for i in (self.shown, index))
        return replace(self, shown=index, survey=self.survey.switched(*names))

    @property
    def each(self) -> tuple["Scene", ...]:
        """A scene for each response, in which that one is shown."""
        return tuple(map(self.showing, range(len(self.responses))))

    @property
    def alone(self) -> "Scene":
        """The scene without its other responses."""
        return replace(self, responses=(self.response,), shown=0, pins=self.own_pins)

    @property
    def own_pins(self) -> tuple[Pin, ...]:
        """The pins that are drawn with the shown response: all but those of another response."""
        others = set(self.results) - {self.measurements.roles.y}
        return tuple(pin for pin in self.pins if pin.recipe.measurements.roles.y not in others)

    @property
    def has_candidates(self) -> bool:
        states = (own.measurements.table.uses.array for own in self.responses)
        return any(Use.CANDIDATE.value in uses for uses in states)

    def for_each(self, edit: Callable[["Scene"], "Scene"]) -> "Scene":
        """Make an edit of one response to all of them. Whatever else it changes is dropped."""
        return replace(self, responses=tuple(edit(each).response for each in self.each))

    @property
    def results(self) -> tuple[int, ...]:
        """Each response's y column."""
        return tuple(own.measurements.roles.y for own in self.responses)

    @property
    def columns_in_use(self) -> set[int]:
        return {i for own in self.responses for i in own.measurements.roles.columns}

    @property
    def measurements(self) -> Measurements:
        return self.response.measurements

    @property
    def model(self) -> Model:
        return self.response.model

    @property
    def plan(self) -> Plan:
        own = self.response
        goal = {field: getattr(own, field) for field in _GOAL_FIELDS}
        return Plan(count=self.run_count, limits=self.limits, **goal)

    def with_plan(self, plan: Plan) -> "Scene":
        scene = replace(self, run_count=plan.count, limits=plan.limits)
        return scene.with_response(**{field: getattr(plan, field) for field in _GOAL_FIELDS})

    @property
    def table(self) -> Table:
        return self.measurements.table

    @property
    def empty(self) -> bool:
        return not (len(self.table) or self.truth or self.lesson)

    @property
    def of_opened_data(self) -> bool:
        """Whether it shows the user's own table, and neither clicked points nor a lesson."""
        return self.source is not None and self.lesson is None

    @property
    def is_experiment(self) -> bool:
        """Whether it began as a design, so that its rows belong to no file."""
        return bool(self.source and self.source.labels and not (self.source.rows or self.lesson))

    def awaits_results(self, recipe: Recipe) -> bool:
        """Whether there are no results yet, so that the prior would look like a prediction."""
        trained = self.of_opened_data and recipe.mode == "trained"
        return trained and not recipe.measurements.used_as(Use.FITTED).any()

    @property
    def in_plain_words(self) -> bool:
        """Whether labels avoid the terms of GPs, which a user who sets no model has not met."""
        return self.of_opened_data and bool(self.model.automatic)

    @property
    def is_series(self) -> bool:
        """Whether opened data run along time, or along numbers that are evenly spaced."""
        return self.of_opened_data and not self.is_experiment and bool(self.measurements.timeline)

    @property
    def several(self) -> bool:
        """Whether y is more than a function of one number, however it is shown."""
        return len(self.measurements.roles.x) > 1 or bool(self.measurements.levels)

    @property
    def grouped(self) -> bool:
        """Whether there is one input of numbers or dates, and one category."""
        return group_input(self.measurements) is not None

    @property
    def driven(self) -> bool:
        """Whether it is a series with drivers, which can be plotted against time."""
        return len(self.measurements.roles.x) > 1 and self.is_series

    @property
    def against_time(self) -> bool:
        """Whether it is shown as one curve along which the drivers take their rows' values."""
        return self.driven and not (self.by_group or self.display.layout in ("profiler", "map"))

    @property
    def by_group(self) -> bool:
        """Whether the plot has a curve for each group, be they together or apart."""
        layouts = ("together", "apart") if self.driven else ("together", "apart", None)
        return self.grouped and self.display.layout in layouts

    @property
    def in_panels(self) -> bool:
        """Whether the profiler or the maps take the place of the plot."""
        return self.several and not (self.against_time or self.by_group)

    @property
    def all_results(self) -> bool:
        """Whether every response is to have a panel, or a row of them, if the layout allows it."""
        rows, columns = len(self.responses), len(self.measurements.roles.x)
        readable = rows <= _READABLE_ROWS and (columns <= _READABLE_COLUMNS or self.against_time)
        chosen = self.display.all_results
        return rows > 1 and (readable if chosen is None else chosen)

    @property
    def blends(self) -> tuple[Blend, ...]:
        """The mixtures among the inputs, be they typed as rules or noticed in the runs."""
        return blends_for(self.measurements, self.rules, self.keep_mixtures)

    @property
    def free_inputs(self) -> int:
        """How many inputs can be set at will. A mixture's total fixes one of its components."""
        return len(self.measurements.roles.x) - len(self.blends)

    @property
    def mapped(self) -> bool:
        """Whether it is shown as a map over two inputs, or over three components."""
        count = self.free_inputs
        usual = "profiler" if count != 2 or self.measurements.levels or self.all_results else "map"
        usual = "map" if self.measurements.coordinates else usual
        layout = self.display.layout if self.display.layout in ("profiler", "map") else usual
        return count > 1 and self.in_panels and layout == "map"

    @property
    def has_setting(self) -> bool:
        """Whether any input is held fixed, which is not so when a map shows the only two."""
        return self.in_panels and not (self.mapped and self.free_inputs == 2)

    @cached_property
    def manual(self) -> Recipe:
        return Recipe(self.measurements, self.model.held(), "manual")

    @property
    def question(self) -> tuple[Hashable, Model]:
        """Everything that training depends on, and so the key under which its result is cached."""
        return cells_read(self.measurements), self.model


@dataclass(frozen=True)
class Step:
    """One page of a lesson."""

    title: str
    text: str
    scene: Scene  # with no lesson of its own
    view: View
    tab: str = ""  # the lower tab that is open

    def __post_init__(self) -> None:
        if self.scene.lesson or not self.view.resolvable:
            raise ValueError("A step needs a plain scene and a view.")


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]
    at: int = 0  # the index of the current step

    def __post_init__(self) -> None:
        if not 0 <= self.at < len(self.steps):
            raise ValueError("The lesson has no such step.")

    @property
    def step(self) -> Step:
        return self.steps[self.at]
