"""A seeded random walk of what users do. The seed also decides when work in the background runs.

GPDESK_WALK_STEPS makes it longer, and GPDESK_WALK_SEED takes another way.
"""

import gc
import os
import random
import sys
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QCheckBox, QLineEdit, QSlider

from gpdesk.files.projects import project, records
from gpdesk.scene.answers.where import asked, horizon_of
from gpdesk.scene.edits import plans, runs, survey, tables
from gpdesk.scene.frames.drivers import course_of
from gpdesk.scene.frames.frame import fit_of
from gpdesk.table.measurements import Roles
from gpdesk.table.table import Use
from gpdesk.ui.dialogs import axis, table_forms
from gpdesk.ui.dialogs.column_forms import FormulaForm, add_empty
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.keyboard import TAB_MODIFIERS
from tests.ui.driver import RIGHT, SHIFT
from tests.ui.studies import LAYOUTS, OUTCOMES, Study
from tests.ui.turns import Turns

STEPS = int(os.environ.get("GPDESK_WALK_STEPS", "120"))
SEED = int(os.environ.get("GPDESK_WALK_SEED", "0"))
KEYS = (
    *("Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+3", "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+0"),
    *("Ctrl+P", "Ctrl+Shift+P", "Ctrl+D", "Ctrl+E", "Ctrl+K", "Ctrl+T", "Ctrl+U", "Del", "Ctrl+."),
    *("Ctrl+Shift+M", "Ctrl+R", "Ctrl+A", "Ctrl+F", "Ctrl+C", "F5", "Alt+Right", "Escape"),
    "Ctrl+J",
    *(f"{TAB_MODIFIERS}+{digit}" for digit in range(1, 7)),
)
TEXTS = (
    "0",
    "1",
    "0.03",
    "1e-6",
    "250",
    "-2",
    "1e80",
    "",
    "a",
    "rbf + linear",
    "auto",
    "x^2",
    "2; 3",
)
REACHES = "", "3", "2 weeks", "5 months", "2021-05-01", "2020", "0", "soon"
FORMULAS = "2 [{}] + 1", "ln([{}])", "[{}] + 3", "[{}] - 2021-03-01", "("
STUDY_PAGES = "Check", "Groups", "Parts", "Shape", "Calibration"
CONTROL = Qt.KeyboardModifier.ControlModifier
NEEDS_A_FILE = "Save…", "Open…", "Choose a file…", "Examples", "Rows", "Columns"
MAX_ROUNDS = 500  # of turns, for the work to end: unlike seconds, the same on any machine
MAX_FACTORS = 3  # beyond that the walk would spend its time in training


def cells_of(table):
    return np.column_stack([column.values for column in table.columns])


def scene_measurements(scene):
    return [response.measurements for response in scene.responses]


def pick(choice, index):
    choice.setCurrentIndex(index)
    choice.activated.emit(index)


def type_into(field, text, then=Qt.Key.Key_Return):
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Backspace)
    QTest.keyClicks(field, text)
    QTest.keyClick(field, then)


