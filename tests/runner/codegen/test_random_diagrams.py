"""Random diagrams, against a plain interpreter of the timing rules that calls block methods on NumPy arrays."""

import inspect
from dataclasses import dataclass

import numpy as np
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from seablocks.blocks.registry import find_type
from seablocks.runner import SimulationError, load
from seablocks.runner.codegen.program import Request, compile_system, scheduled
from seablocks.runner.document.documents import SOLVER_NAMES
from seablocks.runner.ir.interpreter import Exit, Interpreter
from seablocks.runner.ir.nodes import Node
from seablocks.runner.model.system import System
from seablocks.runner.running.machine import Machine
from seablocks.runner.solvers.newton import find_root

STEP, TICKS = 0.125, 12
numbers = st.sampled_from([0.0, 1.0, -1.0, 0.5, -0.75, 1.3, 2.0])
values = numbers | st.lists(numbers, min_size=2, max_size=2)
with_nan = values | st.sampled_from([float("nan"), [1.0, float("nan")]])
periods = st.sampled_from([STEP, 2 * STEP, 3 * STEP])
offsets = st.sampled_from([0.0, STEP])


def block(kind, ports, **parameters):
    return st.tuples(st.fixed_dictionaries({"type": st.just(kind), **parameters}), st.just(ports))


SOURCES = st.one_of(
    block("Constant", (), value=values),
    block("Step", (), at=st.sampled_from([0.0, 0.3, 0.5, 1.25]), before=values, after=with_nan),
    block("Sine", (), frequency=st.just(0.4), amplitude=values, phase=numbers),
)
WITH_MEMORY = st.one_of(
    block("Integrator", ("in",), initial=values, lower=st.just(-1.5), upper=st.just(3.0)),
    block("UnitDelay", ("in",), period=periods, offset=offsets, initial=with_nan),
    block("TransferFunction", ("in",), num=st.just([2.0]), den=st.just([1.0, 1.0, 3.0])),
    block("TransferFunction", ("in",), num=st.just([1.0]), den=st.just([2.0, -1.0]), period=periods),
)
DELAYS = block("Delay", ("in",), by=periods, initial=values)
ON_HOLD = st.sampled_from(["hold", "reset"])
ENABLES = st.fixed_dictionaries({"type": st.just("Enable"), "period": periods, "states": ON_HOLD, "outputs": ON_HOLD})
EDGES = st.sampled_from(["rising", "falling", "either"])
TRIGGERS = st.fixed_dictionaries({"type": st.just("Trigger"), "period": periods, "edge": EDGES})
DIRECT = st.one_of(
    block("Gain", ("in",), gain=values),
    block("Sum", ("in1", "in2"), signs=st.sampled_from(["++", "+-", "--"])),
    block("Saturation", ("in",), lower=st.just(-0.5), upper=st.just(1.0)),
    block("ZeroOrderHold", ("in",), period=periods, offset=offsets, initial=values),
    block(
        "PID", ("setpoint", "measurement"), kp=values, ki=numbers, kd=st.just(0.1), upper=st.just(2.0), period=periods
    ),
    block(
        "Expression",
        ("a", "b"),
        inputs=st.just(["a", "b"]),
        value=st.sampled_from(["max(a, b) - 0 * a", "sin(a * t) * tanh(b)"]),
    ),
)


@dataclass
class Item:
    spec: dict
    sources: dict
    gate: dict | None = None
    """With this, the block is alone in a subsystem, whose gate takes the source `gate`."""


@st.composite
def diagrams(draw):
    drawn = [(each, False) for each in draw(st.lists(SOURCES, min_size=1, max_size=3))]
    others = st.tuples(WITH_MEMORY | DELAYS, st.just(True)) | st.tuples(DIRECT, st.just(False))
    drawn += draw(st.lists(others, min_size=2, max_size=8))
    items = {}
    for index, ((spec, ports), closes_loops) in enumerate(drawn):
        feeders = st.integers(0, len(drawn) - 1 if closes_loops else max(index - 1, 0))
        items[f"b{index}"] = Item(spec, {port: f"b{draw(feeders)}" for port in ports})
        if ports and spec["type"] != "Delay" and draw(st.booleans()):
            may_trigger = "period" in spec and not spec.get("offset")
            items[f"b{index}"].gate = draw(ENABLES | TRIGGERS if may_trigger else ENABLES)
            items[f"b{index}"].sources["gate"] = f"b{draw(st.integers(0, index - 1))}"
    return items


def made(spec):
    return find_type(spec["type"])(**{key: value for key, value in spec.items() if key != "type"})


