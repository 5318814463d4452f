import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from seablocks.blocks.estimators.weights_file import SHIPPED, find_weights
from seablocks.runner.locating import bundled_recipes

VARIANTS = {
    "beamsnet_v1": ("BeamsNet", {"version": 1}),
    "beamsnet_v2": ("BeamsNet", {"version": 2}),
    "snmnn_v1": ("SNMNN", {"version": 1}),
    "snmnn_v2": ("SNMNN", {"version": 2}),
    "velocitynet_imu": ("VelocityNet", {"imu": True}),
    "velocitynet_beams": ("VelocityNet", {"imu": False}),
}
PINGS = 30

ON_A_DVL = """
time: {step: 0.01, stop: 20}
parameters: {speed: 2}
blocks:
  motion: {type: Constant, value: [speed, 0, 0]}
  dvl: {type: DVL, DVL_KEYS}
  it: {type: NETWORK}
connections: [motion -> dvl.velocity, dvl -> it.beams]
report: {velocity: it}
"""


def on_a_dvl(dvl="preset: snapir", network="VelocityNet, imu: false, weights: snapir"):
    return ON_A_DVL.replace("DVL_KEYS", dvl).replace("NETWORK", network)


@pytest.fixture
def signals(directions):
    random = np.random.default_rng(0)
    beams = [2, 0.2, 0] @ directions.T + random.normal(0, 0.15, (PINGS, 4))
    imu = random.normal([0, 0, -9.8, 0, 0, 0.05], [0.2, 0.2, 0.2, 0.02, 0.02, 0.02], (100 * PINGS - 99, 6))
    return beams, imu


@pytest.fixture
def estimate(replayed):
    def estimate(variant, beams, imu):
        kind, parameters = VARIANTS[variant]
        ports = {"accel": (0.01, imu[:, :3]), "gyro": (0.01, imu[:, 3:])} if variant.endswith(("v1", "imu")) else {}
        return replayed(kind, {**parameters, "weights": "snapir"}, beams=(1, beams), **ports).run()["it"].values

    return estimate


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_block_ping_by_ping_equals_torch_on_the_whole_sequence(variant, signals, estimate, directions):
    torch = pytest.importorskip("torch")
    from seablocks.runner.training.networks.base import Scales
    from seablocks.runner.training.networks.fallback import WithFallback
    from seablocks.runner.training.recipe import read_recipe

    beams, imu = signals
    windows = np.vstack([np.full((99, 6), np.nan), imu]).reshape(PINGS, 100, 6)
    shown = {
        "beamsnet_v1": windows,
        "snmnn_v1": windows[:, -1:],
        "velocitynet_imu": windows.reshape(PINGS, 2, 50, 6).mean(axis=2),
    }.get(variant, windows[:, :0])
    placeholders = Scales(directions, 1.0, 1.0, np.ones(3), np.ones(3), np.ones(6), np.ones(6))
    network = read_recipe(bundled_recipes()[f"snapir_{variant}"]).network.build(placeholders, shown.shape[1])
    if variant.startswith("velocitynet"):
        network = WithFallback(placeholders, network)
    tensors = load_file(SHIPPED / f"snapir_{variant}.safetensors")
    network.load_state_dict({name: torch.tensor(tensor) for name, tensor in tensors.items()})
    inputs = [torch.tensor(array[None]).float() for array in (beams, np.ones((PINGS, 1)), shown)]
    with torch.no_grad():
        expected, _ = network(*inputs, torch.zeros(1, network.memory_size))
    np.testing.assert_allclose(estimate(variant, beams, imu), expected[0], rtol=0, atol=1e-5)


@pytest.mark.parametrize("variant", VARIANTS)
def test_lost_beams_and_imu_samples_leave_no_lasting_mark(variant, signals, estimate):
    beams, imu = signals
    beams[0] = beams[3, 1] = beams[5, :2] = beams[8:12] = imu[400:700] = np.nan
    velocity = estimate(variant, beams, imu)
    assert np.isfinite(velocity).all()
    np.testing.assert_allclose(velocity[-10:].mean(axis=0), [2, 0.2, 0], atol=0.35)


def test_one_lost_beam_follows_from_the_other_three(estimate, directions):
    beams = np.linspace([1.5, 0, 0], [2, 0.5, 0.1], 8) @ directions.T
    whole = estimate("snmnn_v2", beams, None)
    beams[range(8), [0, 1, 2, 3] * 2] = np.nan
    np.testing.assert_allclose(estimate("snmnn_v2", beams, None), whole, atol=1e-9)


def test_the_papers_networks_hold_through_an_outage_and_carry_on_as_if_it_had_not_been(signals, estimate):
    beams, _ = signals
    unbroken = estimate("beamsnet_v2", beams, None)
    broken = estimate("beamsnet_v2", np.insert(beams, [10] * 3, np.nan, axis=0), None)
    np.testing.assert_allclose(broken, np.insert(unbroken, [10] * 3, unbroken[9], axis=0))


