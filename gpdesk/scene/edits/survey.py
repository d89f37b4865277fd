"""Changes what is drawn on a map, and how the map is shown and exported."""

from dataclasses import replace
from typing import Any

from gpdesk.scene.scene import Scene


def with_survey(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, survey=replace(scene.survey, **changes))
