from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget


def repeated(keys):
    counts = Counter(key.toString() for key in keys if not key.isEmpty())
    return [key for key, count in counts.items() if count > 1]


def test_no_shortcut_is_ever_ambiguous(user):
    """Disabled actions count too, since each is enabled at some time."""
    user.press("F5")  # which adds the page keys
    for name in user.window.tabs.listings:
        user.window.tabs.open(name)
    user.settle()
    actions, own = user.window.findChildren(QAction), Qt.ShortcutContext.WidgetShortcut
    keys = [key for a in actions if a.shortcutContext() != own for key in a.shortcuts()]
    keys += [QKeySequence.mnemonic(menu.text()) for menu in user.window.menuBar().actions()]
    assert not repeated(keys)
    for widget in user.window.findChildren(QWidget):  # Only one at a time has the focus.
        local = [a for a in widget.actions() if a.shortcutContext() == own]
        assert not (local and repeated(keys + [key for a in local for key in a.shortcuts()]))


def test_no_letter_is_underlined_twice_in_a_menu(user):
    for menu in user.window.menuBar().findChildren(QMenu):
        assert not repeated(QKeySequence.mnemonic(action.text()) for action in menu.actions())


@pytest.mark.parametrize(("keys", "rows", "seed"), [("Ctrl+D", 4, 1), ("Del", 0, 0)])
def test_redraw_and_delete_are_told_apart_while_points_are_selected(primer, keys, rows, seed):
    primer.press("Ctrl+A", keys)
    assert (len(primer.scene.table), primer.scene.display.seed) == (rows, seed)
