"""Enabled and triggered subsystems: which blocks each `Enable` or `Trigger` governs, and its hold on the outputs."""

from collections.abc import Iterator

from ....blocks.general.conditional import Enable, Gate, Trigger
from ....common.suggest import suggestion
from ...errors import Problem
from .instances import Instance, Tap
from .wiring import Part, Terminal


def install_gates(subsystem: Part, inside: list[Instance], problems: list[Problem]) -> list[Part]:
    """Put the blocks inside a subsystem under its gates, if it has any. Gives the blocks that this adds."""
    own = [each.instance for each in subsystem.children.values() if each.instance]
    gates = [each for kind in (Trigger, Enable) for each in own if isinstance(each.block, kind)]
    if not gates:
        return []
    if misplaced := list(_misplaced(subsystem, gates)):
        problems += misplaced
        return []
    governed, outlets = [each for each in inside if each not in gates], []
    for gate in gates:
        for instance in governed:
            instance.gates.append(gate)
            problems += _unsuited(instance, gate)
        fresh = [_outlet(subsystem, gate, name) for name in subsystem.outputs]
        governed += [each.instance for each in fresh if each.instance]
        outlets += fresh
    return outlets


def trigger_of(instance: Instance) -> Instance | None:
    """The innermost trigger above a block."""
    return next((gate for gate in instance.gates if isinstance(gate.block, Trigger)), None)


def _misplaced(subsystem: Part, gates: list[Instance]) -> Iterator[Problem]:
    for index, gate in enumerate(gates):
        assert isinstance(gate.block, Gate)
        if not subsystem.path:
            yield gate.problem("it governs a subsystem, and is not in one", "Move it, with its blocks, into a file.")
        elif index and isinstance(gate.block, Trigger) == isinstance(gates[index - 1].block, Trigger):
            cause = f"the subsystem already has {gates[index - 1].path}"
            yield gate.problem(cause, "Combine their inputs with a Logic block.")
        for name in gate.block.initial.keys() - subsystem.outputs.keys():
            yield gate.problem(f"the subsystem has no output '{name}'", suggestion(name, subsystem.outputs), "initial")


def _unsuited(instance: Instance, gate: Instance) -> Iterator[Problem]:
    block, sampling = instance.block, instance.block.sampling()
    if isinstance(gate.block, Trigger) and block.has("derivative"):
        fix = "Use a discrete block, or an Enable in place of the Trigger."
        yield instance.problem(f"a continuous state cannot run only when {gate.path} fires", fix)
    elif isinstance(gate.block, Trigger) and sampling and sampling.offset:
        yield instance.problem(f"it runs when {gate.path} fires, so it can have no offset", key="offset")


def _outlet(subsystem: Part, gate: Instance, name: str) -> Part:
    """A block between one of the subsystem's outputs and what drove it."""
    assert isinstance(gate.block, Gate)
    block, path, inner = gate.block.outlet(name), f"{gate.path}.{name}", subsystem.outputs[name]
    instance = Instance(path, gate.place, block, {}, {}, inputs=block.input_ports(), outputs=block.output_ports())
    subsystem.outputs[name] = Terminal(inner.name, Tap(instance, "out"))
    inputs = {
        "gate": Terminal(f"{path}.gate", Tap(gate, "out"), place=gate.place),
        "in": Terminal(f"{path}.in", driver=inner, place=inner.place or gate.place),
    }
    return Part(path, gate.place, inputs=inputs, instance=instance)
