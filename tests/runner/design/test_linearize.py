import control
import numpy as np
import pytest
from scipy.io import loadmat

from seablocks.runner import Builder, DiagramError, UsageError, load

OMEGA = np.geomspace(0.05, 8, 9)
HEAVE = control.tf(1, [113.2 + 92.45, 1029, 0])


def chain(*blocks, feedback=False, step=0.01, stop=1):
    """source -> b0 -> b1 ..., if need be with the last block's output taken from the source."""
    builder = Builder(step=step, stop=stop)
    last = builder.add("source", "Constant", value=0)
    if feedback:
        builder.connect(last, builder.add("error", "Sum", signs="+-").in1)
        builder.connect(f"b{len(blocks) - 1}", "error.in2")
        last = "error"
    for index, block in enumerate(blocks):
        builder.connect(last, last := builder.add(f"b{index}", block["type"], **block))
    return builder.build()


def tf(num, den, **more):
    return {"type": "TransferFunction", "num": num, "den": den, **more}


def assert_same_response(model, expected, rtol=1e-9):
    wanted = expected.frequency_response(OMEGA).complex
    np.testing.assert_allclose(model.response(OMEGA)[:, 0, 0], wanted, rtol=rtol)


def assert_same_margins(margins, loop, rtol=1e-7):
    gain, phase, _, phase_crossover, gain_crossover, _ = control.stability_margins(loop)
    np.testing.assert_allclose(margins[:4], [gain, phase, phase_crossover, gain_crossover], rtol=rtol)


@pytest.mark.parametrize(("cart", "tip", "length"), [(1, 0.2, 0.5), (2, 0.1, 0.75)])
def test_the_cart_pole_gives_the_textbook_matrices(cart, tip, length):
    values = {"lean": 0, "M": cart, "m": tip, "l": length}
    model = load("cart_pole").linearize("lqr", "plant.state", opened="lqr", parameters=values)
    a = [[0, 1, 0, 0], [0, 0, -tip * 9.81 / cart, 0], [0, 0, 0, 1], [0, 0, (cart + tip) * 9.81 / (cart * length), 0]]
    assert model.states == ["plant.position", "plant.velocity", "plant.angle", "plant.rate"]
    assert isinstance(model.system, control.StateSpace) and model.system.isctime(strict=True)
    for got, wanted in zip(
        control.ssdata(model.system), (a, [[0], [1 / cart], [0], [-1 / (cart * length)]], np.eye(4), 0), strict=True
    ):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=1e-12)


def test_the_closed_cart_pole_has_the_poles_and_margins_of_its_lqr():
    diagram = load("cart_pole", {"lean": 0})
    plant = diagram.linearize("lqr", "plant.state", opened="lqr")
    gain, _, poles = control.lqr(plant.A, plant.B, np.diag([10, 1, 10, 1]), 0.1)
    np.testing.assert_allclose(diagram.linearize().poles, np.sort_complex(poles), rtol=1e-9)
    margins = diagram.linearize(loop="lqr").margins
    assert margins.is_stable and margins.gain <= 0.5 and abs(margins.phase) >= 60
    assert_same_margins(margins, control.ss(plant.A, plant.B, gain, 0))


def test_a_continuous_loop_has_python_controls_margins():
    model = chain(tf([4], [1, 3, 2, 0]), feedback=True).linearize(loop="error")
    assert_same_margins(model.margins, control.tf([4], [1, 3, 2, 0]), rtol=1e-9)
    assert model.margins.gain == pytest.approx(1.5)
    assert not chain(tf([7], [1, 3, 2, 0]), feedback=True).linearize(loop="b0").margins.is_stable


@pytest.mark.filterwarnings("ignore:stability_margins")
@pytest.mark.parametrize("loop", ["pid", "rov.position[2]", "force[2]"])
@pytest.mark.parametrize("kd", [0, 150])
def test_depth_hold_has_the_margins_of_its_sampled_loop(loop, kd):
    z = control.tf([1, 0], 1, 0.1)
    expected = (400 + 40 * 0.1 / (z - 1) + kd * (z - 1) / (0.1 * z)) * control.c2d(HEAVE, 0.1)
    model = load("depth_hold", {"pid.kd": kd}).linearize(loop=loop)
    assert model.dt == pytest.approx(0.1) and not model.notes
    assert_same_response(model, expected, rtol=1e-8)
    assert_same_margins(model.margins, control.frd(expected, np.geomspace(0.05, 31, 3000), smooth=True), rtol=1e-6)


