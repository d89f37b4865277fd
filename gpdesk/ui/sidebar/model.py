"""The Model panel: what Automatic chose, or the kernel and its sliders, and the rarer choices."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from gpdesk.gp.fit import Fit
from gpdesk.gp.model import Model
from gpdesk.scene import notation
from gpdesk.scene.edits import models
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.scene import Scene
from gpdesk.table.wording import elided
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.fits import FitController
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.sidebar.kernel import KernelPanel
from gpdesk.ui.sidebar.outcome import OutcomePanel
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.folds import Fold
from gpdesk.ui.widgets.formula_field import FormulaField
from gpdesk.ui.widgets.layouts import FLUSH, hbox, panel, vbox
from gpdesk.ui.widgets.looks import (
    action_button,
    configured,
    muted_label,
    paragraph,
    plain_label,
)

# For each field of the model: its label, its tooltip and its options.
SETTINGS: dict[str, tuple[str, str, dict[object, str]]] = {
    "mean": (
        "Mean",
        "What the curve returns to, far from the points.",
        {"zero": "Zero", "constant": "Constant", "linear": "Linear"},
    ),
    "training": (
        "Training",
        "Averaged allows for doubt about the values; maximum likelihood trusts the best ones. "
        "For forecasts, each term is expected to be about as large as in most time series.",
        {"averaged": "Averaged", "ml": "Maximum likelihood", "series": "Averaged, for forecasts"},
    ),
    "heteroscedastic": (
        "Noise",
        "Whether measurements scatter more at some x than at others.",
        {False: "The same everywhere", True: "Varies with x"},
    ),
    "robust": (
        "Outliers",
        "Whether points far from what the others predict may pull the curve.",
        {False: "Count in full", True: "Mostly ignore"},
    ),
    "transform": (
        "y varies by",
        "The scale on which y is fitted. This changes the curve and its bands, and not the axis.",
        {
            None: "Amounts",
            "sqrt": "Growing amounts (fits √y)",
            "log": "Percentages (fits log y)",
            "logit": "Odds (fits logit y, 0 to 1)",
        },
    ),
    "copies_once": (
        "Copies",
        "Whether rows that are exact copies count as separate measurements.",
        {False: "Count each", True: "Count once"},
    ),
}
_EDITS: dict[str, Callable[..., Scene]] = {  # for the fields that belong to the likelihood
    "heteroscedastic": models.with_likelihood,
    "robust": models.with_likelihood,
    "transform": models.with_transform,
}
_DIRECTIONS = {None: "Any shape", "rising": "Only rises", "falling": "Only falls"}
_AUTOMATIC = "Automatic"  # This is also the value of the option that leaves a choice to the data.
_CHOOSING = "Choosing the model that suits these points…"
_EXPLANATIONS = {
    "prior": "What the model believes before it sees any points.",
    "manual": "The curve follows the points, with the values that you set.",
    "trained": "Unlocked values are learned from the points. Setting one locks it.",
}
_LEADER_EXPLANATIONS = {
    "prior": "What the model expects before it sees any points.",
    "manual": "The best single model, with its best values.",
}
_LONGEST_NAME = 40  # characters


class ModelPanel(QWidget):
    def __init__(
        self,
        workspace: Workspace,
        fits: FitController,
        frames: Frames,
        automatic: QAction,
        look_harder: QAction,
        copy: QAction,
    ) -> None:
        super().__init__()
        self._workspace, self._fits = workspace, fits
        tip = "Whether the points choose the model, or you do."
        self.way = Choice(
            "Model",
            tip,
            {True: _AUTOMATIC, False: "Set by hand"},
            lambda wanted: self._trigger(automatic, wanted),
        )
        self.description = paragraph(_CHOOSING)
        self.summary = Fold("Description", vbox(self.description), quiet=True)
        self._explanation = muted_label()
        self.kernel = KernelPanel(workspace)
        values = vbox(self._explanation, self.kernel, spacing=3)
        self.values = Fold("Kernel and values", values, quiet=True)
        self.copy = action_button(copy)
        self.harder = configured(QCheckBox("Look harder"), toolTip=look_harder.toolTip())
        self.harder.clicked.connect(lambda wanted: self._trigger(look_harder, wanted))
        self.formula = FormulaField(
            "Kernel formula",
            "The kernel as a formula. A number is locked, ~number is a starting guess, "
            "and what is left out is learned. Enter applies it.",
        )
        self.formula.finished.connect(self._read_formula)
        self.settings = {field: self._setting(field) for field in SETTINGS}
        form = self._form = QFormLayout(verticalSpacing=2)
        form.addRow(self.formula)
        for field, choice in self.settings.items():
            form.addRow(SETTINGS[field][0], choice)
        self.more = Fold("More options", form, self.copy)
        tip = "If you know that y only rises or only falls with x, the curve and its bands obey."
        self.direction = Choice("Shape of the curve", tip, _DIRECTIONS, self._direct)
        self._shape = panel(hbox(plain_label("Curve"), (self.direction, 1)))
        workings = vbox(self.values, self.more, spacing=3)
        self.by_hand = Fold("Set it by hand", workings)
        self.by_hand.button.setToolTip("The model's workings. Changing a value makes it your own.")
        self._automatic: bool | None = None  # as the panel was last arranged
        heading = hbox(plain_label("Model", bold=True), (self.way, 1), self.harder)
        policy = self.way.sizePolicy()
        # This keeps the sliders from moving when the first point is added.
        policy.setRetainSizeWhenHidden(True)
        self.way.setSizePolicy(policy)
        self._mode_note = muted_label()
        self.outcome = OutcomePanel(workspace, fits)
        parts = heading, self.summary, self._mode_note, self.outcome, self._shape, self.by_hand
        self.setLayout(vbox(*parts, margins=FLUSH, spacing=4))
        self._shown: Model | None = None
        fits.changed.connect(self._show)
        frames.framed.connect(self._show_live)
        runner = AnalysisRunner(self.description, frames, _description)
        runner.answered.connect(self._describe)
        runner.failed.connect(self.description.clear)
        workspace.opened.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self.description.setText(_CHOOSING)
        self.formula.end_typing()
        self.by_hand.turn_to(False)
        self.values.set_open(True)
        self.summary.turn_to(True)
        self._automatic = None

    def _describe(self, text: str | None) -> None:
        """Keep the last description until the next one arrives, so that nothing flickers."""
        if text:
            self.description.setText(text)

    def _trigger(self, action: QAction, wanted: bool) -> None:
        if action.isChecked() != wanted:
            action.trigger()
        self._show()

    def _direct(self, direction: str | None) -> None:
        self._workspace.edit("Change the curve's shape", models.with_model, direction=direction)

    def _setting(self, field: str) -> Choice:
        label, tip, options = SETTINGS[field]

        def choose(option: object) -> None:
            edit = partial(self._workspace.edit, f"Change “{label}”")
            if option == _AUTOMATIC:
                edit(models.left_to_data, field)
            elif field in _EDITS:
                leader = self._fits.leader
                edit(lambda s: _EDITS[field](models.with_limits_of(s, leader), **{field: option}))
            else:
                edit(models.with_model, **{field: option})
            self._show()  # This resets the list if the choice was refused.

        return Choice(label, tip, options, choose)

    def _show(self) -> None:
        scene, leader = self._workspace.scene, self._fits.leader
        automatic, dragging = bool(scene.model.automatic), self._workspace.gesture
        if dragging and scene.model is self._shown:
            return  # A point is being dragged, and its frames come first.
        self._shown = scene.model
        if not dragging:  # A slider must not move from under the mouse.
            self._arrange(scene)
            self._show_choices(scene, leader)
            self.outcome.show_scene()
        if not (dragging and (automatic or scene.mode == "trained")):
            self.kernel.show_model(scene, leader if automatic else self._fits.recipe.model)
        if not dragging or self.formula.isVisible():
            kernel = leader.guessed().kernel if automatic else leader.kernel
            self.formula.show_text(notation.write_formula(kernel, scene.measurements.inputs))

    def _arrange(self, scene: Scene) -> None:
        automatic, trained = bool(scene.model.automatic), scene.mode == "trained"
        self.way.show_value(automatic)
        self.way.setVisible(automatic or bool(len(scene.table)))
        if not automatic:
            self.description.setText(_CHOOSING)
        self.summary.setVisible(automatic and trained)
        for label, words, applies in (
            (self._mode_note, _LEADER_EXPLANATIONS, automatic),
            (self._explanation, _EXPLANATIONS, not automatic),
        ):
            text = words.get(scene.mode, "") if applies else ""
            configured(label, text=text, visible=bool(text))
        configured(self.harder, checked=scene.model.thorough, visible=automatic)
        # Clicked points and lessons are about the kernel, so there it is always in sight.
        self.by_hand.set_foldable(automatic or scene.of_opened_data)
        if automatic != self._automatic and not automatic:
            self.by_hand.turn_to(True)
        self._automatic = automatic
        offered = scene.of_opened_data and models.takes_direction(scene.measurements)
        self._shape.setVisible(offered or bool(scene.model.direction))
        self.direction.show_value(scene.model.direction)
        self.copy.setVisible(trained and not automatic)

    def _show_choices(self, scene: Scene, leader: Model) -> None:
        """Update the lists. A choice left to Automatic also shows the leading model's value."""
        open_ = scene.model.automatic
        for field, choice in self.settings.items():
            options = SETTINGS[field][2]
            value = getattr(leader.likelihood if field in _EDITS else leader, field)
            left = models.CHOICE_OF.get(field) in open_
            if open_ and field in models.CHOICE_OF:
                chosen = options[value].partition(" (")[0].lower()
                options = {_AUTOMATIC: f"{_AUTOMATIC}: {chosen}" if left else _AUTOMATIC, **options}
            if open_ and field == "training":
                # Automatic decides whether averaging is for forecasts, so that is one option.
                own = options["series" if value == "series" else "averaged"]
                options = {"averaged": own, "ml": options["ml"]}
                value = "ml" if scene.model.training == "ml" else "averaged"
            choice.offer(options)
            choice.show_value(_AUTOMATIC if left else value)
            if field in _EDITS:  # What is counted has its own scale and scatter.
                self._form.setRowVisible(choice, not leader.likelihood.counted)
        self._form.setRowVisible(self.settings["copies_once"], scene.model.copies_once)

    def _show_live(self, frame: Frame | None) -> None:
        """While a point is dragged in Trained, each frame brings its own hyperparameters."""
        scene = self._workspace.scene
        dragging = self._workspace.gesture and scene.mode == "trained" and not scene.several
        if dragging and frame and frame.recipe.model.names == self._fits.leader.names:
            self.kernel.show_model(scene, frame.recipe.model)

    def _read_formula(self) -> None:
        """Apply the typed formula. If it has a mistake, it stays in the field to be corrected."""
        if self.formula.typing:
            text = self.formula.text()
            if self.kernel.edit("Edit formula", _with_formula, text):
                self.formula.end_typing()
                self._show()


def _description(frame: Frame, fit: Fit, _question: None) -> str:
    from gpdesk.analysis.description import Quantity, describe

    measurements = frame.recipe.measurements
    y, *inputs = (
        replace(
            Quantity.of(column),
            name=elided(column.name, _LONGEST_NAME),
            unit=elided(column.unit, 16),
            labels=[elided(each, _LONGEST_NAME) for each in column.levels],
        )
        for column in (measurements.table.columns[measurements.roles.y], *measurements.inputs)
    )
    y = replace(y, labels=[elided(each, _LONGEST_NAME) for each in measurements.labels])
    return describe(fit, y, inputs) if fit.model.automatic else ""


def _with_formula(scene: Scene, text: str) -> Scene:
    if text.strip().lower() == "auto":
        return models.automatic(scene)
    return models.with_kernel(scene, notation.read_formula(text, scene.measurements.inputs))
