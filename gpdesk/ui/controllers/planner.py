"""Keeps a page of the Plan tab in step with the fits of all responses."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from gpdesk.scene.answers.next_runs import Campaign, essentials
from gpdesk.scene.scene import Recipe, Scene
from gpdesk.ui.controllers.analysis_runner import Runner
from gpdesk.ui.controllers.frames import Frames


class PlanRunner(Runner):
    """Runs `work` in a worker, once every response is trained and no drag is under way."""

    def __init__(self, panel: QWidget, frames: Frames, work: Callable[[Campaign], object]) -> None:
        super().__init__(panel, frames)
        self._work = work

    def _follow(self) -> None:
        final = self._frames.fits.final_recipes
        recipes = tuple(filter(None, final))
        asked = (essentials(self._frames.scene), recipes) if recipes == final else None
        if asked != self._asked:
            self.worker.cancel()
            self._asked = asked if self._panel.isVisible() else None
            self.answered.emit(None)
            if asked and self._asked:
                self.worker.submit(partial(self._answer, *asked), self.answered.emit)

    def _answer(self, scene: Scene, recipes: tuple[Recipe, ...]) -> object:
        return self._work(Campaign(scene, tuple(map(self._frames.fits.fitted, recipes))))