@pytest.mark.parametrize(("factor", "grows"), [(0.97, False), (1.03, True)])
def test_a_run_turns_unstable_at_the_gain_margin(factor, grows):
    diagram = load("depth_hold", {"depth": 1e-7, "time.stop": 40})
    kp = 400 * factor * diagram.linearize(loop="pid").margins.gain
    error = np.abs(diagram.run({"kp": kp})["rov.position[2]"].values - 1e-7)
    assert (error[-500:].max() > error[:500].max()) == grows


def test_a_phase_crossover_at_the_nyquist_frequency_counts():
    margins = chain(tf([0.5], [1, -1], period=0.1), feedback=True).linearize(loop="b0").margins
    assert (margins.gain, margins.phase_crossover) == pytest.approx((4, np.pi / 0.1))


def test_a_narrow_resonance_is_not_stepped_over():
    loop = control.tf([0.01], [1, 1]) * control.tf([49], [1, 0.0002 * 7, 49])
    model = chain(tf(loop.num[0][0], loop.den[0][0]), feedback=True).linearize(loop="b0")
    assert_same_margins(model.margins, loop)


def test_a_quaternion_gives_three_states():
    model = load("depth_hold", {"rov.initial_attitude": [0, 0, 2.5]}).linearize("force", "rov.attitude", opened="force")
    assert sum("quaternion" in name for name in model.states) == 3
    # Pitch is a damped pendulum, coupled to nothing at rest.
    pendulum = control.tf(1, [5.98 + 2.64, 142.22, 113.2 * 9.81 * 0.048])
    np.testing.assert_allclose(model.response(OMEGA)[:, 1, 4], pendulum(1j * OMEGA), rtol=1e-9)


def test_the_model_predicts_a_small_step_from_a_trim(repository):
    diagram = load(repository / "benchmarks/rov_pid.yaml", {"time.stop": 10, "time.record_every": 0.01})
    trim = diagram.trim()
    model = diagram.linearize("goal[1]", ["rov.position", "rov.attitude"], at=trim)
    result = diagram.run(trim.overrides | {"goal.value[1]": 10 + 1e-6}, record=["rov"])
    moved = np.hstack([result[name].values - trim[name] for name in ("rov.position", "rov.attitude")]) / 1e-6
    predicted = control.step_response(model.system, result["rov.position"].time).outputs[:, 0].T
    assert np.abs(predicted).max() > 0.5
    np.testing.assert_allclose(moved, predicted, atol=1e-5)


def test_a_time_in_a_run_is_an_operating_point():
    diagram = load("depth_hold", {"pid.upper": 5000})
    speed = diagram.run(record=["rov"])["rov.velocity[2]"].values[200]
    model = diagram.linearize("pid", "rov.velocity[2]", opened="pid", at=2)
    assert -(1029 + 2 * 735 * speed) / (113.2 + 92.45) == pytest.approx(model.poles.real.min(), rel=1e-9)
    assert "not steady" in model.notes[0]


def test_a_clipped_controller_passes_nothing():
    model = load("depth_hold").linearize(loop="pid", at=2)
    assert not model.states and "Nothing passes" in model.notes[-1] and model.margins.gain == np.inf


@pytest.mark.parametrize(
    ("block", "slope"),
    [
        ({"type": "Saturation", "lower": 0, "upper": 1}, 1),
        ({"type": "Saturation", "lower": 1, "upper": 2}, 0),
        ({"type": "Lookup", "breakpoints": [-2, -1, 1, 3], "values": [9, 0, 6, 0]}, 3),
        ({"type": "Expression", "inputs": ["u"], "value": "u + u * norm([u, 2 * u])"}, 1),
        ({"type": "Expression", "inputs": ["u"], "value": "where(u > 1, sqrt(u - 1), 2 * u)"}, 2),
    ],
)
def test_slopes_at_corners_and_in_tables(block, slope):
    assert chain(block).linearize("source", "b0").D.item() == pytest.approx(slope)


