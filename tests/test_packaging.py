"""The wheel, and the set-up that packaging/dev.py does."""

import ast
import importlib.util
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import pytest
from hatchling.builders.wheel import WheelBuilder

import gpdesk
from gpdesk.assets import asset
from gpdesk.ui.dialogs.manual import PAGES

ROOT = Path(__file__).resolve().parent.parent
DEV = ROOT / "packaging" / "dev.py"

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Qt brings all it needs elsewhere")


def build_wheel(folder, kind):
    [path] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=[kind])
    return Path(path)


def test_a_checkout_finds_its_resources():
    assert asset("icon.svg") == ROOT / "resources" / "icon.svg"


def test_a_wheel_finds_its_resources_outside_the_checkout(tmp_path):
    wheel = build_wheel(tmp_path, "standard")
    site = tmp_path.resolve() / "site"
    shutil.unpack_archive(wheel, site, "zip")
    script = "from gpdesk.assets import asset; print(asset('icon.svg'))"
    icon = Path(
        subprocess.check_output([sys.executable, "-c", script], cwd=site, text=True).strip()
    )
    assert icon == site / "gpdesk" / "resources" / "icon.svg"
    assert icon.read_bytes() == (ROOT / "resources" / "icon.svg").read_bytes()
    assert {p.name for p in site.iterdir()} == {"gpdesk", f"gpdesk-{gpdesk.__version__}.dist-info"}


def test_every_page_of_the_manual_is_in_the_wheel(tmp_path):
    with zipfile.ZipFile(build_wheel(tmp_path, "standard")) as wheel:
        assert not {f"gpdesk/docs/{page}" for page in PAGES} - set(wheel.namelist())


def test_an_editable_install_copies_nothing(tmp_path):
    with zipfile.ZipFile(build_wheel(tmp_path, "editable")) as wheel:
        assert not [name for name in wheel.namelist() if name.startswith("gpdesk/")]


@pytest.fixture
def dev(tmp_path, monkeypatch):
    """dev.py in a checkout of its own, noting in `dev.ran` the commands that it would run."""
    (tmp_path / "packaging").mkdir()
    (tmp_path / "pyproject.toml").write_text("first")
    spec = importlib.util.spec_from_file_location("dev", shutil.copy(DEV, tmp_path / "packaging"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ran = []
    module.platform = SimpleNamespace(machine=lambda: "x86_64")
    module.succeeds = lambda command: module.ran.append(command) or True
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.chdir(tmp_path)
    return module


@pytest.fixture
def ready(dev):
    """The same, with a virtual environment that works."""
    dev.PYTHON.parent.mkdir(parents=True)
    dev.PYTHON.touch()
    dev.environment_works = lambda: True
    return dev


def test_installs_again_only_when_the_project_file_changes(ready):
    ready.prepare_environment(dev=False)
    ready.prepare_environment(dev=False)
    assert len(ready.ran) == 1
    (ready.ROOT / "pyproject.toml").write_text("second")
    ready.prepare_environment(dev=False)
    assert len(ready.ran) == 2


def test_development_tools_are_installed_when_first_needed(ready):
    for needed in (False, True, False, True):
        ready.prepare_environment(dev=needed)
    assert [command[-1] for command in ready.ran] == [str(ready.ROOT), f"{ready.ROOT}[dev]"]


def test_a_failed_install_is_tried_again(ready, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(ready, "succeeds", lambda command: False)
        with pytest.raises(SystemExit, match="could not install"):
            ready.prepare_environment(dev=False)
    ready.prepare_environment(dev=False)
    assert len(ready.ran) == 1


def test_apple_silicon_gets_the_scipy_that_has_openblas(dev):
    dev.sys, dev.platform.machine = SimpleNamespace(platform="darwin"), lambda: "arm64"
    dev.prefer_openblas(Path(sys.executable))
    download, install = dev.ran
    assert {"--platform=macosx_13_0_arm64", f"scipy=={version('scipy')}"} <= set(download)
    assert {"--no-index", download[download.index("--dest") + 1]} <= set(install)


def test_a_half_made_environment_is_made_afresh(dev):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", dev.VENV], check=True)
    dev.prepare_environment(dev=False)
    assert [command[2] for command in dev.ran] == ["venv", "pip"]


def test_a_python_without_venv_is_told_the_remedy(dev, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=r"install python3\.\d+-venv"):
        dev.prepare_environment(dev=False)


def test_an_old_python_is_told_so(monkeypatch):
    source = ast.parse(DEV.read_text(), feature_version=(3, 7))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 7))
        with pytest.raises(SystemExit, match=r"3\.11 or newer"):
            exec(compile(source, DEV, "exec"), {})


@pytest.fixture
def bare(dev, monkeypatch):
    """A Debian machine with no fonts, no EGL and no GL."""
    dev.missing_libraries = lambda platforms: ["libEGL.so.1", "libGL.so.1"]
    dev.has_font = lambda: False
    monkeypatch.setattr(shutil, "which", lambda name: name in ("apt-get", "sudo"))
    return dev


@linux_only
def test_root_installs_missing_libraries_without_asking(bare, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    bare.prepare_system(["xcb"])
    assert bare.ran[-1][:2] == ["apt-get", "install"]
    assert bare.ran[-1][-3:] == ["fonts-dejavu-core", "libegl1", "libgl1"]


@linux_only
@pytest.mark.parametrize(("answer", "programs"), [(True, ["sudo", "sudo"]), (False, [])])
def test_anyone_else_is_shown_the_command_and_asked(bare, monkeypatch, capsys, answer, programs):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    bare.agrees = lambda question: answer
    bare.prepare_system(["xcb"])
    assert "sudo apt-get install" in capsys.readouterr().err
    assert [command[0] for command in bare.ran] == programs


def test_benchmarks_let_openblas_choose_its_own_kernels(ready):
    os.environ.update(OPENBLAS_CORETYPE="Haswell", OPENBLAS_L2_SIZE="512")
    ready.prepare_system = lambda *needs: None
    ready.hand_over = lambda *arguments: arguments
    assert ready.main(["bench", "bike"]) == ("-m", "tests.benchmarks", "bike")
    assert not {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} & set(os.environ)


def test_an_unknown_command_shows_the_usage(dev, capsys):
    assert dev.main(["launch"]) == 2
    assert "dev.py run" in capsys.readouterr().err
