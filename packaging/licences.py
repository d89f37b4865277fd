"""Gathers the licence of everything in a bundle, for the About box."""

import json
import platform
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

_NOTICES = "licen", "copying", "notice"
_QT = "See the entries Qt, LGPL-3.0 and GPL-3.0."
# These wheels carry no text. resources/licences has it.
_ELSEWHERE = {"pyside6_essentials": _QT, "shiboken6": _QT}


def gather(sources: Iterable[str], folder: Path) -> list[Path]:
    """One text for each distribution or system package that one of the files comes from."""
    files = {Path(source) for source in sources}
    texts = {f"Python {platform.python_version()}": _of_python()}
    for distribution in metadata.distributions():
        owned = {Path(str(file.locate())) for file in distribution.files or ()}
        if owned & files or distribution.name == "pyinstaller":  # whose loader is the executable
            texts[f"{distribution.name} {distribution.version}"] = _of_distribution(distribution)
        files -= owned
    texts.update(_of_system([file for file in files if ".so" in file.suffixes]))
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return [folder / f"{name}.txt" for name in texts]


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _of_python() -> str:
    folders = sysconfig.get_path("stdlib"), sys.base_prefix
    return _read(next(path for folder in folders for path in Path(folder).glob("LICENSE*.txt")))


def _of_distribution(distribution: metadata.Distribution) -> str:
    records = [file for file in distribution.files or () if file.parts[0].endswith(".dist-info")]
    records.sort(key=lambda file: len(file.parts))
    parts = [
        f"== {file.name}\n\n{_read(Path(str(file.locate())))}"
        for file in records
        if any(word in "/".join(file.parts[1:]).lower() for word in _NOTICES)
    ]
    if pointer := _ELSEWHERE.get(distribution.name.lower()):
        parts.insert(0, pointer)
    if not parts:
        sys.exit(f"{distribution.name} has no licence text. Add one to resources/licences.")
    for file in records:
        if file.name.endswith(".cyclonedx.json"):  # what a Rust extension is compiled from
            components = json.loads(file.read_text())["components"]
            parts.append("== Built from\n\n" + "\n".join(map(_component, components)))
    return "\n\n".join(parts)


def _component(component: dict) -> str:
    terms = " ".join(each.get("expression", "") for each in component.get("licenses", ()))
    return f"{component['name']} {component['version']}: {terms}  {component.get('author', '')}"


def _of_system(libraries: list[Path]) -> Iterator[tuple[str, str]]:
    """Python's own files belong to no package, unless it is the system's Python."""
    if not shutil.which("dpkg-query"):
        return
    for library in libraries:
        # dpkg may know /usr/lib as /lib.
        pattern = "*" + str(library.resolve()).removeprefix("/usr")
        command = ["dpkg-query", "--search", pattern]
        if owner := subprocess.run(command, capture_output=True, text=True, check=False).stdout:
            package = owner.partition(":")[0]
            yield package, _read(Path("/usr/share/doc", package, "copyright"))