def test_a_large_matrix_product_keeps_its_orientation():
    gain = np.random.default_rng(0).normal(size=(21, 30))
    builder = Builder(step=1, stop=1)
    builder.connect(builder.add("u", "Constant", value=np.ones(30)), builder.add("y", "Gain", gain=gain))
    np.testing.assert_allclose(builder.build().linearize("u", "y").D, gain)


def test_a_continuous_delay_is_pades_and_a_held_one_is_exact():
    delay = {"type": "Delay", "by": 0.3}
    model = chain(tf(2, [1, 1]), delay).linearize("source", "b1", pade=4)
    assert_same_response(model, control.tf(2, [1, 1]) * control.tf(*control.pade(0.3, 4)))
    assert model.dt == 0 and "approximated" in model.notes[0]
    held = chain({"type": "ZeroOrderHold", "period": 0.1}, delay, tf(2, [1, 1])).linearize("source", "b2")
    assert_same_response(held, control.c2d(control.tf(2, [1, 1]), 0.1) * control.tf(1, [1, 0, 0, 0], 0.1))


def test_the_delay_margin_is_that_of_a_delayed_integrator():
    margins = chain(tf(2, [1, 0]), {"type": "Delay", "by": 0.3}, feedback=True).linearize(loop="b1").margins
    assert (margins.delay, margins.gain) == pytest.approx((np.pi / 4 - 0.3, np.pi / (2 * 0.3 * 2)), rel=1e-8)


def test_a_moving_average_is_a_shift_register():
    average = chain({"type": "ZeroOrderHold", "period": 0.1}, {"type": "MovingAverage", "length": 3})
    assert_same_response(average.linearize("source", "b1"), control.tf([1, 1, 1], [3, 0, 0], 0.1))


MIXED = (
    {"type": "ZeroOrderHold", "period": 0.06, "offset": 0.01},
    {"type": "Delay", "by": 0.03},
    tf([0.5, 0], [1, -0.5], period=0.04),
    tf(3, [1, 2, 1]),
)


def test_several_rates_give_what_a_run_does_at_their_common_period():
    diagram = chain(*MIXED, feedback=True, stop=3)
    model = diagram.linearize("source", "b3")
    run = diagram.run({"source.value": 1})["b3"].values[1::12]
    assert model.dt == pytest.approx(0.12)
    np.testing.assert_allclose(control.step_response(model.system, 0.12 * np.arange(len(run))).outputs, run, atol=1e-8)


def test_a_sampled_loop_is_not_broken_where_it_moves_between_samples():
    diagram = chain({"type": "ZeroOrderHold", "period": 0.1}, tf(1, [0.2, 1]), tf(1, [1, 0]), feedback=True)
    with pytest.raises(UsageError, match="slowest block"):
        diagram.linearize(loop="b1")
    assert_same_response(diagram.linearize(loop="b0"), control.c2d(control.tf(1, [0.2, 1, 0]), 0.1))


def test_an_imu_averages_over_its_period(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.01, stop: 1}
        blocks:
          u: {type: Constant, value: [0, 0, 0]}
          imu: {type: IMU, period: 0.1, gyro_noise: 1}
        connections: ["u -> imu.rates, imu.specific_force"]
    """)
    assert_same_response(diagram.linearize("u[0]", "imu.gyro[0]"), control.tf(1, [1, 0], 0.1))


OWN = """
    from seablocks.blocks import Discrete, PythonBlock, Stream

    class Own(PythonBlock):
        def output(self, u):
            return u

    class Difference(Discrete):
        def output(self, u: Stream):
            return u.window(3)[2] - 2 * u.window(3)[0]