class Walker:
    def __init__(self, user, folder, monkeypatch):
        self.user, self.window, self.folder = user, user.window, folder
        self.random = random.Random(SEED)
        self.turns = Turns(self.window, random.Random(SEED), monkeypatch)
        rng = np.random.default_rng(0)
        days = np.datetime64("2021-03-01") + np.arange(40).astype("m8[D]")
        files = {
            "one": ["x,y", "2,3"],
            "dates": [
                "day,flow",
                *(f"{d},{0.5 + 0.4 * np.sin(i / 3):.3f}" for i, d in enumerate(days)),
            ],
            "driven": [  # Its last rows have the driver's future, and no y.
                "day,heat,sold",
                *(
                    f"{d},{7 * i % 13},{f'{7 * i % 13 + i / 9 + np.sin(i):.2f}' if i < 30 else ''}"
                    for i, d in enumerate(days)
                ),
            ],
            "runs": ["heat,dose,kind,yield,sd"]
            + [
                f"{a:.2f},{b:.3f},{'uvw'[i % 3]},{a * b + 0.1:.2f},0.1"
                for i, (a, b) in enumerate(rng.random((24, 2)))
            ],
            "pair": [
                "week,rat,mass,tail",
                *(
                    f"{i % 6},{'abc'[i // 6]},{i % 6 + e:.2f},{f'{e * e:.2f}' * (i != 4)}"
                    for i, e in enumerate(np.random.default_rng(1).random(18))
                ),
            ],
            "study": [  # One lamb changes its feed, and one feed has no results.
                "day,size,lamb,feed,wool",
                *(
                    f"{i % 4},{f'{i % 4 * (1 + i // 16) + i // 4 % 3 + e:.2f}' * (i < 32)},"
                    f"{i // 4 + 1},{'abc'[(i + 1) // 16]},{e * e:.2f}"
                    for i, e in enumerate(np.random.default_rng(2).random(36))
                ),
            ],
            "wide": ["dose,control,treated", "1,2,3", "2,3,5", "4,3.5,", "8,4,9", "16,4.2,9.5"],
            "long": [
                "t,v",
                *(f"{i},{np.sin(i / 200) + e:.3f}" for i, e in enumerate(rng.normal(0, 0.2, 7000))),
            ],
        }
        for name, lines in files.items():
            (folder / f"{name}.csv").write_text("\n".join(lines))

    def begin(self):
        """Every walk starts with groups, subjects and two responses at once."""
        self.window.documents.open(self.folder / "study.csv")
        self.settle()
        self.window.workspace.edit("Columns", tables.with_roles, Roles((0, 3), 1, subject=2))
        self.window.workspace.edit("Results", tables.with_results, (1, 4))
        scene = self.user.scene
        assert (scene.by_group, len(scene.responses)) == (True, 2)

    def step(self):
        acts = [self.point] * 6 + [self.key] * 7 + [self.control] * 8 + [self.document]
        acts += [self.sorted_sheet, self.form, self.horizon, self.results] * 2
        acts += [self.forecast, self.study, self.outcome, self.campaign, self.survey]
        acts += [self.calibrate, self.dialog]
        self.close_what_opened()
        if self.user.front is self.window:  # a blind click in a new dialog could ask for a file
            self.random.choice(acts)()
        self.turns.deal()
        scene = self.user.scene
        if sum(len(term.factors) for term in scene.model.kernel.terms) > MAX_FACTORS:
            self.window.workspace.history.undo()

    def somewhere(self):
        stage = self.window.explorer if self.user.scene.in_panels else self.window.canvas
        shares = self.random.uniform(0.12, 0.95), self.random.uniform(0.3, 0.85)
        inside = QPoint(int(stage.width() * shares[0]), int(stage.height() * shares[1]))
        return stage.mapTo(self.window, inside)

    def point(self):
        user, place = self.user, self.somewhere()
        cloud = user.picture.cloud
        if len(getattr(cloud, "rows", ())) and self.random.random() < 0.4:
            on_one = user.pixel(*np.clip(self.random.choice(user.points), -1e6, 1e6))
            place = (
                on_one
                if user.view.resolvable
                and self.window.childAt(on_one) is self.window.childAt(place)
                else place
            )
        self.random.choice(
            [
                *[lambda: user.click(place)] * 3,
                lambda: user.click(place, RIGHT),
                lambda: user.drag(place, self.somewhere()),
                lambda: user.drag(place, self.somewhere(), SHIFT),
                lambda: user.scene.in_panels or user.wheel(place, self.random.choice([-3, 3])),
            ]
        )()

    def key(self):
        self.user.press(self.random.choice(KEYS))

    def control(self):
        kinds = Choice, QSlider, QLineEdit, QAbstractButton
        kind = self.random.choice(kinds)
        usable = [
            w
            for w in self.window.centralWidget().findChildren(kind)
            if w.isVisible() and w.isEnabled()
        ]
        if usable:
            self.use(self.random.choice(usable))

    def use(self, widget, then=Qt.Key.Key_Return):
        if isinstance(widget, Choice) and widget.count():
            pick(widget, self.random.randrange(widget.count()))
        elif isinstance(widget, QSlider):
            widget.setValue(self.random.randint(0, widget.maximum()))
        elif isinstance(widget, QLineEdit):
            type_into(widget, self.random.choice(TEXTS), then)
        elif isinstance(widget, QAbstractButton) and widget.text().strip() not in NEEDS_A_FILE:
            if menu := getattr(widget, "menu", lambda: None)():
                self.choose_from(menu)
            else:
                widget.click()

    def forecast(self):
        """Asks for a forecast or its totals. Without a series, it may open one instead."""
        if not self.user.scene.is_series and self.random.random() < 0.5:
            name = self.random.choice(["dates.csv", "driven.csv"])
            self.window.documents.open(self.folder / name)
            self.settle()
        self.window.tabs.open("Predict")
        tab = self.window.tabs.pages["Predict"]
        if (ahead := tab.way.findData("ahead")) < 0:
            return
        pick(tab.way, ahead)
        if tab.reach.isVisible():
            type_into(tab.reach, self.random.choice(REACHES))
        for choice in tab.summed, tab.period:
            if choice.isVisible():
                pick(choice, self.random.randrange(choice.count()))

    def results(self):
        """Ticks further results, chooses a subject, or goes to another result."""
        if len(self.user.scene.table.columns) < 3 and self.random.random() < 0.3:
            self.window.documents.open(self.folder / "pair.csv")
            self.settle()
        self.window.tabs.open("Data")
        form = self.window.tabs.pages["Data"].roles
        self.random.choice(
            [
                *[lambda: self.choose_from(form.more_results.menu())] * 3,
                lambda: pick(form.subject, self.random.randrange(form.subject.count())),
                lambda: self.user.press("Ctrl+J"),
            ]
        )()

    def study(self):
        """Opens a study, mostly, and then a page that has something to say about its groups."""
        if not self.user.scene.by_group and self.random.random() < 0.7:
            name = self.random.choice(["study.csv", "study.csv", "wide.csv"])
            self.window.documents.open(self.folder / name)
            self.settle()
        tabs = self.window.tabs
        self.random.choice([self.results, *(partial(tabs.open, name) for name in STUDY_PAGES)])()

    def outcome(self, layout=None):
        """Opens any kind of result in any layout."""
        kinds = self.random.choice(list(OUTCOMES)), layout or self.random.choice(list(LAYOUTS))
        study = Study(OUTCOMES[kinds[0]], LAYOUTS[kinds[1]], rows=self.random.choice([6, 24]))
        (path := self.folder / "outcome.tsv").write_text(study.text)
        self.window.documents.open(path)
        self.settle()
        names = "\t".join(column.name for column in self.user.scene.table.columns)
        if names == study.text.splitlines()[0]:  # The opening may have been cancelled.
            self.window.workspace.edit("Columns", tables.with_roles, study.roles)

    def campaign(self):
        """Lists, drops or deletes candidates, fails a run, sets a goal or a rule, or adds runs."""
        scene, edit, tabs = self.user.scene, self.window.workspace.edit, self.window.tabs
        tabs.open(self.random.choice(["Next", "Next", "Trade-off", "Progress"]))
        some = np.arange(len(scene.table))[self.random.randrange(9) :: 9]
        goal = self.random.choice(
            [{"goal": "min"}, {"goal": "within", "high": 0.5}, {"goal": "target"}]
        )
        rule = f"{' + '.join(f'[{c.name}]' for c in scene.measurements.inputs[:2])} <= 60"
        self.random.choice(
            [
                *[lambda: edit("List", runs.list_unmeasured)] * 2,
                lambda: edit("Drop", runs.drop_list),
                lambda: edit("Delete", tables.remove_rows, runs.candidates(scene)),
                lambda: edit("Fail", runs.fail_rows, some),
                lambda: edit("Goal", plans.with_goal, scene.shown, **goal),
                lambda: edit("Rules", plans.with_rules, rule),
                *[lambda: (self.settle(), "Next" in tabs.pages and tabs.pages["Next"].add.click())]
                * 2,
            ]
        )()

    def survey(self):
        """Draws on a map, and asks about what was drawn."""
        if not self.user.scene.measurements.coordinates:
            self.outcome("map")
        kind = self.random.choice(["boundary", "area", "section"])
        corners = np.reshape([self.random.uniform(-10, 110) for _ in range(8)], (4, 2))
        if self.user.scene.measurements.coordinates:
            self.window.workspace.edit("Draw", survey.with_drawn, kind, corners)
            self.window.tabs.open(self.random.choice(["Area", "Section", "Next"]))

    def calibrate(self):
        self.window.tabs.open("Calibration")
        if self.window.tabs.current == "Calibration":
            readings = self.random.choice(["0.5", "a 2\na 2.2\nb 9", "OVER", "-1e9 10", ""])
            self.window.tabs.pages["Calibration"].readings.setPlainText(readings)

    def dialog(self):
        """Fiddles in the dialog of a figure, a raster or the stacking."""
        exports, scene = self.window.exports, self.user.scene
        restack = partial(self.window.documents.importer.restack, scene)
        self.random.choice([exports.figure, exports.raster, *[restack] * bool(scene.table)])()
        self.let_work_finish()
        if (dialog := self.user.front) is self.window:
            return
        for kind in (Choice, QCheckBox, QLineEdit) * 2:
            if usable := [w for w in dialog.findChildren(kind) if w.isEnabled()]:
                self.use(self.random.choice(usable), Qt.Key.Key_Tab)  # Return would ask for a file.
        self.let_work_finish()

    def horizon(self):
        """Drags the handle at the end of the forecast, if it is in view."""
        canvas = self.window.canvas
        if canvas.isVisible() and (across := canvas.handle.across) is not None:
            on_it = canvas.plot.box.scenePos() + QPointF(across, 8)
            self.user.drag(canvas.viewport().mapTo(self.window, on_it.toPoint()), self.somewhere())

    def sorted_sheet(self):
        """An edit of a sorted table changes the row that was shown, and no other.

        Its keys give the workers no turn, in which a file that is being opened could arrive.
        """
        user = self.user
        user.press("Escape")  # Qt would take the last action's Shift to be still held.
        self.window.tabs.open("Data")
        view = self.window.tabs.pages["Data"].sheet.view
        if user.front is not self.window or not len(table := user.scene.table):
            return
        model, column = view.model(), self.random.randrange(len(table.columns))
        view.horizontalHeader().sectionClicked.emit(self.random.randrange(len(table.columns)))
        if model._sorting:  # A long table is sorted in a thread, which takes no turns.
            model._sorting.result()
            model._collect()
        position = self.random.randrange(len(table))
        row = int(model.headerData(position, Qt.Orientation.Vertical).split()[-1]) - 1
        view.setFocus()
        view.setCurrentIndex(model.index(len(table), column))
        view.setCurrentIndex(model.index(position, column))
        expected, uses = cells_of(table), table.uses.array.copy()
        action = self.random.choice(["type", "paste", "mask", "delete"])
        if action in ("type", "paste"):
            if table.columns[column].kind != "number" or table.columns[column].formula:
                return
            expected[row, column] = 0.75
            if action == "type":
                model.setData(view.currentIndex(), "0.75")
            else:
                QApplication.clipboard().setText("0.75")
                QTest.keyClick(view, Qt.Key.Key_V, CONTROL)
        elif action == "delete":
            expected = np.delete(expected, row, axis=0)
            QTest.keyClick(view, Qt.Key.Key_Delete)
        elif uses[row] == Use.FITTED:
            uses[row] = Use.MASKED
            QTest.keyClick(view, Qt.Key.Key_K, CONTROL)
            assert_array_equal(user.scene.table.uses.array, uses)
        typed = [not column.formula for column in table.columns]
        found, about = cells_of(user.scene.table), f"{action}: {user.notices}"
        assert_array_equal(found[:, typed], expected[:, typed], about)

    def form(self):
        """Fills in a form about a column or an axis. If it refuses, it is closed afterwards."""
        scene, own = self.user.scene, (self.window, self.window.workspace)
        index = self.random.randrange(len(scene.table.columns))
        shown = self.random.choice([*scene.measurements.inputs, scene.measurements.y])
        name = self.random.choice(["a", "b", "x", "row", "<b>&", shown.name])
        formula = self.random.choice(FORMULAS).format(scene.table.columns[index].name)
        ends = self.random.choice([("", ""), ("0", "1"), ("0.2", ""), ("-3", "250"), ("2021", "")])
        opener, texts = self.random.choice(
            [
                (lambda: add_empty(*own), [name]),
                *[(lambda: FormulaForm(*own).open(), [name, "", formula])] * 2,
                (lambda: table_forms.rename_column(*own, index), [name]),
                (lambda: table_forms.scale_column(*own, index), ["1", "2"]),
                *[(lambda: axis.edit_axis(*own, shown), [name, *ends])] * 3,
            ]
        )
        opener()
        form = self.user.front
        for field, text in zip(form.findChildren(QLineEdit), texts, strict=False):
            field.setText(text)
        for tick in form.findChildren(QCheckBox):
            if tick.isVisible() and self.random.random() < 0.3:
                tick.click()
        form.submit()

    def choose_from(self, menu):
        menu.aboutToShow.emit()
        if actions := [a for a in menu.actions() if a.isEnabled() and a.text()]:
            self.random.choice(actions).trigger()

    def document(self):
        documents = self.window.documents
        self.random.choice(
            [
                documents.new,
                lambda: documents.new(2),
                self.window.library.start_tour,
                lambda: self.user.menu("Model", "Automatic model"),
                *[lambda: documents.open(self.random.choice(sorted(self.folder.glob("*.*"))))] * 4,
            ]
        )()

    def close_what_opened(self):
        if popup := QApplication.activePopupWidget():
            popup.close()
            self.choose_from(popup)
        while (front := self.user.front) is not self.window:
            if front is self.window.documents.question:
                front.done(
                    self.random.choice(
                        [front.StandardButton.Discard] * 3 + [front.StandardButton.Cancel]
                    )
                )
            elif front is self.window.documents.importer.preview:
                front.accept()
            else:
                front.reject()
        self.window.activateWindow()
        QApplication.processEvents()

    def settle(self):
        if any(own.model.thorough for own in self.user.scene.responses):
            # The walk would spend its time in the search.
            self.window.fits.stop_training()
        for _ in range(3):  # opening takes a reading, a preview and a question
            self.let_work_finish()
            self.close_what_opened()
        self.let_work_finish()

    def let_work_finish(self):
        for _ in range(MAX_ROUNDS):
            self.turns.deal(haste=50)
            self.user.settle()
            if not self.user.busy:
                return
        pytest.fail("the work never ends")

    def assert_nothing_is_stale(self):
        frame, scene = self.window.frames.frame, self.user.scene
        assert frame.recipe == self.window.fits.recipe
        assert frame.recipe.measurements == scene.measurements
        assert bool(frame.curves or frame.slices or frame.maps or frame.problem)
        if curve := frame.main:
            assert self.user.picture.frame is frame
            assert np.isfinite(curve.prediction.mean).all()
            if frame.fit:
                # At the very same x: with next to no noise, rounding depends on their number.
                x = course_of(scene).at(curve.x) if scene.against_time else curve.x
                if frame.grouping:
                    x = np.insert(x[:, None], frame.grouping.input, curve.group.code, axis=1)
                fresh = fit_of(frame.recipe).predict(x)
                drawn, slack = curve.prediction.centre, 1e-3 * fresh.spread.max()
                about = f"{frame.fit} by {frame.fit.solver}: {frame.recipe.model}"
                assert_allclose(fresh.centre, drawn, 1e-6, slack, err_msg=about)

    def assert_the_forecast_is_current(self):
        tab, scene = self.window.tabs.pages.get("Predict"), self.user.scene
        if not (tab and tab.isVisible() and tab.table):
            return
        frame = self.window.frames.frame
        fresh = tab._predict(frame, frame.fit, (asked(scene), self.window.fits.final_recipes)).table
        assert_allclose(cells_of(tab.table), cells_of(fresh), 1e-6)
        if self.window.canvas.isVisible():
            assert self.window.canvas.handle.horizon == horizon_of(scene)

    def assert_the_curves_are_possible(self):
        frame = self.window.frames.frame
        for curve in frame.mains if frame.fit else ():
            scale, bands = frame.fit.transform, filter(None, (curve.function, curve.observed))
            if scale.closed or frame.fit.model.likelihood.counted:
                ends = (end for band in bands for end in (band.low, band.high))
                for y in curve.prediction.estimate, curve.samples, *ends:
                    assert ((scale.low <= y) & (y <= scale.high)).all()

    def assert_the_runs_are_listed(self):
        tab, scene = self.window.tabs.pages.get("Next"), self.user.scene
        if (
            tab
            and tab.isVisible()
            and tab.proposal
            and (scene.has_candidates or scene.list_used_up)
        ):
            listed = scene.measurements.places(runs.candidates(scene))
            assert {*map(tuple, tab.proposal.x)} <= {*map(tuple, listed)}

    def assert_the_responses_agree(self):
        scene, fits = self.user.scene, self.window.fits
        assert not fits.busy
        shared = [(m.table.columns, m.roles.x, m.roles.subject) for m in scene_measurements(scene)]
        assert shared == shared[:1] * len(shared)
        assert [recipe.measurements for recipe in fits.final_recipes] == scene_measurements(scene)

    def assert_formulas_hold(self):
        """Where a formula has no result, a clicked or planned value may stand in."""
        table = self.user.scene.table
        for index in (i for i, column in enumerate(table.columns) if column.formula):
            fresh = table.recomputed(index).columns[index].values
            known = np.isfinite(fresh)
            assert_allclose(table.columns[index].values[known], fresh[known], 1e-9, 1e-9)

    def assert_it_is_saved_whole(self):
        def plain(value):
            return records.write(value, lambda cells: cells.array.tobytes())

        kept, path = self.window.documents.project, self.folder / "kept.gpdesk"
        project.save(path, kept)
        assert plain(project.load(path)) == plain(kept)


@pytest.fixture
def walker(user, tmp_path):
    """After each action, the work in the background gets one round, and is often not done."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        walker = Walker(user, tmp_path, monkeypatch)
        with user.hurried(walker.turns.deal):
            yield walker
        walker.turns.end()


@pytest.mark.filterwarnings("error")
def test_no_walk_crashes_hangs_goes_stale_or_grows(walker):
    counts = []
    walker.begin()
    for step in range(1, STEPS + 1):
        walker.step()
        if step % 10 == 0:
            walker.settle()
            walker.assert_nothing_is_stale()
            walker.assert_the_forecast_is_current()
            walker.assert_the_curves_are_possible()
            walker.assert_the_runs_are_listed()
            walker.assert_the_responses_agree()
            walker.assert_formulas_hold()
            walker.assert_it_is_saved_whole()
            gc.collect(0)
        if step % 1000 == 0:
            gc.collect()
            counts.append(sys.getallocatedblocks())
    if len(counts) > 2:  # by the second count, every tab and library has been loaded
        print("Python's allocated blocks, every 1,000 steps:", counts)
        assert counts[-1] < 1.25 * counts[1]
    walker.user.press("Ctrl+3", "Ctrl+F")  # the fixture then closes the window while it is busy
