"""The course of one response's training, as the GUI thread sees it."""

from contextlib import suppress
from dataclasses import replace

from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.model import Model
from gpdesk.scene.scene import Scene
from gpdesk.scene.trained import Trained, admitting, carried_over, same_form
from gpdesk.ui.controllers.worker import Worker

# Past this share of its progress, a thorough search has done more than a whole quick search.
_OVERTAKEN = 1 / 3


class TrainingRun:
    def __init__(self, scene: Scene, result: Trained | None = None) -> None:
        self.scene = scene  # the scene with this response as the shown one
        self.current = result  # the result, or the best guess until there is one
        self.asked: object = None  # the `Scene.question` that training was last wanted for
        self.busy = False  # whether it is being trained, or waits for a worker
        self.worker: Worker | None = None
        self.progress, self.problem = 0.0, ""
        # Whether an earlier mixture stays on the plot, so that it does not jump during the search.
        self._steady = False
        # This is a thorough search's leading model, once it should beat the earlier mixture.
        self._better: Model | None = None
        self._form = scene.model  # Only steps of a model with this structure are recorded.

    @property
    def best(self) -> Trained:
        """What to keep if training is stopped now."""
        best = self.current or Trained(self.scene.model)
        with suppress(InputError):  # A row may be refused, as for a negative error bar.
            if self._steady:
                model = self._better or admitting(best.model, self.scene.measurements.data())
                best = replace(best, model=model or self.scene.model)
        return best

    def follow(self, scene: Scene, result: Trained | None, *, needed: bool) -> None:
        before, self.scene = self.scene, scene
        if not needed or scene.question != self.asked:
            self.pause()
            self.current = result or carried_over(self.current, before, scene)
            self._steady = bool(self.current and scene.model.automatic)
            self.asked, self.busy = scene.question if needed else None, needed
            self.problem, self._better, self._form = "", None, scene.model

    def pause(self) -> None:
        """Give up the worker. With the next one, training starts from the beginning."""
        if self.worker:
            self.worker.cancel()
        self.worker, self.progress = None, 0.0

    def begin(self, start: Model, manual_loss: float) -> None:
        last = self.current or Trained(self.scene.model)
        self.current = replace(last, losses=(manual_loss,), path=(start.numbers,))

    def advance(self, model: Model, loss: float | None, fraction: float) -> None:
        """Record a training step. Early steps that are worse than the manual loss are skipped.

        So are models of another structure, whose losses and hyperparameters are not comparable.
        """
        last = self.current or Trained(model)
        losses, path = last.losses, last.path
        if loss is not None:  # Automatic may have begun with another outcome, mean or scale of x.
            self._form = model
        worse = len(losses) == 1 and (loss is None or loss > losses[0])
        if not worse and same_form(model, self._form):
            losses = losses if loss is None else (*losses, loss)
            path = (*path, model.numbers)
        self.current = Trained(last.model if self._steady else model, losses, path=path)
        if self.scene.model.thorough and fraction > _OVERTAKEN:
            self._better = model
        self.progress = fraction

    def finish(self, fit: Fit) -> Trained:
        own, last = self.scene.model, self.current or Trained(fit.model)
        moved = same_form(fit.model, own) and fit.model.numbers != own.numbers
        if len(last.losses) == 1 and moved:
            # No step beat the manual loss, but the curve must still end at the result.
            loss = -fit.log_marginal_likelihood / len(fit.data)
            last = Trained(fit.model, (*last.losses, loss), path=(*last.path, fit.model.numbers))
        self.current = replace(last, model=fit.model, finished=True)
        self.worker, self.busy = None, False
        return self.current