"""


def test_a_window_is_a_shift_register(diagram_from):
    text = """
        python: [own.py]
        time: {step: 0.01, stop: 1}
        blocks: {u: {type: Noise, std: 1, period: 0.1}, y: {type: Difference}}
        connections: [u -> y]
    """
    model = diagram_from(text, {"own.py": OWN}).linearize("u", "y")
    assert_same_response(model, control.tf([1, 0, -2], [1, 0, 0], 0.1))


def test_a_running_score_is_refused_as_an_output_and_otherwise_left_out():
    diagram = load("dc_motor")
    assert not any("error" in name for name in diagram.linearize().states)
    with pytest.raises(DiagramError, match="counts its samples"):
        diagram.linearize("target", "error", at=0.3)


@pytest.mark.parametrize(("enabled", "poles"), [(1, [-2]), (0, [])])
def test_an_enabled_subsystem_counts_only_while_it_runs(diagram_from, enabled, poles):
    part = """
        inputs: [on, u]
        outputs: {y: lag}
        blocks: {gate: {type: Enable}, lag: {type: TransferFunction, num: 1, den: [1, 2]}}
        connections: [on -> gate, u -> lag]
    """
    text = f"""
        time: {{step: 0.01, stop: 1}}
        blocks: {{on: {{type: Constant, value: {enabled}}}, u: {{type: Constant, value: 0}}, part: {{type: part.yaml}}}}
        connections: [on -> part.on, u -> part.u]
    """
    model = diagram_from(text, {"part.yaml": part}).linearize("u", "part")
    assert (model.dt, model.poles.tolist()) == (0, poles)


def test_a_block_that_cannot_be_treated_matters_only_on_the_path(diagram_from):
    diagram = diagram_from(
        """
        python: [own.py]
        time: {step: 0.1, stop: 1}
        blocks:
          u: {type: Constant, value: 0}
          own: {type: Own}
          gain: {type: Gain, gain: 3}
          root: {type: Expression, inputs: [a], value: sqrt(a)}
          switch: {type: Expression, inputs: [a, b], value: "where(b > 0, a, 2 * a)"}
          sum: {type: Sum}
        connections: ["u -> own, gain, root, switch.a, sum.in1", "own -> switch.b, sum.in2"]
        """,
        {"own.py": OWN},
    )
    assert diagram.linearize("u", "gain").D == 3
    with pytest.raises(DiagramError, match=r"case.yaml:5: own: .* plain Python"):
        diagram.linearize("u", "own")
    assert diagram.linearize("u", "sum", opened="own").D == 1
    with pytest.raises(DiagramError, match=r"own: .* plain Python"):
        diagram.linearize("u", "switch", opened="own")
    with pytest.raises(DiagramError, match=r"root: .* infinite or NaN"):
        diagram.linearize("u", "root")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"loop": "pdi"}, "Did you mean 'pid'"),
        ({"loop": "pid", "inputs": "target"}, "either a loop"),
        ({"inputs": "target"}, "at least one output"),
        ({"at": -1}, "zero or more"),
        ({"at": 0.005}, "whole multiple"),
        ({"pade": 0}, "from 1 to"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises((DiagramError, UsageError), match=message):
        load("depth_hold").linearize(**arguments)


def test_the_command_prints_margins_and_writes_files(command, tmp_path):
    done = command("linearize", "depth_hold", "--loop", "pid", "-o", "loop.mat", "--plot", "loop.svg")
    assert done.returncode == 0 and "Phase margin  70.14 deg" in done.stdout
    assert loadmat(tmp_path / "loop.mat")["A"].shape == (3, 3)
    assert "Phase margin 70.1" in (tmp_path / "loop.svg").read_text()


def test_a_state_goes_by_the_output_that_shows_it():
    assert chain(tf(1, [1, 1]), tf(1, [1, -0.5], period=0.1)).linearize().states == ["b0", "b1"]


def test_a_large_state_space_comes_back_as_it_was_given():
    a, b, c = np.split(np.random.default_rng(0).normal(size=(62, 60)), [60, 61])
    plant = {"type": "StateSpace", "A": a, "B": b.T, "C": c}
    model = chain(plant, {"type": "Gain", "gain": 2}).linearize("source", "b1")
    assert [each.tolist() for each in (model.A, model.B.T, model.C / 2)] == [a.tolist(), b.tolist(), c.tolist()]


def test_saving_keeps_a_file_that_holds_the_diagrams_parameters(diagram_from, tmp_path):
    from scipy.io import loadmat, savemat

    savemat(tmp_path / "plant.mat", {"k": 3.0})
    text = "time: {step: 1, stop: 1}\nparameters: {plant: {from: plant.mat}}\n"
    diagram = diagram_from(text + "blocks: {u: {type: Step}, y: {type: Gain, gain: plant.k}}\nconnections: [u -> y]")
    with pytest.raises(UsageError):
        diagram.linearize("u", "y").save(tmp_path / "plant.mat")
    assert loadmat(tmp_path / "plant.mat")["k"] == 3
