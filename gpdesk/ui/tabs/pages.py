"""Lists the six tabs and their pages, in order, and says which scenes each page applies to.

A page's module is imported only when the page is opened, which keeps the launch short.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gpdesk.scene.scene import Scene
from gpdesk.ui.shell import Shell
from gpdesk.ui.widgets.tabs import Listing

Builder = Callable[[Shell], QWidget]

TABS = {
    "Data": "What did I measure?",
    "Check": "Can I trust it?",
    "Explain": "What is going on?",
    "Predict": "What would I see there?",
    "Plan": "What should I run next?",
    "Theory": "How does it work?",
}
_PAGES: dict[Listing, Builder] = {}


def add_tabs(shell: Shell) -> None:
    for tab, question in TABS.items():
        shell.tabs.add_tab(tab, question, flagged=tab == "Check")
    for listing, build in _PAGES.items():
        shell.tabs.add_page(listing, partial(build, shell))

    def follow_fit() -> None:
        checked = shell.checker.checked
        shell.tabs.allow("Backtest", bool(checked and checked.forecasts))
        shell.tabs.allow("Cycle", bool(checked and checked.has_cycle))

    def resume() -> None:
        """A project opens on its pending runs, and an empty plot with its tabs folded away."""
        if (scene := shell.workspace.scene).lesson:
            return
        if scene.empty:
            shell.tabs.open(None)
        # This waits until all panels have heard of the new scene.
        once = Qt.ConnectionType.SingleShotConnection
        shell.workspace.changed.connect(lambda _: _show_pending(shell), once)

    shell.workspace.opened.connect(resume)
    shell.checker.changed.connect(follow_fit)
    follow_fit()


def export_predictions(shell: Shell) -> None:
    """Show the predictions, and save them as soon as they are known."""
    from gpdesk.ui.tabs.predict import PredictTab

    shell.tabs.open("Predict")
    page = shell.tabs.pages["Predict"]
    assert isinstance(page, PredictTab)
    page.save_when_known()


def _page(listing: Listing) -> Callable[[Builder], Builder]:
    return partial(_PAGES.setdefault, listing)


def _series(scene: Scene) -> bool:
    return scene.is_series


def _one_curve(scene: Scene) -> bool:
    return not scene.several


def _one_curve_of_numbers(scene: Scene) -> bool:
    """A true function is measured with noise, which yes or no and counts do not have."""
    return not (scene.several or scene.model.likelihood.counted)


def _one_curve_each(scene: Scene) -> bool:
    return scene.grouped or not scene.several


def _map(scene: Scene) -> bool:
    return scene.measurements.coordinates is not None


def _map_of_numbers(scene: Scene) -> bool:
    return _map(scene) and not scene.measurements.is_chance


def _several_causes(scene: Scene) -> bool:
    """A map's two coordinates are one place, and neither matters more than the other."""
    return scene.several and not (_map(scene) and len(scene.measurements.inputs) == 2)


def _inputs_vary_alone(scene: Scene) -> bool:
    """Parts vary one input at a time, which no mixture can, and which says little of a map."""
    return not scene.blends and (_several_causes(scene) or not scene.several)


def _goals(scene: Scene) -> int:
    """How many responses are optimised or limited."""
    return sum(own.has_goal and own.goal != "learn" for own in scene.responses)


def _campaign(scene: Scene) -> bool:
    """Whether rows are runs of an experiment. Those of a series are not, until some are planned."""
    planned = scene.limits or scene.measurements.pending.any()
    return scene.of_opened_data and _goals(scene) > 0 and bool(planned or not scene.is_series)


def _show_pending(shell: Shell) -> None:
    if len(rows := np.flatnonzero(shell.workspace.scene.measurements.pending)):
        shell.tabs.open("Data")
        shell.workspace.select(rows)


