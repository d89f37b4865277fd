"""The control that says what kind of result y is, and the fields for its natural limits."""

from PySide6.QtWidgets import QLineEdit, QWidget

from gpdesk.gp.likelihoods.likelihood import Likelihood
from gpdesk.scene.edits import models
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.ui.controllers.fits import FitController
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.keyboard import SharedUndo
from gpdesk.ui.widgets.layouts import FLUSH, hbox, panel, vbox
from gpdesk.ui.widgets.looks import configured, plain_label

_KINDS = {
    "number": "Any number",
    "limited": "A number within limits…",
    "counts": "Counts",
    "binary": "Yes or no (1 or 0)",
}
_EDIT = "Change what the result is"


class OutcomePanel(QWidget):
    def __init__(self, workspace: Workspace, fits: FitController) -> None:
        super().__init__()
        self._workspace, self._fits = workspace, fits
        # The model for which limits were asked, while none has been typed yet.
        self._awaiting: object = None
        tip = "What the result can be. No curve or band goes where it cannot."
        self.kind = Choice("Result is", tip, _KINDS, self._choose)
        self.ends = [
            configured(QLineEdit(), accessibleName=f"{end} possible y", placeholderText="no limit")
            for end in ("Lowest", "Highest")
        ]
        for field in self.ends:
            SharedUndo(field)
            field.editingFinished.connect(self._type)
        low, high = self.ends
        self._limits = panel(hbox(plain_label("from"), low, plain_label("to"), high))
        row = hbox(plain_label("Result is"), (self.kind, 1))
        self.setLayout(vbox(row, self._limits, margins=FLUSH, spacing=2))

    def show_scene(self) -> None:
        scene, found = self._workspace.scene, self._fits.leader.likelihood
        own, automatic = scene.model.likelihood, scene.model.automatic
        left = "outcome" in automatic
        if self._awaiting is not scene.model:
            self._awaiting = None
        plain = _kind(found) == "number" and (left or not automatic)
        self.setVisible((scene.of_opened_data or not plain) and not scene.measurements.is_chance)
        title = f"Automatic: {_in_words(found)}" if left else "Automatic"
        self.kind.offer({None: title, **_KINDS} if automatic else _KINDS)
        self.kind.show_value("limited" if self._awaiting else None if left else _kind(own))
        self._limits.setVisible(self.kind.value == "limited")
        for field, end in zip(self.ends, (own.low, own.high), strict=True):
            if not field.isModified():
                field.setText("" if end is None else f"{end:.12g}")

    def _choose(self, kind: str | None) -> None:
        found, self._awaiting = self._fits.leader.likelihood, None
        if kind is None:
            self._workspace.edit(_EDIT, models.left_to_data, "outcome")
        elif kind != "limited":
            self._workspace.edit(_EDIT, models.with_outcome, kind)
        elif found.is_limited:
            self._workspace.edit(_EDIT, models.with_outcome, "number", found.low, found.high)
        else:
            self._awaiting = self._workspace.scene.model
        self.show_scene()  # This resets the list if the choice was refused.
        if kind == "limited":
            self.ends[0].setFocus()

    def _type(self) -> None:
        def limited(scene: Scene) -> Scene:
            own = scene.model.likelihood
            ends = [own.low, own.high]  # A limit that was not retyped keeps all its digits.
            for i, text in typed.items():
                ends[i] = wording.read_number(text) if text else None
            return models.with_outcome(scene, "number", *ends)

        if typed := {i: f.text().strip() for i, f in enumerate(self.ends) if f.isModified()}:
            for field in self.ends:
                field.setModified(False)
            self._workspace.edit("Set the limits of y", limited)
            self._awaiting = self._workspace.scene.model  # The fields stay, even if both are empty.
            self.show_scene()


def _kind(likelihood: Likelihood) -> str:
    return "limited" if likelihood.is_limited else likelihood.outcome


def _in_words(likelihood: Likelihood) -> str:
    """What Automatic found. It never finds a ceiling without a floor."""
    if likelihood.low is None:
        return _KINDS[likelihood.outcome].partition(" (")[0].lower()
    upper = "or more" if likelihood.high is None else f"to {likelihood.high:g}"
    return f"a number, {likelihood.low:g} {upper}"
