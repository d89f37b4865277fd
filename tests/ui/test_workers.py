import sys
import threading
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QTimer

from gpdesk.gp.solvers import linalg
from gpdesk.gp.training import optimise
from gpdesk.ui.application import show_error
from gpdesk.ui.controllers import fits
from gpdesk.ui.controllers.fits import FitState
from gpdesk.ui.controllers.worker import Worker
from tests.ui.driver import wait_until


@pytest.fixture
def steps(monkeypatch):
    """Real training, which waits after each report until it is given another step."""
    allowed = threading.Semaphore(0)

    def train(model, data, report):
        return optimise.train(model, data, lambda step: (report(step), allowed.acquire(timeout=60)))

    monkeypatch.setattr(fits, "learn", train)
    yield allowed
    allowed.release(10_000)


def test_the_band_moves_during_training_and_cancel_keeps_the_values_so_far(primer, steps):
    def moved():
        return primer.picture.frame.fit.parameters != before

    before = primer.picture.frame.fit.parameters
    with primer.hurried():
        primer.click("Trained")
        wait_until(moved)
        before = primer.picture.frame.fit.parameters
        steps.release()
        wait_until(moved)
        wait_until(primer.window.status.cancel.isVisible)
        primer.settle()
        primer.click("Cancel")
    steps.release(10_000)
    primer.settle()
    assert "stopped" in primer.notices
    assert primer.window.fits.state is FitState.STOPPED
    stopped = primer.picture.frame.fit.log_marginal_likelihood
    primer.click("Train again")
    assert primer.picture.frame.fit.log_marginal_likelihood > stopped
    assert not primer.notices


def test_training_that_is_overtaken_never_reaches_the_plot(primer, steps):
    with primer.hurried():
        primer.press("Ctrl+3", "Ctrl+2")
    steps.release(10_000)
    primer.settle()
    assert primer.picture.frame.fit.parameters["rbf.length"] == 1


def test_only_the_newest_waiting_job_runs(user):
    worker, started, go, results = Worker(user.window), threading.Event(), threading.Event(), []
    worker.submit(lambda: (started.set(), go.wait(60), "running")[-1], results.append)
    wait_until(started.is_set)
    for name in "replaced", "newest":
        worker.submit(partial(str, name), results.append)
    go.set()
    user.settle()
    assert results == ["running", "newest"]


def test_the_event_loop_runs_during_one_large_factorisation(user):
    """Were the GIL held, no tick could see the first column done and the last still untouched."""
    matrix, seen = 4 * np.eye(3000), set()
    timer = QTimer(user.window, interval=0)
    timer.timeout.connect(lambda: seen.add(tuple(matrix.diagonal()[[0, -1]])))
    timer.start()
    Worker(user.window).submit(partial(linalg.cholesky, matrix), lambda _: timer.stop())
    user.settle()
    assert (2, 4) in seen


def test_an_exception_in_a_slot_is_shown_and_the_points_stay(primer, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", partial(show_error, primer.window))
    primer.find("Redraw").clicked.connect(lambda: 1 / 0)
    primer.click("Redraw")
    assert "unexpected error" in primer.notices
    primer.click("Details…")
    assert "ZeroDivisionError" in primer.front.text()
    assert len(primer.points) == 4


def test_an_exception_in_a_worker_reaches_the_hook(user, qtbot):
    with qtbot.captureExceptions() as caught:
        Worker(user.window).submit(lambda: 1 / 0, print)
        user.settle()
    assert [kind for kind, *_ in caught] == [ZeroDivisionError]
