"""Decides which fit is on screen. Training is started only here."""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal

from gpdesk.errors import InputError
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.model import Model
from gpdesk.gp.training.optimise import Progress, Report
from gpdesk.scene.scene import Recipe, Scene
from gpdesk.scene.trained import Trained, admitting, carried_over, leader_of, recipe_of, same_form
from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.controllers.workspace import Workspace

_CACHE_SIZE = 200  # This many training results are kept, so that Undo need not train again.
_CHEAP_SITES = 1000  # up to this many distinct x, the loss curve starts from the manual loss
_LIVE_ROWS = 60  # up to this many, training is quick enough for every frame of a drag
# Past this share of its progress, a thorough search has done more than a whole quick search.
_OVERTAKEN = 1 / 3


class FitState(Enum):
    """Where the hyperparameters on screen come from."""

    MANUAL = auto()  # They are held: the mode is Prior or Manual.
    TRAINING = auto()  # They are the best so far, and better ones are on their way.
    TRAINED = auto()  # Training has finished.
    STOPPED = auto()  # The user stopped training, and they are the best that it had found.
    FAILED = auto()  # Training failed, and `FitController.problem` says why.
    LIVE = auto()  # A drag is under way, and they are retrained for each of its frames.
    DEFERRED = auto()  # A drag is under way on many rows, so they stay as they are until it ends.


@dataclass(frozen=True)
class FitRequest:
    """A snapshot of what the plot should show, which a worker thread may use."""

    state: FitState
    scene: Scene
    recipe: Recipe
    fit: Fit | None  # the recipe's fit, if training has already computed it

    @property
    def draft(self) -> bool:
        """Whether training will soon replace it, so that a subsample is enough to draw."""
        return self.state is FitState.TRAINING

    def resolved(self) -> "FitRequest":
        """Drop mixture components that cannot take the present rows, and retrain in a live drag.

        This runs in the job that renders the frame. A separate job would have to pass its result
        through the GUI thread, which would delay the frame.
        """
        own, model, fit = self.scene.model, self.recipe.model, self.fit
        waiting = own.automatic and not fit and self.state is not FitState.FAILED
        if self.state is FitState.LIVE or waiting:
            with suppress(InputError):  # The renderer meets the same error, and reports it.
                data = self.scene.measurements.data()
                if own.automatic:
                    model = admitting(model, data) or own.held()
                if self.state is FitState.LIVE:
                    unchosen = own.automatic and not model.automatic
                    fit = learn(own, data, near=own if unchosen else model)
                    model = fit.model
        return replace(self, recipe=replace(self.recipe, model=model), fit=fit)


