"""Random diagrams, against a plain interpreter of the timing rules that calls block methods on NumPy arrays."""

import inspect
from dataclasses import dataclass

import numpy as np
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from seablocks.blocks.registry import find_type
from seablocks.runner import SimulationError, load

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


@st.composite
def diagrams(draw):
    drawn = [(each, False) for each in draw(st.lists(SOURCES, min_size=1, max_size=3))]
    others = st.tuples(WITH_MEMORY, st.just(True)) | st.tuples(DIRECT, st.just(False))
    drawn += draw(st.lists(others, min_size=2, max_size=8))
    items = {}
    for index, ((spec, ports), closes_loops) in enumerate(drawn):
        feeders = st.integers(0, len(drawn) - 1 if closes_loops else max(index - 1, 0))
        items[f"b{index}"] = Item(spec, {port: f"b{draw(feeders)}" for port in ports})
    return items


def plus(state, scale, slope):
    if isinstance(state, tuple):
        return tuple(plus(part, scale, each) for part, each in zip(state, slope, strict=True))
    return state + scale * slope


def interpret(items):
    """Every block's output at each tick, up to the one after which a state fails."""
    blocks = {
        name: find_type(item.spec["type"])(**{k: v for k, v in item.spec.items() if k != "type"})
        for name, item in items.items()
    }
    states = {name: each.initial_state() for name, each in blocks.items()}
    held = {name: each.initial_output() for name, each in blocks.items() if each.sampling()}
    flowing = [name for name, each in blocks.items() if each.has("derivative")]

    def call(name, method, state, outputs, t):
        ports = {
            "u" if port == "in" else port: outputs.get(source, 0.0) for port, source in items[name].sources.items()
        }
        offered = {"x": state, "t": t, "dt": getattr(blocks[name], "period", None) or STEP}
        asked = inspect.signature(getattr(blocks[name], method)).parameters
        if "inputs" in asked:
            return getattr(blocks[name], method)(**ports, **{key: offered[key] for key in asked if key in offered})
        return getattr(blocks[name], method)(**{key: value for key, value in (offered | ports).items() if key in asked})

    def outputs_at(t, states, due):
        outputs = {}
        for name, item in items.items():
            # A strictly proper transfer function does not feed through, so its input must not reach its output.
            seen = {} if item.spec["type"] == "TransferFunction" else outputs
            outputs[name] = (
                held[name] if name in held and name not in due else call(name, "output", states[name], seen, t)
            )
        return outputs

    def slopes(t, moved):
        outputs = outputs_at(t, states | moved, ())
        return {name: call(name, "derivative", moved[name], outputs, t) for name in flowing}

    rows = []
    for tick in range(TICKS + 1):
        t = tick * STEP
        timing = {name: blocks[name].sampling() for name in held}
        due = [
            name for name, (period, offset, _) in timing.items() if t >= offset and (t - offset) % (period or STEP) == 0
        ]
        rows.append(outputs := outputs_at(t, states, due))
        held |= {name: outputs[name] for name in due}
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
    return {"blocks": {name: items[name].spec for name in names}, "connections": wires}


def run(folder, tree):
    (folder / "top.yaml").write_text(
        yaml.safe_dump({"time": {"step": STEP, "stop": TICKS * STEP}, **tree}, sort_keys=False)
    )
    try:
        diagram = load(folder / "top.yaml")
        diagram.start(record=[])  # compiling must leave the model as it was
        return diagram.run()
    except SimulationError as error:
        return error.result


@settings(max_examples=120)
@given(items=diagrams())
def test_compiled_equals_plain_arrays(items, tmp_path_factory):
    result = run(tmp_path_factory.mktemp("random"), document(items, list(items)))
    with np.errstate(all="ignore"):
        rows = interpret(items)
    assert result.end_time == (len(rows) - 1) * STEP
    for name in items:
        got = result[name].held_at(np.arange(len(rows)) * STEP)
        wanted = [np.broadcast_to(row[name], got.shape[1:]) for row in rows]
        np.testing.assert_allclose(got, wanted, rtol=1e-9, atol=1e-11, err_msg=name)


@settings(max_examples=40)
@given(items=diagrams(), data=st.data())
def test_nesting_and_file_order_change_no_bit(items, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("random")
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
