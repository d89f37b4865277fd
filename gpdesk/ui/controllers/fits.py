"""Decides which fit is on screen. Training is started only here, for every response."""

from collections.abc import Hashable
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
from gpdesk.scene.frames.frame import fit_of
from gpdesk.scene.scales import observed_by, suited
from gpdesk.scene.scene import Recipe, Scene, cells_read
from gpdesk.scene.trained import Trained, admitting, leader_of, recipe_of
from gpdesk.ui.controllers.training_run import TrainingRun
from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.controllers.workspace import Workspace

_CACHE_SIZE = 600  # This many training results are kept, so that Undo need not train again.
_CHEAP_SITES = 1000  # up to this many distinct x, the loss curve starts from the manual loss
_LIVE_ROWS = 60  # up to this many, training is quick enough for every frame of a drag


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
    """Trains the responses, two at a time, and says in `requests` which results to draw.

    A property in the singular, such as `request`, is that of the shown response.
    """

    changed = Signal()  # The scene, the state or the hyperparameters may have changed.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._workers = workspace, (Worker(self), Worker(self))
        self._cache: dict[object, Trained] = {}  # by `Scene.question`
        self._fits: dict[Hashable, tuple[Recipe, Fit]] = {}  # the latest for each `cells_read`
        self._runs, self._shown = [TrainingRun(workspace.scene)], 0  # one run for each response
        self.changed.connect(self._share_leader)
        workspace.opened.connect(self._forget)
        workspace.changed.connect(self._follow)
        for worker in self._workers:
            worker.failed.connect(partial(self._fail, worker))

    @property
    def training(self) -> TrainingRun:
        return self._runs[self._shown]

    @property
    def busy(self) -> bool:
        """Whether any response is being trained, or waits for its turn."""
        return any(run.busy for run in self._runs)

    @property
    def training_progress(self) -> float:
        return sum(run.progress if run.busy else 1 for run in self._runs) / len(self._runs)

    @property
    def current(self) -> Trained | None:
        return self.training.current

    @property
    def problem(self) -> str:
        return self.training.problem

    @property
    def state(self) -> FitState:
        return self.request.state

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
        return self._request(self._workspace.scene, self.training)

    @property
    def requests(self) -> tuple[FitRequest, ...]:
        return tuple(self._request(run.scene, run) for run in self._runs)

    @property
    def final_recipes(self) -> tuple[Recipe | None, ...]:
        """Each response's recipe, or None while training or a drag may yet change it."""
        drag = self._workspace.gesture
        return tuple(None if drag or r.busy else recipe_of(r.scene, r.current) for r in self._runs)

    @property
    def result(self) -> Trained | None:
        """What training found for this scene, in any mode. It is unfinished if it was stopped."""
        return self._cache.get(self._workspace.scene.question)

    @property
    def results(self) -> tuple[Trained | None, ...]:
        return tuple(self._cache.get(each.question) for each in self._workspace.scene.each)

    def fitted(self, recipe: Recipe) -> Fit:
        """The fit of a response's recipe, which is computed only once. For worker threads."""
        for run in self._runs:
            if run.problem and run.scene.measurements == recipe.measurements:
                raise InputError(run.problem)
        if not (fit := self._known(recipe)):
            fit = fit_of(recipe)
            self._fits[cells_read(recipe.measurements)] = recipe, fit
        return fit

    def remember(self, scene: Scene, trained: Trained) -> None:
        self._cache[scene.question] = trained
        if len(self._cache) > _CACHE_SIZE:
            del self._cache[next(iter(self._cache))]

    def stop_training(self) -> None:
        """Keep the best models so far."""
        if self.busy:
            for run in self._runs:
                if run.busy:
                    self.remember(run.scene, run.best)
            self._follow(self._workspace.scene)

    def restart_training(self) -> None:
        """Train each response again that was stopped."""
        for run, result in zip(self._runs, self.results, strict=True):
            if result and not result.finished:
                self._cache.pop(run.scene.question, None)
                run.asked = None
        self._follow(self._workspace.scene)

    def _known(self, recipe: Recipe) -> Fit | None:
        last = self._fits.get(cells_read(recipe.measurements))
        same = last and (last[0].model, last[0].mode) == (recipe.model, recipe.mode)
        return last[1] if last and same else None

    def _request(self, scene: Scene, run: TrainingRun) -> FitRequest:
        if scene.mode != "trained":
            state = FitState.TRAINING if run.busy else FitState.MANUAL
        elif result := self._cache.get(scene.question):
            state = FitState.TRAINED if result.finished else FitState.STOPPED
        elif self._workspace.gesture and not run.busy:
            live = len(scene.table) <= _LIVE_ROWS and run is self.training
            state = FitState.LIVE if live else FitState.DEFERRED
        else:
            state = FitState.FAILED if run.problem else FitState.TRAINING
        recipe = recipe_of(scene, run.current)
        return FitRequest(state, scene, recipe, self._known(recipe))

    def _forget(self) -> None:
        scene = self._workspace.scene
        for run in self._runs:
            run.pause()
        pairs = list(zip(scene.each, self.results, strict=True))
        self._cache = {each.question: result for each, result in pairs if result}
        self._runs, self._fits = [TrainingRun(*pair) for pair in pairs], {}
        self._shown = scene.shown
        self._share_leader()

    def _share_leader(self) -> None:
        self._workspace.follow(self.leader)

    def _follow(self, scene: Scene) -> None:
        """Start or cancel training to suit the scene.

        An Automatic scene is trained in every mode, since Prior and Manual show its leading model.
        """
        old = {run.scene.measurements.roles.y: run for run in self._runs}
        if len(self._runs) == len(scene.responses):  # A column may have moved or been replaced.
            spare = [run for y, run in old.items() if y not in scene.results]
            old |= {y: spare.pop(0) for y in scene.results if y not in old}
        runs = [old.get(e.measurements.roles.y) or TrainingRun(e) for e in scene.each]
        for run in set(self._runs) - set(runs):
            run.pause()
        self._runs, self._shown = runs, scene.shown
        for run, each, result in zip(runs, scene.each, self.results, strict=True):
            wanted = scene.mode == "trained" or bool(each.model.automatic)
            run.follow(each, result, needed=wanted and not (result or self._workspace.gesture))
        read = {cells_read(own.measurements) for own in scene.responses}
        self._fits = {key: last for key, last in self._fits.copy().items() if key in read}
        self._start()

    def _start(self) -> None:
        """Give free workers to the runs that wait. The shown one takes a worker if none is free."""
        shown, working = self.training, [run for run in self._runs if run.worker]
        if shown.busy and not shown.worker and len(working) == len(self._workers):
            min(working, key=lambda run: run.progress).pause()
        waiting = [
            run for run in dict.fromkeys((shown, *self._runs)) if run.busy and not run.worker
        ]
        free = [worker for worker in self._workers if not worker.busy]
        for run, worker in zip(waiting, free, strict=False):
            run.worker = worker
            worker.submit(partial(self._train, run, run.scene, worker), partial(self._finish, run))
        self.changed.emit()

    def _train(self, run: TrainingRun, scene: Scene, worker: Worker) -> Fit:
        """Runs in the worker thread."""
        data = scene.measurements.data()
        if 0 < len(data.sites) <= _CHEAP_SITES:
            with suppress(InputError):  # Training may succeed where the manual fit fails.
                start = _untrained(scene, data)
                loss = -Fit.of(start, data).log_marginal_likelihood / len(data)
                worker.post(run.begin, start, loss)
        return learn(scene.model, data, partial(worker.post, self._advance, run))

    def _advance(self, run: TrainingRun, progress: Progress) -> None:
        run.advance(progress.model, progress.loss, progress.fraction)
        self.changed.emit()

    def _finish(self, run: TrainingRun, fit: Fit) -> None:
        self.remember(run.scene, run.finish(fit))
        recipe = Recipe(run.scene.measurements, fit.model, "trained")
        self._fits[cells_read(recipe.measurements)] = recipe, fit
        self._start()

    def _fail(self, worker: Worker, sentence: str) -> None:
        for run in self._runs:
            if run.worker is worker:
                run.problem, run.worker, run.busy = sentence, None, False
        self._start()


def _untrained(scene: Scene, data: Data) -> Model:
    """The manual model, with the outcome that Automatic will recognise, so that losses compare."""
    from gpdesk.gp.selection.recognition import recognised

    found = recognised(scene.model, data)
    if found.likelihood.counted and not scene.model.likelihood.counted:
        found = suited(observed_by(scene.model, found.likelihood), scene.measurements)
    return found.held()


def learn(model: Model, data: Data, report: Report | None = None, near: Model | None = None) -> Fit:
    from gpdesk.gp import selection  # Importing it at the top would delay the first paint.

    return selection.learn(model, data, report, near)
