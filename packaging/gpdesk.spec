"""PyInstaller's recipe. It freezes the installed gpdesk; any arguments are runtime hooks."""

import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.insert(0, CONF["specpath"])
import contents
import licences
import macos
import windows
from product import ICONS, IDENTIFIER, SIGNING_IDENTITY, VERSION
from tools import run

analysis = contents.analysed(
    find_spec("gpdesk.__main__").origin,
    # zoneinfo imports tzdata by name, where the system has no rules of summer time.
    hiddenimports=[*collect_submodules("gpdesk", on_error="raise"), *collect_submodules("tzdata")],
    datas=[*collect_data_files("gpdesk"), *collect_data_files("tzdata")],
    runtime_hooks=sys.argv[1:],
)
sources = [source for _, source, _ in (*analysis.pure, *analysis.binaries, *analysis.datas)]
analysis.datas += [
    (f"gpdesk/resources/licences/{path.name}", str(path), "DATA")
    for path in licences.gather(sources, Path(CONF["workpath"], "licences"))
]
modules = PYZ(analysis.pure)


def executable(name: str, **options: object) -> EXE:
    return EXE(modules, analysis.scripts, name=name, exclude_binaries=True, upx=False, **options)


def folder(*executables: EXE) -> COLLECT:
    return COLLECT(*executables, analysis.binaries, analysis.datas, name="gpdesk")


if sys.platform == "win32":
    icon = str(ICONS / "gpdesk.ico")
    looks = {"icon": icon, "version": windows.version_resource()}
    folder(executable("gpdesk", **looks), executable(windows.WINDOW, console=False, **looks))
elif sys.platform == "darwin":
    from PyInstaller.building.osx import BUNDLE

    BUNDLE(
        folder(executable("gpdesk", console=False, codesign_identity=SIGNING_IDENTITY)),
        name="gpdesk.app",
        icon=str(ICONS / "gpdesk.icns"),
        bundle_identifier=IDENTIFIER,
        version=VERSION,
        info_plist=macos.PROPERTIES,
    )
else:
    inside = Path(folder(executable("gpdesk")).name, "_internal")
    # Only Python's own files: stripping breaks the libraries that the wheels have patched.
    run("strip", *inside.glob("libpython*"), *inside.glob("python3*/lib-dynload/*.so"))
