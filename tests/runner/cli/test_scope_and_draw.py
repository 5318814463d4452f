import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from matplotlib.image import imread

from seablocks.runner import load

NO_DISPLAY = {
    name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


@on_linux
@pytest.mark.parametrize("environment", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_with_no_display_the_scope_points_to_plot(command, environment):
    done = command("scope", "depth_hold", env=NO_DISPLAY | environment)
    assert done.returncode == 2 and "seablocks run depth_hold --plot" in done.stderr


def test_a_screenshot_needs_no_display(command, tmp_path):
    load("depth_hold").run({"depth": 9}).save(tmp_path / "deep.npz")
    options = "--screenshot", "a.png", "--size", "1000x600", "--dark", "--compare", "deep.npz"
    done = command("scope", "depth_hold", *options, env=NO_DISPLAY | {"QT_SCALE_FACTOR": "2"})
    assert (done.returncode, done.stderr) == (0, "")
    picture = imread(tmp_path / "a.png")[..., :3]
    assert picture.shape == (1200, 2000, 3) and picture.mean() < 0.3
    end_of_first_plot = picture[170:380, 1350:1400]
    assert (end_of_first_plot[..., 0] - end_of_first_plot[..., 2] > 0.4).any()  # The depth, in orange.


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["depth_hold", "--set", "time.stop=.inf"], "--set time.stop=SECONDS"),
        (["missing.npz"], "no such file"),
        (["."], "does not hold a study"),
    ],
)
def test_mistakes_end_the_scope_with_a_message(command, arguments, message):
    done = command("scope", *arguments, "--screenshot", "a.png", env=NO_DISPLAY)
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr


def test_check_reports_the_scope_section(command, write):
    write("d.yaml", "time: {step: 1, stop: 1}\nblocks: {clock: {type: Clock}}\nscope: {plots: [clok]}")
    done = command("check", "d.yaml")
    assert done.returncode == 2 and "d.yaml:3: there is no block 'clok'" in done.stderr


def test_draw_needs_no_qt_and_keeps_text_as_text(write, tmp_path):
    write("a&b$x$.yaml", "outputs: {y: inner}\nblocks: {inner: {type: Clock}}")
    write("d.yaml", "time: {step: 1, stop: 1}\nblocks: {part: {type: a&b$x$.yaml}}")
    without_qt = "import sys; sys.modules['PySide6'] = None; from seablocks.runner.cli import main; main()"
    subprocess.run([sys.executable, "-c", without_qt, "draw", "d.yaml", "-o", "d.svg"], cwd=tmp_path, check=True)
    assert {"part", "a&b$x$.yaml"} <= set(ElementTree.parse(tmp_path / "d.svg").getroot().itertext())


def test_draw_a_subsystem_as_png(command, tmp_path):
    assert command("draw", "rov_survey", "--inside", "pilot", "-o", "p.png", env=NO_DISPLAY).returncode == 0
    assert 0.8 < imread(tmp_path / "p.png")[..., :3].mean() < 0.99
    assert "Did you mean 'pilot'?" in command("draw", "rov_survey", "--inside", "pilto", "-o", "p.png").stderr
