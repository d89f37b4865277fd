"""The window."""

import builtins

import PySide6.QtCore  # noqa: F401 - It installs the hook that is removed below.

# For its `__feature__` imports, which gpdesk does not use, PySide reads the source of every module
# that is imported after it. That would take a tenth of the launch.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
