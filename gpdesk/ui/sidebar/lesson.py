"""The side panel of a lesson: its current step, Back and Next, and the lesson editor."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QStackedWidget, QWidget

from gpdesk.scene.edits import teaching
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.learning import Library
from gpdesk.ui.widgets.layouts import hbox, panel, scroll_area, vbox
from gpdesk.ui.widgets.looks import configured, icon_button, muted_label, plain_label, push_button


class LessonPanel(QWidget):
    """`viewpoint` gives the window's present view and open tab, which a step remembers."""

    arrived = Signal(object)  # the step that is now shown
    left = Signal()

    def __init__(
        self, workspace: Workspace, library: Library, viewpoint: Callable[[], tuple[View, str]]
    ) -> None:
        super().__init__()
        self._workspace, self._library, self._viewpoint = workspace, library, viewpoint
        self._place: object = None
        self.position, self.heading = muted_label(), plain_label(wrap=True, bold=True)
        self.text = configured(plain_label(wrap=True), alignment=Qt.AlignmentFlag.AlignTop)
        self.writing = configured(icon_button("edit", "Edit this lesson"), checkable=True)
        leave = icon_button("close", "Leave the lesson, and keep the plot")
        leave.clicked.connect(self._leave)
        self.back = push_button("Back", partial(self.step, -1))
        self.next = push_button("Next", partial(self.step, 1))
        self.onward = push_button("Next lesson", self._go_on)
        pages = QStackedWidget()
        pages.addWidget(self._reader())
        pages.addWidget(self._editor())
        self.writing.toggled.connect(pages.setCurrentIndex)
        top = hbox((self.position, 1))
        for button in self.writing, leave:
            top.addWidget(button, 0, Qt.AlignmentFlag.AlignTop)
        self.setLayout(vbox(top, (pages, 1), hbox(self.back, self.next, self.onward)))
        workspace.opened.connect(self._forget)
        workspace.changed.connect(self._show)

    def step(self, by: int) -> None:
        lesson = self._workspace.scene.lesson
        if lesson and 0 <= lesson.at + by < len(lesson.steps):
            self._workspace.edit("Change step", teaching.go_to_step, lesson.at + by)

    def add_step(self) -> None:
        self._workspace.edit("Add step", teaching.add_step, *self._viewpoint())
        self.writing.setChecked(True)
        self.title_field.setFocus()
        self.title_field.selectAll()

    def take_focus(self) -> None:
        """Focus Next, so that the space bar goes on through the lesson."""
        if not self.writing.isChecked():
            (self.next if self.next.isEnabled() else self.back).setFocus()

    def _reader(self) -> QWidget:
        scroll = scroll_area(panel(vbox(self.heading, (self.text, 1))))
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        return scroll

    def _editor(self) -> QWidget:
        """Each keystroke is an edit, so that nothing typed can be lost."""
        edit, page = self._workspace.edit, QWidget()
        self.lesson_field = configured(QLineEdit(), accessibleName="Lesson title")
        self.title_field = configured(QLineEdit(), accessibleName="Step title")
        hint = "What should the reader notice or try here?"
        self.text_field = QPlainTextEdit(tabChangesFocus=True, placeholderText=hint)
        self.text_field.setAccessibleName("Step text")
        for line in self.lesson_field, self.title_field:
            line.setPlaceholderText(line.accessibleName())
            line.textEdited.connect(partial(self._entitle, line))
        self.text_field.textChanged.connect(self._write)
        move = partial(edit, "Move step", teaching.move_step_earlier)
        self.earlier = push_button("Move earlier", move)
        reminder = "This step keeps its old plot until you use this one."
        self.reminder = plain_label(reminder, wrap=True)
        capture = push_button("Use this plot", self._capture)
        delete = push_button("Delete step", partial(edit, "Delete step", teaching.remove_step))
        buttons = capture, push_button("Add a step", self.add_step), self.earlier, delete
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 0, 0)
        for row, field in enumerate((self.lesson_field, self.title_field, self.text_field)):
            grid.addWidget(field, row, 0, 1, 2)
        for i, button in enumerate(buttons):
            grid.addWidget(button, 4 + i // 2, i % 2)
        grid.addWidget(self.reminder, 3, 0, 1, 2)
        return page

    def _entitle(self, field: QLineEdit, title: str) -> None:
        change = teaching.with_title if field is self.lesson_field else teaching.with_step
        self._workspace.type_into(field, change, title=title)

    def _write(self) -> None:
        field = self.text_field
        self._workspace.type_into(field, teaching.with_step, text=field.toPlainText())

    def _go_on(self) -> None:
        lesson = self._workspace.scene.lesson
        if path := lesson and self._library.after(lesson):
            self._library.open_lesson(path)

    def _leave(self) -> None:
        self._workspace.edit("Leave lesson", replace, lesson=None)
        self.left.emit()

    def _capture(self) -> None:
        view, tab = self._viewpoint()
        scene = replace(self._workspace.scene, lesson=None)
        self._workspace.edit("Update step", teaching.with_step, scene=scene, view=view, tab=tab)

    def _forget(self) -> None:
        self._place = None
        self.writing.setChecked(False)

    def _show(self, scene: Scene) -> None:
        lesson = scene.lesson
        self.setVisible(lesson is not None)
        if lesson is None:
            return
        step = lesson.step
        self.position.setText(f"{lesson.title}\nStep {lesson.at + 1} of {len(lesson.steps)}")
        self.heading.setText(step.title)
        self.text.setText(step.text)
        for field, text in (self.lesson_field, lesson.title), (self.title_field, step.title):
            if field.text() != text:
                field.setText(text)
        if self.text_field.toPlainText() != step.text:
            with QSignalBlocker(self.text_field):
                self.text_field.setPlainText(step.text)
        self.reminder.setVisible(replace(scene, lesson=None) != step.scene)
        self.back.setEnabled(lesson.at > 0)
        self.earlier.setEnabled(lesson.at > 0)
        self.next.setEnabled(lesson.at + 1 < len(lesson.steps))
        self.onward.setVisible(not self.next.isEnabled() and bool(self._library.after(lesson)))
        self.next.setVisible(self.onward.isHidden())
        if (place := (lesson.at, len(lesson.steps))) != self._place:
            self._place = place
            self.arrived.emit(step)
