import numpy as np
import pytest

from seablocks.gui.scope.panels.stage import Stage, mean_plane
from seablocks.runner import load
from seablocks.runner.scope_layout import Scenery, diagram_layout, result_layout

TOWED = """
time: {step: 0.01, stop: 2}
blocks:
  fish: {type: AUV, preset: remus100, initial_position: [5, 0, 4]}
  swell: {type: Waves, height: 0.5, period: 6, components: 4}
  floor: {type: Seabed, depth: 8, slope: [0.1, 0]}
  cable: {type: Tether, length: 8, diameter: 0.01, mass_per_length: 0.1, segments: 4}
connections: ["fish -> swell, floor, cable", swell -> fish, cable -> fish]
scope: {speed: unlimited}
"""
ALONE = """
time: {step: 0.01, stop: 2}
blocks:
  fish: {type: AUV, preset: remus100, initial_position: [5, 0, 4]}
scope: {speed: unlimited}
"""
RIDGE = "north,east,depth\n" + "".join(f"{n},{e},{8 - 2 * (n == 3)}\n" for n in (0, 3, 6) for e in (-3, 3))


def test_the_scenery_is_found_in_a_diagram_and_in_its_result(write):
    diagram = load(write("towed.yaml", TOWED))
    expected = Scenery("swell.surface", "floor.depth", "floor.slope", "cable.nodes", "AUV")
    assert diagram_layout(diagram).scenery == result_layout(diagram.run()).scenery == expected


def test_the_stage_lies_on_the_plane_that_was_sounded():
    path = np.array([[0.0, 0, 1], [10, 0, 1], [np.nan, 0, 0]])
    stage = Stage(path[:2], mean_plane(path, np.array([[8, 0.1, 0.5], [9, 0.1, 0.5], [0, 0, 0]])), None)
    np.testing.assert_allclose(stage.beneath(np.array([20.0, 4, 0])), [20, 4, 12])


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [(TOWED, True), (TOWED.replace("depth: 8, slope: [0.1, 0]", "file: ridge.csv"), True), (ALONE, False)],
    ids=["plane", "grid", "open water"],
)
def test_the_view_draws_the_seabed_and_the_tether_where_there_are_any(user, write, text, is_shown):
    write("ridge.csv", RIDGE)
    image = user.open(write("towed.yaml", text)).vehicle.grab().toImage()
    pixels = [image.pixelColor(x, y) for x in range(0, image.width(), 2) for y in range(0, image.height(), 2)]
    sand = sum(25 < each.hue() < 60 and 15 < each.saturation() < 100 for each in pixels)
    cable = sum(300 < each.hue() < 345 and each.saturation() > 60 for each in pixels)
    assert (sand > len(pixels) / 30, cable > 10) == (is_shown, is_shown)
