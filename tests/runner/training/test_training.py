import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("torch")

from seablocks.runner import DiagramError
from seablocks.runner.locating import bundled_recipes
from seablocks.runner.training.batches import Track, present, vary_motion
from seablocks.runner.training.data import prepare, split
from seablocks.runner.training.fitting import fit
from seablocks.runner.training.recipe import read_recipe
from seablocks.runner.training.settings import Augmentation
from seablocks.runner.training.train import train

FROM_RUNS = """
network: {type: VelocityNet, imu: false, hidden: 8, fallback_steps: 40}
dvl: {tilt: 30 * deg, period: 0.5, noise: 0.1}
runs: {diagram: swaying.yaml, count: 4, velocity: motion}
schedule: {epochs: 40, windows: 8, pings: 40, learning_rate: 0.02, decay: one_cycle}
"""
SWAYING = """
time: {step: 0.5, stop: 100}
blocks:
  motion: {type: GaussMarkov, size: 3, mean: [1, 0, 0], std: 0.2, time_constant: 200}
  dvl: {type: DVL, tilt: 30 * deg, period: 0.5, noise: 0.1}
connections: [motion -> dvl.velocity]
"""
FROM_LOGS = """
network: {type: VelocityNet, imu_bins: 2, fallback_steps: 2}
dvl: {period: 1}
logs: {files: [dive.csv], velocity: [u, v, w], accel: [a, a, a], gyro: [g, g, g]}
schedule: {epochs: 1}
"""


@pytest.fixture
def dive(write):
    """A log from t = 10 to 16, with the IMU at 4 Hz and the velocity at 1 Hz, except that t = 13 has no ping."""
    rows = [
        f"{t},{t},{-t}," + (f"{t},0,0,{t},{t},,{t}" if t % 1 == 0 and t != 13 else ",,,,,,")
        for t in np.arange(10, 16.1, 0.25)
    ]
    return write("dive.csv", "\n".join(["time,a,g,u,v,w,b1,b2,b3,b4", *rows]))


def test_a_network_trained_on_runs_of_a_diagram_beats_least_squares_on_a_new_run(write, command, diagram_from):
    write("swaying.yaml", SWAYING)
    finished = command("train", write("mine.yaml", FROM_RUNS), "--folds", "2")
    assert finished.returncode == 0, finished.stderr
    assert "Held-out RMSE" in finished.stdout
    estimators = "  net: {type: VelocityNet, imu: false, weights: mine.safetensors}\n  plain: {type: LeastSquares}\n"
    result = diagram_from(
        SWAYING.replace("connections: [", estimators + "connections: [dvl -> net, dvl -> plain, ")
    ).run(seed=99)
    net, plain = (np.std(result[name].values - result["motion"].values) for name in ("net", "plain.velocity"))
    assert net < 0.6 * plain


def test_the_seed_decides_the_weights(write, dive):
    recipe = read_recipe(write("mine.yaml", FROM_LOGS.replace("epochs: 1", "epochs: 9, windows: 2")))
    tracks, sensor, _ = prepare(recipe)
    first, again, other = (
        fit(
            recipe.network, sensor, recipe.schedule, recipe.augmentation, seed, tracks, lambda _: None
        ).lstm.weight_hh_l0
        for seed in (1, 1, 2)
    )
    assert first.isfinite().all() and first.equal(again) and not first.equal(other)


def test_the_fallback_leaves_the_specialist_as_it_was(write, dive):
    recipe = read_recipe(write("mine.yaml", FROM_LOGS))
    tracks, sensor, _ = prepare(recipe)
    alone, wrapped = (
        fit(design, sensor, recipe.schedule, recipe.augmentation, 0, tracks, lambda _: None)
        for design in (recipe.network.model_copy(update={"fallback_steps": 0}), recipe.network)
    )
    assert all(a.equal(b) for a, b in zip(alone.parameters(), wrapped.specialist.parameters(), strict=True))


def test_a_log_with_mixed_rates_becomes_a_row_a_ping_that_sees_no_future(write, dive):
    (track,), _, imu_seconds = prepare(read_recipe(write("mine.yaml", FROM_LOGS)))
    assert imu_seconds == 1
    np.testing.assert_array_equal(track.velocity[:, 0], [10, 11, 12, np.nan, 14, 15, 16])
    np.testing.assert_array_equal(track.imu[1, :, [0, 3]], [[10.375, 10.875], [-10.375, -10.875]])
    assert np.isnan(track.imu[0]).all()


