"""Use the bundle that build.py left, as a person would, and fail if it lacks anything."""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

import exercises
import screen
from installation import Installation, expect
from product import BUNDLE, ROOT
from windows import WINDOW

# Qt carries on without these, with blank icons or without a kind of screen.
_PLUGINS = {
    "linux": ("qsvg", "qsvgicon", "qwayland", "xdg-shell"),
    "win32": ("qsvg", "qsvgicon"),
    "darwin": ("qsvg", "qsvgicon"),
}
# Libraries under the plain GPL that Python, Qt or a numerical wheel could bring along.
_GPL = re.compile(
    r"readline|gdbm|fftw|Qt6?(Charts|DataVis|Graphs|Lottie|Quick3D|VirtualKey|WaylandCompositor)"
)


def inspect(bundle: Path) -> None:
    names = {path.stem.removeprefix("lib") for path in bundle.rglob("*")}
    for plugin in _PLUGINS[sys.platform]:
        expect(plugin in names, f"has the plugin {plugin}")
    expect(not names & {"Qt6Network", "QtNetwork", "Qt6Network.so", "tls"}, "has no Qt Network")
    expect(not any(map(_GPL.search, names)), "has no library under the plain GPL")
    source, bundled = ROOT / "resources", next(bundle.rglob("gpdesk/resources"))
    resources = [path.relative_to(source) for path in source.rglob("[!.]*.*")]
    expect(all((bundled / name).exists() for name in resources), "has every resource")
    for library in "numpy", "tifffile":
        expect(any(bundled.glob(f"licences/{library} *")), f"has the licence of {library}")


def on_linux(bundle: Path, folder: Path) -> None:
    with screen.x11() as x11:
        environment = {"HOME": str(folder), "DISPLAY": x11.display, "LANG": "C.UTF-8"}
        program, log = [bundle / "gpdesk"], folder / ".local/state/gpdesk/gpdesk.log"
        gpdesk = Installation(program, program, environment, folder, log)
        exercises.command(gpdesk)
        exercises.window(gpdesk, x11)


def on_windows(bundle: Path, folder: Path) -> None:
    programs = [bundle / "gpdesk.exe"], [bundle / f"{WINDOW}.exe"]
    environment = os.environ | {"LOCALAPPDATA": str(folder)}
    gpdesk = Installation(*programs, environment, folder, folder / "gpdesk/Logs/gpdesk.log")
    exercises.command(gpdesk)
    exercises.opening(gpdesk, "windows")


def on_macos(bundle: Path, folder: Path) -> None:
    program, log = [bundle / "Contents/MacOS/gpdesk"], folder / "Library/Logs/gpdesk/gpdesk.log"
    gpdesk = Installation(program, program, os.environ | {"HOME": str(folder)}, folder, log)
    exercises.command(gpdesk)
    exercises.opening(gpdesk, "cocoa")


def main() -> None:
    built = BUNDLE.with_suffix(".app") if sys.platform == "darwin" else BUNDLE
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", nargs="?", type=Path, default=built, help="or an installed one")
    bundle = parser.parse_args().bundle.resolve()
    if not bundle.is_dir():
        parser.error(f"there is no {bundle}; run packaging/build.py first")
    inspect(bundle)
    use = {"linux": on_linux, "win32": on_windows, "darwin": on_macos}[sys.platform]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        use(bundle, Path(folder))


if __name__ == "__main__":
    main()
