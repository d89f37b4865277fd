"""Run, test or check gpdesk from a checkout, setting up whatever that needs.

python packaging/dev.py run [FILE or gpdesk arguments]
python packaging/dev.py test [pytest arguments]
python packaging/dev.py check
python packaging/dev.py bench [benchmark names]
python packaging/dev.py bench fitting [options, or --help]
"""

import hashlib
import importlib.util
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# An old Python must be able to parse this whole file to get here: so no `:=` and no `match`.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"gpdesk needs Python 3.11 or newer, and this is Python {sys.version.split()[0]}.")

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "gpdesk-installed"

FONT = "a font"
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")

# What Qt's wheels expect of the system, and the package that has it for apt and for pacman.
# dnf finds a package by the name of its library.
PACKAGES = {
    FONT: ("fonts-dejavu-core", "ttf-dejavu"),
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libX11.so.6": ("libx11-6", "libx11"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libfreetype.so.6": ("libfreetype6", "freetype2"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libgthread-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libwayland-client.so.0": ("libwayland-client0", "wayland"),
    "libwayland-cursor.so.0": ("libwayland-cursor0", "wayland"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-render.so.0": ("libxcb-render0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-shm.so.0": ("libxcb-shm0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxcb.so.1": ("libxcb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libzstd.so.1": ("libzstd1", "zstd"),
}
# Programs against which the tests hold what gpdesk writes, with their packages likewise.
ORACLES = {"gdalinfo": ("gdal-bin", "gdal")}


def say(message: str) -> None:
    # Standard output belongs to the command: `run fit --json` may be in a pipe.
    print(message, file=sys.stderr, flush=True)


def succeeds(command: list[str]) -> bool:
    return subprocess.call(command, stdout=sys.stderr) == 0


# The virtual environment


def prepare_environment(*, dev: bool) -> None:
    """Make .venv hold the project, editable, and with `dev` its development tools too."""
    # An editable install remembers where the checkout was, so moving it counts as a change.
    recipe = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    installed = STAMP.read_text().split() if STAMP.exists() and PYTHON.exists() else []
    wanted = [recipe, "dev"] if dev else [recipe]
    if set(wanted) <= set(installed):
        return
    if not environment_works():
        create_environment()
    STAMP.unlink(missing_ok=True)  # written last, so that an interrupted install is tried again
    say("Installing gpdesk and its libraries into .venv; the first time takes a minute or two.")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if not succeeds([*pip, "--editable", f"{ROOT}[dev]" if dev else str(ROOT)]):
        sys.exit("pip could not install gpdesk, for the reason above. Fix that and try again.")
    prefer_openblas(PYTHON)
    STAMP.write_text(" ".join(wanted))


def prefer_openblas(python: Path) -> None:
    """On Apple silicon, swap SciPy for the same version's wheel for older systems.

    That one has OpenBLAS. The wheel that pip picks from macOS 14 on links Apple's Accelerate,
    whose Cholesky factorisation has crashed at random.
    """
    if (sys.platform, platform.machine()) != ("darwin", "arm64"):
        return
    probe = "from importlib.metadata import version; print(version('scipy'))"
    version = subprocess.check_output([python, "-c", probe], text=True).strip()
    pip = [str(python), "-m", "pip", "--quiet", "--disable-pip-version-check"]
    scipy = ["--no-deps", "--only-binary=:all:", f"scipy=={version}"]
    with tempfile.TemporaryDirectory() as folder:
        download = [*pip, "download", "--platform=macosx_13_0_arm64", "--dest", folder, *scipy]
        install = [*pip, "install", "--force-reinstall", "--no-index", "-f", folder, *scipy]
        if not (succeeds(download) and succeeds(install)):
            sys.exit("pip could not install SciPy with OpenBLAS, for the reason above.")


def environment_works() -> bool:
    probe = "import sys, pip.__main__; assert sys.prefix != sys.base_prefix"
    probe += " and sys.version_info >= (3, 11)"
    try:
        return (
            subprocess.run([PYTHON, "-c", probe], capture_output=True, check=False).returncode == 0
        )
    except OSError:
        return False


def create_environment() -> None:
    if not all(map(importlib.util.find_spec, ("venv", "ensurepip"))):
        sys.exit(
            "This Python lacks the venv module. On Debian and Ubuntu, install it with:\n"
            f"    sudo apt-get install python3.{sys.version_info.minor}-venv"
        )
    say("Making the virtual environment .venv.")
    if not succeeds([sys.executable, "-m", "venv", "--clear", str(VENV)]):
        sys.exit(f"Could not make a virtual environment in {VENV}, for the reason above.")


# Qt's system libraries, on Linux


def prepare_system(platforms: list[str], programs: tuple[str, ...] = ()) -> None:
    """Install, or offer to install, what these Qt platforms lack, and these programs.

    Never stops the command: it may work regardless, and gpdesk explains itself if it does not.
    """
    if sys.platform != "linux":
        return
    missing = missing_libraries(platforms) + ([] if has_font() else [FONT])
    missing += [name for name in programs if not shutil.which(name)]
    if not missing:
        return
    say(f"This needs these from the system: {', '.join(missing)}.")
    commands = install_commands(missing)
    if not commands:
        say("Install them with your package manager.")
        return
    root = os.geteuid() == 0
    if not root:
        commands = [["sudo", *command] for command in commands]
    say("To install them:" if not root else "Installing them:")
    for command in commands:
        say(f"    {shlex.join(command)}")
    if root or (shutil.which("sudo") and agrees("Run that now?")):
        # One unreachable source fails `apt-get update`, yet seldom the install that follows.
        outcomes = [succeeds(command) for command in commands]
        if not outcomes[-1]:
            say("They could not be installed, so Qt may not start, or some tests may skip.")


def window_platforms() -> list[str]:
    """The Qt platform plugins that a window may be opened with."""
    chosen = os.environ.get("QT_QPA_PLATFORM")
    if chosen:
        return [entry.partition(":")[0] for entry in chosen.split(";")]
    return ["xcb", "wayland"] if os.environ.get("WAYLAND_DISPLAY") else ["xcb"]


def missing_libraries(platforms: list[str]) -> list[str]:
    binaries = [
        binary
        for qt in VENV.glob("lib/python*/site-packages/PySide6/Qt")
        for binary in (
            *qt.glob("lib/libQt6Gui.so.6"),
            *(plugin for name in platforms for plugin in qt.glob(f"plugins/*/libq{name}.so")),
        )
    ]
    if not binaries or not shutil.which("ldd"):
        return []
    report = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False)
    return sorted(set(re.findall(r"(\S+) => not found", report.stdout)))


def has_font() -> bool:
    folders = (Path(folder).expanduser() for folder in FONT_FOLDERS)
    if any(any(folder.rglob("*.[ot]t[fc]")) for folder in folders):
        return True
    # Some systems keep their fonts elsewhere, and only fontconfig knows where.
    return bool(shutil.which("fc-list") and subprocess.getoutput("fc-list 2>/dev/null"))


def install_commands(missing: list[str]) -> list[list[str]]:
    """The commands that install what is missing, or none if we do not know them."""
    packages = {**PACKAGES, **ORACLES}
    known = [packages[name] for name in missing if name in packages]
    if known and shutil.which("apt-get"):
        names = sorted({apt for apt, _ in known})
        install = ["apt-get", "install", "--yes", "--no-install-recommends", *names]
        return [["apt-get", "update"], install]
    if shutil.which("dnf"):
        by_name = {FONT: "dejavu-sans-fonts", "gdalinfo": "gdal"}
        names = [by_name.get(name, f"{name}()(64bit)") for name in missing]
        return [["dnf", "install", "--assumeyes", *names]]
    if known and shutil.which("pacman"):
        names = sorted({pacman for _, pacman in known})
        return [["pacman", "--sync", "--needed", "--noconfirm", *names]]
    return []


def agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


# The commands


def hand_over(*arguments: str) -> int:
    """Become the environment's Python, so that signals and the exit status are its own."""
    command = [str(PYTHON), *arguments]
    if os.name == "posix":
        os.execv(PYTHON, command)
    return subprocess.call(command)  # Windows has no true exec


def run(arguments: list[str]) -> int:
    prepare_environment(dev=False)
    if not arguments or not (arguments[0] in ("table", "fit") or arguments[0].startswith("-")):
        prepare_system(window_platforms())
    # -P: the user's folder, kept for relative file names, must not shadow any module.
    return hand_over("-P", "-m", "gpdesk", *arguments)


def test(arguments: list[str]) -> int:
    prepare_environment(dev=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    prepare_system(window_platforms(), tuple(ORACLES))
    os.chdir(ROOT)
    if not arguments and (os.cpu_count() or 1) >= 2:
        # Each process holds Qt and long tables of its own, so memory limits their number.
        arguments = ["--numprocesses=logical", "--maxprocesses=4"]
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the processes already fill the cores
    return hand_over("-m", "pytest", *arguments)


def check(arguments: list[str]) -> int:
    if arguments:
        say("`check` takes no arguments.")
        return 2
    prepare_environment(dev=True)
    checks = {
        "ruff check": ["-m", "ruff", "check"],
        "ruff format": ["-m", "ruff", "format", "--check"],
        "mypy": ["-m", "mypy"],
        # It has no -m, and its script stops working when the checkout is moved.
        "lint-imports": ["-c", "from importlinter import cli; cli.lint_imports_command()"],
    }
    failed = []
    for name, command in checks.items():
        say(f"== {name}")
        if subprocess.call([PYTHON, *command], cwd=ROOT) != 0:
            failed.append(name)
    say(f"Failed: {', '.join(failed)}." if failed else "Every check passed.")
    return 1 if failed else 0


def bench(arguments: list[str]) -> int:
    prepare_environment(dev=True)
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    prepare_system(window_platforms() if has_display else ["offscreen"])
    # These hold OpenBLAS to one processor's kernels; users get those of their own.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    os.chdir(ROOT)
    fitting = not arguments or "fitting" in arguments
    if fitting and not {"--alone", "--list", "--help", "-h"} & set(arguments):
        prepare_peers()
    if arguments[:1] == ["fitting"]:  # it has options of its own
        return hand_over("-m", "tests.benchmarks.fitting", *arguments[1:])
    return hand_over("-m", "tests.benchmarks", *arguments)


def prepare_peers() -> None:
    """Give the peers an environment of their own, so that their pins never touch gpdesk's.

    Never stops the command: the benchmark names a peer that is missing.
    """
    import tomllib  # which an old Python lacks

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    peers = project["optional-dependencies"]["peers"]
    folder = ROOT / ".venv-peers"
    python, stamp = folder / PYTHON.relative_to(VENV), folder / "peers-installed"
    if python.exists() and stamp.exists() and stamp.read_text().splitlines() == peers:
        return
    say(f"Installing the benchmarks' peers into {folder.name}; the first time takes a few minutes.")
    if not python.exists() and not succeeds([sys.executable, "-m", "venv", "--clear", str(folder)]):
        return
    pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    installed = peers if succeeds([*pip, *peers]) else [p for p in peers if succeeds([*pip, p])]
    stamp.write_text("\n".join(installed))


COMMANDS = {"run": run, "test": test, "check": check, "bench": bench}


def main(arguments: list[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        return COMMANDS[arguments[0]](arguments[1:])
    say(__doc__ or "")
    return 0 if arguments in (["-h"], ["--help"]) else 2


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