def test_measured_beams_are_kept_with_their_own_errors(write, dive):
    recipe = read_recipe(write("mine.yaml", FROM_LOGS.replace("velocity:", "beams: [b1, b2, b3, b4], velocity:")))
    (track,), sensor, _ = prepare(recipe)
    np.testing.assert_allclose(track.velocity[1] @ sensor.directions.T + track.beam_errors[1], [11, 11, np.nan, 11])


def test_folds_hold_each_track_out_once_and_never_train_on_it():
    assert [split("abcde", fold, 2) for fold in (0, 1)] == [(list("bd"), list("ace")), (list("ace"), list("bd"))]


def test_a_mirrored_turn_is_still_a_turn():
    speed, yaw_rate = 2, 0.1
    turn = Track(
        np.tile([speed, 0.3, 0], (20, 5, 1)), np.tile([0, speed * yaw_rate, -9.8, 0, 0, yaw_rate], (20, 5, 1, 1))
    )
    velocity, imu, _ = vary_motion(turn, Augmentation(mirror=True), 1, np.random.default_rng(0))
    assert set(imu[..., 5].flat) == {-yaw_rate, yaw_rate}
    np.testing.assert_allclose(imu[..., 0, 1], velocity[..., 0] * imu[..., 0, 5])
    np.testing.assert_allclose(velocity[..., 1], 3 * imu[..., 0, 5])


def test_a_network_that_holds_is_trained_without_the_unusable_pings():
    directions = read_recipe(bundled_recipes()["snapir_snmnn_v2"]).dvl.directions
    window = Track(np.arange(4.0)[None, :, None] * np.ones(3), np.empty((1, 4, 0, 6)))
    beams = window.velocity @ directions.T
    beams[0, 1, :2] = np.nan
    np.testing.assert_array_equal(present(window, beams, directions, coasts=False).velocity[0, :, 0], [0, 2, 3, np.nan])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("epochs: 1", "epoch: 1", "mine.yaml:4: schedule.epoch: there is no such key"),
        ("epochs: 1", "epochs: -1", "mine.yaml:4: schedule.epochs: must be greater than 0"),
        ("VelocityNet, imu_bins: 2, fallback_steps: 2", "SNMNN", "mine.yaml:1: network.version: this key is missing"),
        ("period: 1", "preset: a60", "mine.yaml:2: dvl: there is no preset 'a60'"),
        ("period: 1", "period: 0.2", "dive.csv: velocity comes every 1 s, but the dvl's period is 0.2 s"),
        ("[u, v, w]", "[u, v]", "dive.csv: velocity must have 3 columns, not 2"),
        ("[u, v, w]", "[u, v, z]", "dive.csv"),
        (", gyro: [g, g, g]", "", "the network needs `gyro`"),
        ("schedule", "snapir: {}\nschedule", "exactly one of snapir, logs and runs"),
        ("logs", "snapir: {missions: [1, 12]}\n#", "mine.yaml:3: snapir.missions: must be from 1 to 11"),
        ("epochs: 1", "epochs: 30, windows: 1, learning_rate: 1e30", "lower the learning_rate"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_old_weights(write, dive, old, new, words):
    weights = write("mine.safetensors", "old")
    with pytest.raises(DiagramError) as caught:
        train(write("mine.yaml", FROM_LOGS.replace(old, new)), weights)
    assert words in str(caught.value)
    assert weights.read_text() == "old"


def test_every_bundled_recipe_is_valid_and_those_of_snapir_use_missions_1_to_11():
    recipes = {file.stem: read_recipe(file) for file in bundled_recipes().values()}
    missions = [recipe.snapir.missions for name, recipe in recipes.items() if name.startswith("snapir")]
    assert missions == [list(range(1, 12))] * 6


def test_without_torch_the_command_says_what_to_install(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from seablocks.runner.cli import main; main()"
    arguments = [sys.executable, "-c", script, "train", "rov_snmnn_v2"]
    finished = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert finished.returncode == 2 and 'pip install "seablocks[train]"' in finished.stderr