class FitController(QObject):
    """Trains the scene's model, and says in `request` which result to draw."""

    changed = Signal()  # The scene, the state or the hyperparameters may have changed.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._previous = workspace, workspace.scene
        self.training, self.training_progress = Worker(self), 0.0
        self._cache: dict[object, Trained] = {}  # by `Scene.question`
        self._submitted: object = None  # the `Scene.question` that training was last started on
        self._last_fit: tuple[Recipe, Fit] | None = None
        self.current: Trained | None = None  # the result, or the best guess until there is one
        # Whether an earlier mixture stays on the plot, so that it does not jump during the search.
        self._steady = False
        # This is a thorough search's leading model, once it should beat the earlier mixture.
        self._better: Model | None = None
        self.problem = ""
        self.changed.connect(self._share_leader)
        workspace.opened.connect(self._forget)
        workspace.changed.connect(self._follow)
        self.training.failed.connect(self._fail)

    @property
    def state(self) -> FitState:
        scene = self._workspace.scene
        if scene.mode != "trained":
            return FitState.TRAINING if self.training.busy else FitState.MANUAL
        if result := self.result:
            return FitState.TRAINED if result.finished else FitState.STOPPED
        if self._workspace.gesture and not self.training.busy:
            return FitState.LIVE if len(scene.table) <= _LIVE_ROWS else FitState.DEFERRED
        return FitState.FAILED if self.problem else FitState.TRAINING

    @property
    def recipe(self) -> Recipe:
        """What the main curve shows."""
        return recipe_of(self._workspace.scene, self.current)

    @property
    def leader(self) -> Model:
        """The scene's own model or, if that is Automatic, the one that leads so far."""
        return leader_of(self._workspace.scene, self.current)

    @property
    def request(self) -> FitRequest:
        recipe, last = self.recipe, self._last_fit
        fit = last[1] if last and last[0] == recipe else None
        return FitRequest(self.state, self._workspace.scene, recipe, fit)

    @property
    def result(self) -> Trained | None:
        """What training found for this scene, in any mode. It is unfinished if it was stopped."""
        return self._cache.get(self._workspace.scene.question)

    def remember(self, scene: Scene, trained: Trained) -> None:
        self._cache[scene.question] = trained
        if len(self._cache) > _CACHE_SIZE:
            del self._cache[next(iter(self._cache))]

    def stop_training(self) -> None:
        """Keep the best model so far."""
        if self.training.busy:
            scene = self._workspace.scene
            best = self.current or Trained(scene.model)
            with suppress(InputError):  # A row may be refused, as for a negative error bar.
                if self._steady:
                    model = self._better or admitting(best.model, scene.measurements.data())
                    best = replace(best, model=model or scene.model)
            self.remember(scene, best)
            self._follow(scene)

    def restart_training(self) -> None:
        self._cache.pop(self._workspace.scene.question, None)
        self._submitted = None
        self._follow(self._workspace.scene)

    def _forget(self) -> None:
        self._cache = {self._workspace.scene.question: self.result} if self.result else {}
        self.current, self._last_fit = self.result, None
        self._share_leader()

    def _share_leader(self) -> None:
        self._workspace.follow(self.leader)

    def _follow(self, scene: Scene) -> None:
        """Start or cancel training to suit the scene.

        An Automatic scene is trained in every mode, since Prior and Manual show its leading model.
        """
        before, self._previous = self._previous, scene
        wanted = scene.mode == "trained" or bool(scene.model.automatic)
        needed = wanted and not self.result and not self._workspace.gesture
        if not needed or scene.question != self._submitted:
            self.training.cancel()
            self.current = self.result or carried_over(self.current, before, scene)
            self._steady = bool(self.current and scene.model.automatic)
            self._submitted = scene.question if needed else None
            self.training_progress, self.problem, self._better = 0.0, "", None
            if needed:
                self.training.submit(partial(self._train, scene), partial(self._finish, scene))
        self.changed.emit()

    def _train(self, scene: Scene) -> Fit:
        """Runs in the worker thread."""
        data = scene.measurements.data()
        if 0 < len(data.sites) <= _CHEAP_SITES:
            with suppress(InputError):  # Training may succeed where the manual fit fails.
                manual = Fit.of(scene.manual.model, data)
                self.training.post(self._begin, scene, -manual.log_marginal_likelihood / len(data))
        return learn(scene.model, data, partial(self.training.post, self._advance, scene))

    def _begin(self, scene: Scene, manual_loss: float) -> None:
        self.current = replace(
            self.current or Trained(scene.model), losses=(manual_loss,), path=(scene.model.numbers,)
        )

    def _advance(self, scene: Scene, progress: Progress) -> None:
        """Record a training step. Early steps that are worse than the manual loss are skipped.

        So are models of another structure, whose losses and hyperparameters are not comparable.
        """
        last, loss = self.current or Trained(progress.model), progress.loss
        losses, path = last.losses, last.path
        worse = len(losses) == 1 and (loss is None or loss > losses[0])
        if not worse and same_form(progress.model, scene.model):
            losses = losses if loss is None else (*losses, loss)
            path = (*path, progress.model.numbers)
        self.current = Trained(last.model if self._steady else progress.model, losses, path=path)
        if scene.model.thorough and progress.fraction > _OVERTAKEN:
            self._better = progress.model
        self.training_progress = progress.fraction
        self.changed.emit()

    def _finish(self, scene: Scene, fit: Fit) -> None:
        last = self.current or Trained(fit.model)
        moved = same_form(fit.model, scene.model) and fit.model.numbers != scene.model.numbers
        if len(last.losses) == 1 and moved:
            # No step beat the manual loss, but the curve must still end at the result.
            loss = -fit.log_marginal_likelihood / len(fit.data)
            last = Trained(fit.model, (*last.losses, loss), path=(*last.path, fit.model.numbers))
        self.current = replace(last, model=fit.model, finished=True)
        self.remember(scene, self.current)
        self._last_fit = replace(self.recipe, model=fit.model, mode="trained"), fit
        self.changed.emit()

    def _fail(self, sentence: str) -> None:
        self.problem = sentence
        self.changed.emit()


def learn(model: Model, data: Data, report: Report | None = None, near: Model | None = None) -> Fit:
    from gpdesk.gp import selection  # Importing it at the top would delay the first paint.

    return selection.learn(model, data, report, near)