class Gating:
    """A subsystem's gate and its output, as docs/subsystems.md has them."""

    def __init__(self, spec):
        self.spec, self.is_trigger = spec, spec["type"] == "Trigger"
        self.is_open, self.has_failed, self.last_input, self.last_output = False, False, 0.0, 0.0

    def read(self, t, u):
        if t % self.spec["period"]:
            self.is_open &= not self.is_trigger
            return
        rose, fell = (self.last_input <= 0) & (u > 0), (self.last_input > 0) & (u <= 0)
        self.is_open = np.any(
            {"rising": rose, "falling": fell, "either": rose | fell, None: u > 0}[self.spec.get("edge")]
        )
        self.last_input, self.has_failed = u, np.isnan(u).any()

    @property
    def resets(self):
        return not self.is_open and self.spec.get("states") == "reset"

    def passed(self, value):
        return value if self.is_open else 0.0 if self.spec.get("outputs") == "reset" else self.last_output


def plus(state, scale, slope):
    if isinstance(state, tuple):
        return tuple(plus(part, scale, each) for part, each in zip(state, slope, strict=True))
    return state + scale * slope


def interpret(items, is_held):
    """Every block's output at each tick, up to the one after which a state fails."""
    blocks = {name: made(item.spec) for name, item in items.items()}
    gates = {name: Gating(item.gate) for name, item in items.items() if item.gate}
    states = {name: each.initial_state() for name, each in blocks.items()}
    held = {name: each.initial_output() for name, each in blocks.items() if each.sampling()}
    continuous = [name for name, each in blocks.items() if each.has("derivative")]

    def call(name, method, state, outputs, t):
        ports = {
            "u" if port == "in" else port: outputs.get(source, 0.0) for port, source in items[name].sources.items()
        }
        ports.pop("gate", None)
        offered = {"x": state, "t": t, "dt": getattr(blocks[name], "period", None) or STEP}
        asked = inspect.signature(getattr(blocks[name], method)).parameters
        if "inputs" in asked:
            return getattr(blocks[name], method)(**ports, **{key: offered[key] for key in asked if key in offered})
        return getattr(blocks[name], method)(**{key: value for key, value in (offered | ports).items() if key in asked})

    def delayed(name, t):
        source, lag = items[name].sources["in"], round(blocks[name].by / STEP)
        if tick < lag:
            return blocks[name].initial
        position = tick - lag if is_held[source] else t / STEP - lag
        return (rows[int(np.floor(position))][source] + rows[int(np.ceil(position))][source]) / 2

    def is_due(name, t):
        if name in gates and (gates[name].is_trigger or not gates[name].is_open):
            return gates[name].is_open
        period, offset, _ = blocks[name].sampling()
        return t >= offset and (t - offset) % (period or STEP) == 0

    def outputs_at(t, states, is_tick):
        outputs = {}
        for name, item in items.items():
            if is_tick and name in gates:
                gates[name].read(t, outputs[item.sources["gate"]])
                if gates[name].resets:
                    states[name] = blocks[name].initial_state()
                    held.update({name: blocks[name].initial_output()} if name in held else {})
            # A strictly proper transfer function does not feed through, so its input must not reach its output.
            seen = {} if item.spec["type"] == "TransferFunction" else outputs
            if item.spec["type"] == "Delay":
                value = delayed(name, t)
            elif name in held and not (is_tick and is_due(name, t)):
                value = held[name]
            else:
                value = call(name, "output", states[name], seen, t)
            held.update({name: value} if name in held else {})
            outputs[name] = np.asarray(gates[name].passed(value) if name in gates else value, dtype=float)
        return outputs

    def slopes(t, moved):
        outputs = outputs_at(t, states | moved, False)
        return {name: call(name, "derivative", moved[name], outputs, t) for name in flowing}

    rows = []
    for tick in range(TICKS + 1):
        t = tick * STEP
        rows.append(outputs := outputs_at(t, states, True))
        if any(gate.has_failed for gate in gates.values()):
            break
        for name, gate in gates.items():
            gate.last_output = outputs[name]
        due = [name for name in held if is_due(name, t)]
        flowing = [name for name in continuous if name not in gates or gates[name].is_open]
        states |= {name: call(name, "update", states[name], outputs, t) for name in due if blocks[name].has("update")}
        k = [slopes(t, {name: states[name] for name in flowing})]
        for share in (0.5, 0.5, 1.0):
            k.append(
                slopes(t + share * STEP, {name: plus(states[name], share * STEP, k[-1][name]) for name in flowing})
            )
        for name in flowing:
            for weight, slope in zip((1, 2, 2, 1), k, strict=True):
                states[name] = plus(states[name], weight * STEP / 6, slope[name])
            states[name] = blocks[name].constrain(states[name]) if blocks[name].has("constrain") else states[name]
        parts = [
            part
            for name, x in states.items()
            if not blocks[name].holds_nan
            for part in (x if isinstance(x, tuple) else [x])
        ]
        if not all(np.isfinite(part).all() for part in parts):
            break
    return rows


def document(items, names, rename=lambda source: source):
    wires = [f"{rename(source)} -> {name}.{port}" for name in names for port, source in items[name].sources.items()]
    blocks = {name: {"type": f"{name}.yaml"} if items[name].gate else items[name].spec for name in names}
    return {"blocks": blocks, "connections": wires}


