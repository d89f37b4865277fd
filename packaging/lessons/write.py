"""Rebuilds every lesson under resources/lessons/: python packaging/lessons/write.py [FOLDER]"""

import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import made_up
import measured
import outcomes
import primer

from gpdesk.assets import asset
from gpdesk.files.projects import project
from gpdesk.scene.scene import Lesson, Step

LESSONS = (
    primer.four_samples,
    primer.no_covariance,
    primer.length_and_smoothness,
    primer.conditioning,
    primer.training,
    measured.bike_riders,
    made_up.two_bands,
    made_up.two_explanations,
    measured.mauna_loa,
    made_up.many_points,
    outcomes.classification,
    outcomes.how_automatic_chooses,
)


def write(lesson: Lesson, number: int, folder: Path) -> None:
    """The Learn menu reads the title from the file's name, so later capitals are kept."""
    lesson = replace(lesson, steps=tuple(map(typeset, lesson.steps)))
    words = (lesson.title[0].lower() + lesson.title[1:]).replace(" ", "-")
    path = folder / f"{number:02}-{words}{project.SUFFIX}"
    project.save(path, project.Project(replace(lesson.step.scene, lesson=lesson), lesson.step.view))
    repack(path)


def typeset(step: Step) -> Step:
    """No line may break inside "x = 0"."""
    return replace(step, text=step.text.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"))


def repack(path: Path) -> None:
    """Compress the archive and drop its dates, so that an unchanged lesson is an unchanged file."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else asset("lessons")
    folder.mkdir(parents=True, exist_ok=True)
    for number, build in enumerate(LESSONS, 1):
        write(build(), number, folder)
