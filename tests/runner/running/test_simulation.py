import numpy as np
import pytest

from seablocks.runner import DiagramError, load
from seablocks.runner.codegen.llvm import native

RAMP = """
    time: {step: 0.1, stop: 3}
    parameters: {slope: 1, every: 0.2}
    blocks:
      u: {type: Constant, value: slope}
      x: {type: Integrator}
      late: {type: Delay, by: 0.5}
      hold: {type: ZeroOrderHold, period: every}
      noise: {type: Noise, std: 1}
    connections: [u -> x, "x -> late, hold"]
    report: {x: x}
"""


@pytest.fixture
def compiles(monkeypatch):
    """A list that grows by one for each compile."""
    made, original = [], native.Kernel.__init__
    monkeypatch.setattr(native.Kernel, "__init__", lambda *args: made.append(original(*args)))
    return made


def assert_same(first, second):
    assert list(first) == list(second)
    for name in first:
        np.testing.assert_array_equal(first[name].time, second[name].time)
        np.testing.assert_array_equal(first[name].values, second[name].values)


def test_stepping_and_reading_give_the_bits_of_a_plain_run(repository):
    diagram = load(repository / "benchmarks" / "rov_sensors.yaml", {"time.stop": 3})
    simulation = diagram.start(seed=2, record="all")
    for _ in range(300):
        assert simulation["rov.position[2]"] == simulation["rov.position"][2]
        simulation.advance(0.01)
    assert_same(simulation.result(), diagram.run(seed=2, record="all"))
    np.testing.assert_array_equal(simulation["rov.position"], diagram.run(seed=2).report["position"])


def test_a_change_acts_from_the_present_tick_and_can_be_repeated(diagram_from):
    diagram = diagram_from(RAMP)
    simulation = diagram.start()
    simulation.advance(1.0)
    simulation.set("slope", 3)
    assert (simulation["u"], simulation["x"]) == pytest.approx((3, 1))
    simulation.advance(1.0)
    simulation.set("x.upper", 4.5)
    simulation.advance(1.0)
    assert (simulation.time, simulation["x"], simulation["late"]) == pytest.approx((3, 4.5, 4.5))
    result = simulation.result()
    assert result["late"].values[12] == pytest.approx(0.7)
    assert_same(result, diagram.run(changes=result.provenance.changes))


def test_taken_samples_add_up_to_the_whole_run(diagram_from):
    diagram = diagram_from(RAMP)
    simulation, pieces = diagram.start(), []
    for seconds in (0.1, 0.0, 1.3, 1.7):
        simulation.advance(seconds)
        pieces.append(simulation.take())
    for name, trace in diagram.run().items():
        np.testing.assert_array_equal(np.concatenate([piece[name].values for piece in pieces]), trace.values[:31])


@pytest.mark.parametrize(("name", "value"), [("every", 0.3), ("slope", [1, 2]), ("slop", 1), ("late.by", -1)])
def test_a_change_that_cannot_be_made_is_refused_and_harms_nothing(name, value, diagram_from):
    simulation = diagram_from(RAMP).start()
    simulation.advance(1.0)
    with pytest.raises(DiagramError):
        simulation.set(name, value)
    simulation.advance(1.0)
    assert simulation["x"] == pytest.approx(2)


def test_advancing_off_the_grid_is_refused(diagram_from):
    with pytest.raises(DiagramError, match="whole multiple"):
        diagram_from(RAMP).start().advance(0.15)


def test_changing_numbers_compiles_once(compiles):
    diagram = load("depth_hold", {"time.solver": "rk4"})
    depths = [diagram.run({"depth": depth, "rov.mass": 100 + depth}).report["final_depth"] for depth in (1, 2, 3)]
    assert (len(compiles), depths) == (1, pytest.approx([1, 2, 3], rel=0.02))


def test_a_variable_is_still_checked_and_may_take_another_branch(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.01, stop: 1}
        parameters: {tau: 1}
        blocks:
          u: {type: Step}
          lag: {type: TransferFunction, num: [1], den: [tau, 1]}
          top: {type: Saturation, upper: 2}
        connections: [u -> lag, lag -> top]
        report: {y: top}
    """)
    finals = [diagram.run({"tau": tau}).report["y"] for tau in (0.5, 0.0, 2.0)]
    assert finals == pytest.approx([1 - np.exp(-2), 1, 1 - np.exp(-0.5)])
    diagram.run({"top.lower": 1})
    with pytest.raises(DiagramError, match="lower must not be above upper"):
        diagram.run({"top.lower": 3})


def test_a_result_says_what_made_it():
    provenance = load("depth_hold").run({"kp": 600}, seed=3).provenance
    assert (provenance.parameters, provenance.overrides, provenance.seed) == ({"depth": 5, "kp": 600}, {"kp": 600}, 3)
    assert "rrc_rov_ii" in provenance.sources["depth_hold.yaml"]


def test_changes_made_after_the_stop_time_are_replayed(diagram_from):
    diagram = diagram_from("time: {step: 1, stop: 2}\nblocks: {c: {type: Constant, value: 1}}\nreport: {c: c}")
    simulation = diagram.start()
    simulation.advance(4)
    simulation.set("c.value", 7)
    assert diagram.run(changes=simulation.result().provenance.changes).report["c"] == 7


@pytest.mark.parametrize("name", ["rov.mass", "rov.gravity", "depth"])
def test_nothing_compiles_after_prepare(compiles, name):
    simulation = load("depth_hold").start()
    simulation.prepare("rov.mass", "rov.gravity")
    compiles.clear()
    simulation.set(name, 1.01 * {"rov.mass": 113, "rov.gravity": 9.8, "depth": 5}[name])
    simulation.advance(5)
    assert compiles == []
    assert simulation["rov.position[2]"] > 0
