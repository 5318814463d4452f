"""A state machine as nodes and nets: a box for each state, and an arrow from each of its conditions."""

from ...blocks.general.state_machine import StateMachine
from ..document.level import Link, Outlet
from .faces import Face, written
from .graph import Net, Node, Pin

_ANY = "any state"


def chart_of(machine: StateMachine) -> tuple[list[Node], list[Net]]:
    nodes = {_ANY: Node(_ANY, "tried first", "port", {}, {})} if machine.from_any else {}
    for name, state in machine.states.items():
        actions = [("on entry, ", state.enter), ("", state.set)] if state else []
        lines = [f"{when}{output} = {written(each.text)}" for when, given in actions for output, each in given.items()]
        kind = "initial state" if name == machine.state_names[0] else "state"
        nodes[name] = Node(name, kind, "state", {}, {}, Face(tuple(lines)))
    nets = []
    for number, transition in enumerate(machine.transitions):
        source, target, port = nodes[transition.source or _ANY], nodes[transition.target], str(number)
        start, end = Pin(source, len(source.outputs)), Pin(target, len(target.inputs))
        source.outputs[port], target.inputs[port] = f"if {written(transition.condition.text)}", ""
        nets.append(Net(start, Outlet(""), {Link(source.name, port, target.name, port): end}))
    return list(nodes.values()), nets