def test_a_study_gives_what_single_runs_give(diagram_from):
    diagram = diagram_from(on_a_dvl("preset: snapir, dropout: 0.2"))
    table = diagram.batch(runs=9, seed=3, workers=1).table
    alone = [diagram.run(seed=3, run=run).report["velocity"][0] for run in range(9)]
    np.testing.assert_allclose(table["velocity[0]"], alone, rtol=1e-9)
    assert len(set(alone)) == 9


def test_running_needs_no_torch(write):
    script = "import sys; from seablocks.runner import load; load(sys.argv[1]).run(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, write("case.yaml", on_a_dvl())], check=True)


@pytest.mark.parametrize("network", ["BeamsNet, version: 2", "SNMNN, version: 2", "VelocityNet, imu: false"])
def test_the_rov_weights_know_a_hover(diagram_from, network):
    result = diagram_from(on_a_dvl("preset: a50", f"{network}, weights: rov")).run({"speed": 0})
    assert np.abs(result["it"].values[10:].mean(axis=0)).max() < 0.003


@pytest.mark.parametrize(
    ("dvl", "words"),
    [
        ("tilt: 30 * deg", "trained for tilt 20 deg and azimuths 45, 135, 225, 315 deg, but the beams have tilt 30"),
        ("mounting: [0, 10 * deg, 0]", "225, 315 deg, mounted at 0, 10, 0 deg"),
        ("period: 0.2", "trained for a ping every 1 s, but it gets one every 0.2 s"),
    ],
)
def test_another_dvl_is_refused_with_the_way_to_retrain(refusal, dvl, words):
    message = refusal(on_a_dvl(dvl))
    assert message.startswith("/case.yaml:6: it:")
    assert words in message
    assert "snapir_velocitynet_beams.yaml" in message and "`seablocks train`" in message


@pytest.mark.parametrize(
    "geometry", ["mounting: [0, 0, 45 * deg]", "azimuths: [135 * deg, 225 * deg, 315 * deg, 45 * deg]"]
)
def test_only_velocitynet_takes_a_dvl_that_is_turned_about_the_vertical(diagram_from, refusal, geometry):
    straight, turned = (diagram_from(on_a_dvl(keys)).run()["it"].values for keys in ("period: 1", geometry))
    np.testing.assert_allclose(turned, straight, atol=1e-9)
    assert "were trained for" in refusal(on_a_dvl(geometry, "SNMNN, version: 2, weights: snapir"))


def test_a_logged_dvl_is_turned_by_the_blocks_own_mounting(replayed, directions):
    beams = np.tile([2 / np.sqrt(2), -2 / np.sqrt(2), 0] @ directions.T, (30, 1))
    settings = {"imu": False, "weights": "snapir", "mounting": [0, 0, np.pi / 4]}
    velocity = replayed("VelocityNet", settings, beams=(1, beams)).run()["it"].values[-1]
    np.testing.assert_allclose(velocity, [2, 0, 0], atol=0.05)


def test_an_imu_too_slow_for_the_window_is_refused(replayed):
    slow = (0.02, np.zeros((101, 3)))
    with pytest.raises(Exception, match=r"spans of 0.01 s, but accel comes every 0.02 s"):
        replayed("BeamsNet", {"version": 1, "weights": "snapir"}, beams=(1, np.zeros((3, 4))), accel=slow, gyro=slow)


@pytest.mark.parametrize(
    ("network", "words"),
    [
        ("VelocityNet, imu: false", "needs the parameter 'weights'"),
        ("VelocityNet, imu: false, weights: snapri", "'snapir'"),
        ("VelocityNet, imu: false, weights: gone.safetensors", "there is no file /gone.safetensors"),
        ("VelocityNet, imu: false, weights: text.safetensors", "cannot read /text.safetensors as safetensors"),
        ("VelocityNet, imu: false, weights: bare.safetensors", "holds weights but no network"),
        (f"SNMNN, version: 2, weights: '{SHIPPED / 'rov_snmnn_v1.safetensors'}'", "holds snmnn_v1, but this block is"),
    ],
)
def test_wrong_weights_are_refused(refusal, tmp_path, network, words):
    save_file({"weight": np.zeros(2)}, tmp_path / "bare.safetensors")
    assert words in refusal(on_a_dvl(network=network), {"text.safetensors": "not weights"})


@pytest.mark.parametrize("file", ["snapir_snmnn_v1", "snapir_snmnn_v2", "rov_snmnn_v1", "rov_snmnn_v2"])
def test_every_matrix_of_a_shipped_snmnn_has_the_papers_largest_singular_value(file):
    tensors = load_file(SHIPPED / f"{file}.safetensors")
    largest = [np.linalg.svd(tensor)[1][0] for name, tensor in tensors.items() if name.endswith(".weight")]
    assert largest == pytest.approx([1.2**0.5] * 4, rel=1e-5)
    rates = np.concatenate([tensor for name, tensor in tensors.items() if name.endswith("memory_rate")])
    assert rates.min() >= 0 and rates.max() <= 1


def test_the_shipped_weights_are_small_and_each_has_its_recipe(repository):
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 3e6
    for name in ("snapir", "rov"):
        for variant in VARIANTS:
            assert (repository / "diagrams/recipes" / find_weights(name, variant).training.recipe).is_file()
