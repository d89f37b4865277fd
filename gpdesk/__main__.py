"""Chooses the window or the command, and imports only the one it needs."""

import gc
import os
import sys
from pathlib import Path

from gpdesk import log

COMMANDS = ("table", "fit", "plan")
DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def main() -> int:
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:  # as on Windows, in a program without a console
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    try:
        return _choose(sys.argv[1:])
    except Exception as error:
        log.unexpected(error)
        raise


def _choose(arguments: list[str]) -> int:
    if arguments and (arguments[0] in COMMANDS or arguments[0].startswith("-")):
        from gpdesk.cli import run

        return run(arguments)
    if len(arguments) > 1:
        return _refuse(
            f"expected one file, or a command ({', '.join(COMMANDS)}), "
            f"but got {len(arguments)} arguments; see `gpdesk --help`."
        )
    return _open_window(Path(arguments[0]) if arguments else None)


def _open_window(path: Path | None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, DISPLAY_VARIABLES)):
        return _refuse(
            "there is no display to open the window on; "
            "start it from a desktop, or use `gpdesk fit FILE`, which needs none."
        )
    gc.disable()  # The window collects from a timer, and a collection here would slow the imports.
    try:
        from gpdesk.ui.application import run
    except ImportError as error:
        library, _, reason = str(error).partition(": ")
        if not reason.startswith("cannot open shared object file"):
            raise
        return _refuse(
            f"the window needs the system library {library}; "
            "install it with your package manager and try again."
        )
    return run(path)


def _refuse(sentence: str) -> int:
    print(f"gpdesk: {sentence}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
