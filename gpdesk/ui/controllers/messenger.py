"""Shows the controllers' errors and progress as notices and progress bars."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from gpdesk.ui.controllers.services import Services
from gpdesk.ui.widgets.notices import Remedy


class Messenger(QObject):
    """Reports refused edits, the progress of training, and a fit that failed."""

    def __init__(self, services: Services) -> None:
        super().__init__(services.workspace)
        self._workspace = workspace = services.workspace
        self._fits, self._frames = fits, frames = services.fits, services.frames
        self._notices, self._status = notices, status = services.notices, services.status
        workspace.refused.connect(partial(notices.say, "edit"))
        workspace.changed.connect(lambda: notices.say("edit", ""))
        fits.changed.connect(self._show_state)
        frames.framed.connect(self._show_state)
        frames.framed.connect(status.show_frame)
        frames.curves.failed.connect(partial(notices.say, "fit"))

    def explain_lock(self) -> None:
        unlock = partial(self._workspace.edit, "Edit points", replace, editable=True)
        sentence = "These points are imported measurements, so the mouse does not change them."
        self._notices.inform("edit", sentence, Remedy("Edit points", unlock))

    def explain_leaving(self) -> None:
        sentence = "The lesson's steps are no longer part of this project."
        self._notices.inform("edit", sentence, Remedy("Undo", self._workspace.history.undo))

    def _show_state(self) -> None:
        fits, frame = self._fits, self._frames.frame
        scene, progress = self._workspace.scene, fits.training_progress
        for task, automatic in ("Training", False), ("Choosing", True):
            running = fits.busy and automatic == bool(scene.model.automatic)
            self._status.track(task, progress if running else None, fits.stop_training)
        pairs = zip(scene.responses, fits.results, strict=True)
        used = (result for own, result in pairs if scene.mode == "trained" or own.model.automatic)
        if problem := fits.problem or (frame and frame.problem):
            self._notices.say("fit", problem)
        elif any(result and not result.finished for result in used):
            sentence = "Training was stopped, so these values are not yet the best."
            if scene.model.automatic:
                sentence = "The choice of a model was stopped, so this is only the best so far."
            self._notices.say("fit", sentence, Remedy("Train again", fits.restart_training))
        else:
            self._notices.say("fit", "")