def with_subsystems(folder, items):
    for name, item in items.items():
        if item.gate:
            wires = [f"{port} -> {'own_gate' if port == 'gate' else f'own.{port}'}" for port in item.sources]
            tree = {"inputs": list(item.sources), "outputs": {"out": "own"}, "connections": wires}
            (folder / f"{name}.yaml").write_text(
                yaml.safe_dump(tree | {"blocks": {"own": item.spec, "own_gate": item.gate}})
            )
    return folder


def loaded(folder, tree):
    (folder / "top.yaml").write_text(
        yaml.safe_dump({"time": {"step": STEP, "stop": TICKS * STEP, "solver": "rk4"}, **tree}, sort_keys=False)
    )
    return load(folder / "top.yaml")


def run(folder, tree):
    try:
        diagram = loaded(folder, tree)
        diagram.start(record=[])  # compiling must leave the model as it was
        return diagram.run()
    except SimulationError as error:
        return error.result


@settings(max_examples=100)
@given(items=diagrams())
def test_compiled_equals_plain_arrays(items, tmp_path_factory):
    result = run(with_subsystems(tmp_path_factory.mktemp("random"), items), document(items, list(items)))
    with np.errstate(all="ignore"):
        rows = interpret(items, {name: result[name].held for name in items})
    assert result.end_time == (len(rows) - 1) * STEP
    for name in items:
        got = result[name].held_at(np.arange(len(rows)) * STEP)
        wanted = [np.broadcast_to(row[name], got.shape[1:]) for row in rows]
        np.testing.assert_allclose(got, wanted, rtol=1e-9, atol=1e-11, err_msg=name)


@settings(max_examples=25)
@given(items=diagrams(), data=st.data())
def test_nesting_and_file_order_change_no_bit(items, data, tmp_path_factory):
    folder = with_subsystems(tmp_path_factory.mktemp("random"), items)
    flat = run(folder, document(items, list(items)))
    order = data.draw(st.permutations(list(items)))
    cut = data.draw(st.integers(1, len(items) - 1))
    inner, outer = order[:cut], order[cut:]
    part = document(items, inner) | {"inputs": outer, "outputs": {f"{name}_out": name for name in inner}}
    (folder / "part.yaml").write_text(yaml.safe_dump(part, sort_keys=False))
    top = document(items, outer, lambda source: f"part.{source}_out" if source in inner else source)
    top["blocks"]["part"] = {"type": "part.yaml"}
    top["connections"] += [f"{name} -> part.{name}" for name in outer]
    shuffled, nested = run(folder, document(items, order)), run(folder, top)
    for name in items:
        for other in (shuffled[name], nested[f"part.{name}" if name in inner else name]):
            np.testing.assert_array_equal(other.time, flat[name].time)
            np.testing.assert_array_equal(other.values, flat[name].values)


def assert_ticks_agree(model, substeps, ticks):
    """All named memory has the same bits in the interpreter as in native code, after some ticks or a failure."""
    system, request = System(model, find_root), Request(model.signals, {}, substeps=substeps)
    machine, interpreter = Machine(compile_system(system, request)), Interpreter(is_exact=True)
    machine.start(0, 0, {}, {})
    machine.cells["last"][...] = 0
    native_status = machine.kernel.tick(*machine._pointers, ticks)
    tick, schedule = scheduled(system, request)
    for cells, first in tick.initial:
        interpreter.memory(cells)[:, 0] = [0.0 if type(value) is Node else value for value in first]
    status = 0
    try:
        for procedure in (schedule.setup, schedule.start, *[schedule.tick] * ticks):
            interpreter.run(procedure)
    except Exit as leaving:
        status = leaving.status
    assert status == native_status
    named = {cells.key: values for cells, values in interpreter._memory.items() if cells.key}
    assert ("buffer", 0) in named
    for key, values in named.items():
        np.testing.assert_array_equal(values, machine.cells[key], str(key))


@settings(max_examples=15)
@given(items=diagrams(), substeps=st.sampled_from([1, 3]))
def test_whole_ticks_in_the_interpreter(items, substeps, tmp_path_factory):
    folder = with_subsystems(tmp_path_factory.mktemp("random"), items)
    assert_ticks_agree(loaded(folder, document(items, list(items))).model, substeps, TICKS)


def test_a_noisy_vehicle_in_the_interpreter():
    assert_ticks_agree(load("depth_hold", {"time.solver": "rk4"}).model, 1, 3)


@settings(max_examples=12)
@given(items=diagrams(), solver=st.sampled_from(SOLVER_NAMES))
def test_exported_c_agrees_with_the_native_run(items, solver, tmp_path_factory, difference_in_c):
    folder = with_subsystems(tmp_path_factory.mktemp("random"), items)
    files = loaded(folder, document(items, list(items))).export(folder, parameters={"time.solver": solver})
    assert difference_in_c(files) <= 1e-9