@_page(Listing("Data", "Data", "Table"))
def _data(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.data import DataTab

    return DataTab(shell.workspace, shell.frames, shell.exports, shell.row_actions)


@_page(Listing("Check", "Check", "Findings", share=0.37))
def _check(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.check import CheckTab

    return CheckTab(shell.workspace, shell.checker)


@_page(Listing("Check", "Backtest", "Past forecasts", _series))
def _backtest(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.backtest import BacktestTab

    return BacktestTab(shell.checker)


@_page(Listing("Explain", "Area", "Over an area", _map, share=0.22))
def _area(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.survey import AreaTab

    return AreaTab(shell)


@_page(Listing("Explain", "Section", "Along a line", _map, share=0.3))
def _section(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.survey import SectionTab

    return SectionTab(shell)


@_page(Listing("Explain", "Groups", "How groups differ", lambda scene: scene.grouped, share=0.36))
def _groups(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.groups import GroupsTab

    return GroupsTab(shell)


@_page(Listing("Explain", "Effects", "Which inputs matter", _several_causes, share=0.34))
def _effects(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.effects import EffectsTab

    return EffectsTab(shell.frames)


@_page(Listing("Explain", "Parts", "Parts of the curve", _inputs_vary_alone))
def _parts(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.parts import PartsTab

    return PartsTab(shell.frames)


@_page(Listing("Explain", "Cycle", "One cycle"))
def _cycle(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.cycle import CycleTab

    return CycleTab(shell.workspace, shell.frames)


@_page(Listing("Explain", "Shape", "Slope, area and peak", _one_curve_each))
def _shape(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.shape import ShapeTab

    return ShapeTab(shell.workspace, shell.frames, shell.exports)


@_page(Listing("Explain", "Events", "Spikes and steps", _series))
def _events(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.events import EventsTab

    return EventsTab(shell)


@_page(Listing("Predict", "Predict", "Predictions"))
def _predict(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.predict import PredictTab

    return PredictTab(shell.workspace, shell.frames, shell.exports, shell.notices)


@_page(Listing("Predict", "Calibration", "x from y", _one_curve_each, share=0.32))
def _calibration(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.calibration import CalibrationTab

    return CalibrationTab(shell)


@_page(Listing("Plan", "Next", "Next runs", share=0.36))
def _next(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.next import NextTab

    runs = NextTab(shell.workspace, shell.frames, shell.exports)
    runs.advised.connect(lambda advice: shell.canvas.plot.draw(advice=advice))
    runs.advised.connect(
        lambda _: shell.show_runs(runs.proposal.x if runs.proposal and runs.isVisible() else None)
    )
    runs.added.connect(partial(_show_pending, shell))
    return runs


@_page(Listing("Plan", "Trade-off", "Trade-off", lambda scene: _goals(scene) > 1, share=0.45))
def _trade_off(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.trade_off import TradeOffTab

    page = TradeOffTab(shell)
    page.added.connect(partial(_show_pending, shell))
    return page


@_page(Listing("Plan", "Progress", "Progress", _campaign))
def _progress(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.progress import ProgressTab

    return ProgressTab(shell)


@_page(Listing("Theory", "Variogram", "Variogram", _map_of_numbers))
def _variogram(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.survey import VariogramTab

    return VariogramTab(shell)


@_page(Listing("Theory", "Training", "Training and likelihood"))
def _training(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.training import TrainingTab

    return TrainingTab(shell.workspace, shell.fits, shell.frames)


@_page(Listing("Theory", "Covariance", "Covariance", _one_curve))
def _covariance(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.covariance import CovarianceTab

    covariance = CovarianceTab(shell.workspace, shell.frames)
    covariance.marked.connect(lambda marks: shell.canvas.plot.draw(marks=marks))
    shell.canvas.hovered.connect(covariance.point_at)
    return covariance


@_page(Listing("Theory", "Truth", "True function", _one_curve_of_numbers, share=0.1))
def _truth(shell: Shell) -> QWidget:
    from gpdesk.ui.tabs.truth import TruthTab

    return TruthTab(shell.workspace, shell.frames)
