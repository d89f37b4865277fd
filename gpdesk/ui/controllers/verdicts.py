"""Checks each of several responses, for the overview in the Check tab."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from gpdesk.scene.answers.where import horizon_to_check
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Recipe, Scene
from gpdesk.ui.controllers.fits import FitController
from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.widgets.notices import Tone

_Question = tuple[Recipe, float, Where | None]  # the fit, the band's level, and the forecast


@dataclass(frozen=True)
class Verdict:
    tone: Tone = "note"
    sentence: str = "Not yet checked…"


class Verdicts(QObject):
    """Checks the responses one after another, each once its training has ended."""

    changed = Signal()

    def __init__(self, parent: QObject, fits: FitController) -> None:
        super().__init__(parent)
        self._fits, self._worker = fits, Worker(self)
        self._known: dict[_Question, Verdict] = {}
        self._asked: _Question | None = None
        self._worker.failed.connect(lambda problem: self._receive(Verdict("warning", problem)))

    def of(self, scene: Scene) -> tuple[Verdict, ...]:
        """Each response's verdict so far. `changed` is emitted when another is known."""
        questions = [
            own and (own, scene.display.level, scene.where) for own in self._fits.final_recipes
        ]
        self._known = {key: found for key, found in self._known.items() if key in questions}
        unknown = [each for each in questions if each and each not in self._known]
        if self._asked not in unknown:
            self._worker.cancel()
            self._asked = next(iter(unknown), None)
            if self._asked:
                own = scene.showing(questions.index(self._asked))
                self._worker.submit(partial(self._check, own, self._asked[0]), self._receive)
        return tuple((each and self._known.get(each)) or Verdict() for each in questions)

    def _check(self, scene: Scene, recipe: Recipe) -> Verdict:
        """Runs in the worker thread."""
        from gpdesk.scene.answers.checking import checked

        fit = self._fits.fitted(recipe)
        found = checked(Frame(recipe, scene.display.level, (), fit), fit, horizon_to_check(scene))
        return Verdict("sound" if found.sound else "warning", found.verdict)

    def _receive(self, verdict: Verdict) -> None:
        if self._asked:
            self._known[self._asked] = verdict
        self.changed.emit()
