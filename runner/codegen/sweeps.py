"""A tick in which one copy stands for many, split into what runs once and sweeps over the copies.

The copies' outputs are gathered by a sweep that runs only when they are needed. Another sweep takes their steps, in
SIMD lanes, and a last one lets the solver finish the steps that are in doubt.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

import numpy as np

from ..ir.nodes import ALWAYS, PER_RUN, VARIES, Cells, Node, Value, ancestors, read, store, symbol, write
from ..ir.operations import EFFECTS, IN_CELLS, PLACES
from ..ir.procedures import Branch, Loop, Procedure, Routine, Statement, Sweep
from ..ir.simplify import apply, rebuild
from ..model.looping import is_looped
from ..model.memory import after
from ..model.noise import RUN
from ..model.reading.copies import Dealt, Gathered
from ..model.reading.variables import Index
from ..model.status import ALIVE, FAILED, HALTED
from ..model.system import System
from .relocation import COPY, Relocation
from .rows import CopyMemory, is_of_each_copy
from .schedule import Schedule, Work, ends_of, in_order, work_of
from .stretches import with_stretches_as_loops
from .tick import Tick


def _raised(flag: Cells, value: Value) -> Node:
    return store(ALWAYS, flag, 0, apply("or", flag.load(), value))


class _Body:
    """What one sweep does for a copy. Whatever it needs from outside the loop is handed to it in memory."""

    def __init__(self, split: "_Split", turns: int, relocation: Relocation, is_setup: bool = False) -> None:
        self.split, self.turns, self.relocation, self.is_setup = split, turns, relocation, is_setup
        self.arguments, self.given = Cells(None, 0), list[Value]()
        self._inside: dict[Node, Value] = {}
        self._dealt: dict[Node, tuple[int, Node]] = {}
        split.memory.shared.add(self.arguments)

    def _hand_in(self, values: Iterable[Value]) -> int:
        start = len(self.given)
        self.given += [self.split.outside.get(value, value) for value in values]
        self.arguments.size = len(self.given)
        return start

    def _entry(self, item: Node) -> Node:
        dealt = item.args[0]
        if not any(type(each) is Node for each in dealt.args):
            return Node("table", (COPY.load(),), (np.array(dealt.args).tobytes(), dealt.data.width, item.data))
        if dealt not in self._dealt:
            self._dealt[dealt] = self._hand_in(dealt.args), Node("mul", (COPY.load(), float(dealt.data.width)))
        return read(self.arguments, self._dealt[dealt][1], self._dealt[dealt][0] + item.data)

    def take(self, values: Iterable[Value], forced: Iterable[Node] = ()) -> list[Value]:
        """Some values as they are inside the sweep. The `forced` effects go in even if they are the same for all."""
        split, values, forced = self.split, list(values), set(forced)
        inner = split.per_copy if self.is_setup else split.varying_per_copy
        found, pending = set(), list(values)
        while pending:
            if type(node := pending.pop()) is Node and node not in found and node not in self._inside:
                found.add(node)
                pending += node.args if (node in inner or node in forced) and not _is_entry(node) else ()
        for node in sorted(found, key=lambda node: node.serial):
            if _is_entry(node):
                self._inside[node] = self._entry(node)
            elif node in inner or node in forced or (node.op == "load" and node in split.per_copy):
                args = tuple(self._inside.get(arg, arg) for arg in node.args)
                self._inside[node] = Node(node.op, args, node.data, node.flags)
            elif node in split.per_copy:
                self._inside[node] = split.kept(node)
            else:
                load = Node("load", (), (self.arguments, self._hand_in([node])), node.flags)
                self._inside[node] = Node("copy", (load,)) if node in split.conditions else load
        return [self._inside.get(value, value) for value in values]

    def procedure(self, name: str, statements: list[Statement]) -> Procedure:
        one, counter = self.relocation.procedure(Procedure(name, statements.copy)), symbol(flags=VARIES)
        turn: list[Statement] = [store(ALWAYS, COPY, 0, counter), Node("run", (ALWAYS,), one, VARIES)]
        return Procedure(name, lambda: [Sweep(counter, 0.0, float(self.turns), turn)])

    def run(self, name: str, statements: list[Statement], *before: Node) -> list[Node]:
        """The stores of its arguments, and then the sweep."""
        stores = [*before, *(store(ALWAYS, self.arguments, *each) for each in enumerate(self.given))]
        return [*stores, Node("run", (ALWAYS, *stores), self.procedure(name, statements), VARIES)]


def _is_entry(node: Node) -> bool:
    return node.op == "item" and isinstance(node.args[0].data, Dealt)


def _statements(work: Work) -> list[Statement]:
    return in_order(ancestors(node for group in work for node in group), work, None).tick.body


def _plainly(effects: list[Node]) -> list[Statement]:
    return [node for node in ancestors(effects) if node.op not in PLACES]


class _Split:
    def __init__(self, system: System, tick: Tick, nodes: list[Node], work: Work, memory: CopyMemory) -> None:
        self.nodes, self.work, self.advance = nodes, work, tick.advance
        self.memory, self.one_by_one = memory, Relocation(memory)
        stepped = [instance for instance, each in system.equations.items() if each.slopes is not None or each.histories]
        self.is_solver_looped = self.advance.finish is not None and any(map(is_looped, stepped))
        if self.is_solver_looped:
            memory.own |= {*self.advance.kept, *(each.data[0] for each in work.handed if each.data[0].flags & PER_RUN)}
        if any(is_looped(instance) for instance, _ in system.events):
            memory.own.add(system.conditions[0].data[0])
        used = {node.data[0] for node in nodes if node.op in IN_CELLS} | {cells for cells, _ in tick.initial}
        memory.own |= {cells for cells in used if is_of_each_copy(cells.key)}
        self.per_copy: set[Node] = set()
        self.levels: dict[Node, int] = {}
        """How many gatherings, one after the other, a node waits for."""
        self._classify()
        memory.shared |= used - memory.own
        self.varying_per_copy = {node for node in self.per_copy if node.flags & VARIES}
        self.conditions = {node.args[0] for node in self.varying_per_copy if node.op in EFFECTS}
        """The scheduler needs these to be computed, and not mere places in memory."""
        self.outside: dict[Node, Value] = {}
        """What the other nodes become."""
        self._kept: dict[Node, Cells] = {}

    def _classify(self) -> None:
        own, per_copy, levels = self.memory.own, self.per_copy, self.levels
        for node in self.nodes:
            is_gathering = type(node.data) is Gathered
            levels[node] = max([0, *(levels[arg] for arg in node.args if type(arg) is Node)]) + is_gathering
            cells = node.data[0] if node.op in IN_CELLS else None
            is_source = cells in own or type(cells) is Index or type(node.data) is Dealt
            if is_source or not (is_gathering or per_copy.isdisjoint(node.args)):
                per_copy.add(node)
                if cells and node.op in EFFECTS and cells is not FAILED:
                    assert cells in own or cells.key is None, "a value of one copy has got out of the loop"
                    own.add(cells)

    def kept(self, node: Node) -> Node:
        """A copy's value that depends only on parameters, from where the setup has left it."""
        if node not in self._kept:
            self._kept[node] = Cells(None, flags=node.flags)
            self.memory.own.add(self._kept[node])
        return self._kept[node].load()

    def _gather(self, gatherings: list[Node]) -> dict[Node, tuple[Node, Cells]]:
        body, writes = _Body(self, self.memory.count, self.one_by_one), []
        stacks = {each: Cells(None, len(each.args) * self.memory.count) for each in gatherings}
        self.memory.shared.update(stacks.values())
        for gathering, cells in stacks.items():
            start = Node("mul", (COPY.load(), float(len(gathering.args))))
            writes += [write(ALWAYS, cells, start, *each) for each in enumerate(body.take(gathering.args))]
        sweep = body.procedure("gather", _statements(Work(writes, [], [], [], [], ends_of())))
        call = Node("call", tuple(body.given), Routine(sweep, body.arguments, Cells(None, 0)), VARIES | PER_RUN)
        return {gathering: (call, cells) for gathering, cells in stacks.items()}

    def _rebuild_outside(self) -> None:
        stacks: dict[Node, tuple[Node, Cells]] = {}
        others = sorted((node for node in self.nodes if node not in self.per_copy), key=self.levels.__getitem__)
        for level, group in groupby(others, self.levels.__getitem__):
            nodes = list(group)
            stacks |= self._gather([node for node in nodes if type(node.data) is Gathered]) if level else {}
            for node in nodes:
                if node.op == "item" and node.args[0] in stacks:
                    self.outside[node] = after(*stacks[node.args[0]], node.data)
                elif level and node not in stacks:
                    self.outside[node] = rebuild(node, self.outside)

    def _inner(self, effects: Iterable[Node]) -> list[Node]:
        return [each for each in effects if each in self.per_copy]

    def _outer(self, effects: Iterable[Node]) -> list[Node]:
        return [self.outside.get(each, each) for each in effects if each not in self.per_copy]

    def _flag(self) -> Cells:
        """One that any copy can raise."""
        self.memory.shared.add(flag := Cells(None))
        self.memory.flags.add(flag)
        return flag

    def _pause(self) -> Value:
        """Every copy's stop blocks are asked before any copy takes its step."""
        pause, stops = self.work.ends[0].args[1], self._inner(self.work.effects)
        if not stops:
            return self.outside.get(pause, pause)
        body, flag = _Body(self, self.memory.count, self.one_by_one), self._flag()
        work = Work(body.take(stops), [_raised(flag, *body.take([pause]))], [], [], [], ends_of())
        return after(body.run("stop", _statements(work), store(ALWAYS, flag, 0, 0.0))[-1], flag, 0)

    def _finish(self, is_unfinished: Cells, cursor: Cells) -> Procedure:
        """It keeps its place in memory, since the solver may return to Python part way through a copy."""
        memory, whole = self.memory, self.advance.finish
        assert whole is not None

        def one_copy() -> list[Statement]:
            # The other copies must finish too, for the runs that have not failed.
            halts = [each for each in whole.body if type(each) is Node and each.op == "exit" and each.data == HALTED]
            return [each for each in whole.body if not any(each is halt for halt in halts)]

        run = Node(
            "run", (ALWAYS,), self.one_by_one.procedure(Procedure(whole.name, one_copy, whole.is_deferred)), VARIES
        )
        place = Node("copy", (cursor.load(),))
        goes_on, flag = Node("lt", (place, float(memory.count))), read(memory.rows(is_unfinished), place, 0)
        turn: list[Statement] = [store(ALWAYS, COPY, 0, place), flag, Branch((flag,), [run])]
        turn += [following := Node("add", (place, 1.0)), store(ALWAYS, cursor, 0, following)]
        halt = Node("exit", (ALWAYS, FAILED.load()), HALTED, VARIES)
        return Procedure("finish", lambda: [Loop([place, goes_on], goes_on, turn), halt])

    def _step(self, pause: Value) -> tuple[list[Node], list[Node], Procedure | None]:
        """The commits that it takes outside the loop, the tick's ends, and what finishes a step."""
        work, memory, halt = self.work, self.memory, self._flag()
        body = _Body(self, memory.padded // memory.lanes, Relocation(memory, memory.lanes))
        unlisted = self.per_copy.difference(*work)
        held = body.take(node for node in self.nodes if node in unlisted and node.op in EFFECTS)
        (failure,) = (each for each in work.commits if each.data[0] is FAILED)
        commits = body.take(each for each in self._inner(work.commits) if each is not failure)
        has_failed, halts = body.take([failure.args[1], work.ends[1].args[1]])
        commits += [_raised(FAILED, has_failed), _raised(halt, halts)]
        cleared, finish, unfinished, handed, inside = [FAILED, halt], self.advance.finish, work.ends[2].args[1], [], 0.0
        if self.is_solver_looped:
            any_flag, own_flag, cursor = self._flag(), Cells(None), Cells(None, flags=VARIES)
            self.memory.own.add(own_flag)
            inside, *handed = body.take([unfinished, *work.handed], forced=work.handed)
            commits += [_raised(any_flag, inside), store(ALWAYS, own_flag, 0, inside)]
            cleared, finish, unfinished = [*cleared, any_flag, cursor], self._finish(own_flag, cursor), any_flag.load()
        *_, run = body.run("step", _statements(Work(held, commits, [], handed, [], ends_of(unfinished=inside))))
        outer = self._outer(each for each in work.commits if each is not failure)
        outer += [*(store(ALWAYS, each, 0, 0.0) for each in cleared), run]
        return outer, ends_of(pause, halt.load(), self.outside.get(unfinished, unfinished)), finish

    def _once(self, name: str, effects: list[Node]) -> list[Node]:
        """Stores of values that depend only on parameters, for all copies and then for each."""
        body = _Body(self, self.memory.padded, self.one_by_one, is_setup=name == "setup")
        inner = body.take(self._inner(effects))
        if body.is_setup:
            inner += [store(ALWAYS, cells, 0, *body.take([node])) for node, cells in self._kept.items()]
        return self._outer(effects) + (body.run(name, _plainly(inner)) if inner else [])

    def schedule(self) -> Schedule:
        self._rebuild_outside()
        work, (commits, ends, finish) = self.work, self._step(self._pause())
        first_stores, handed = self._once("start", work.first_stores), [] if self.is_solver_looped else work.handed
        assert not self._inner(handed)
        outer = Work(
            self._outer(work.effects),
            commits,
            first_stores,
            self._outer(handed),
            self._once("setup", work.set_up),
            ends,
        )
        found = in_order(ancestors(node for group in outer for node in group), outer, finish)
        statements = [each for branch in found.tick.body for each in with_stretches_as_loops(branch)]
        return found._replace(tick=Procedure("tick", statements.copy))


def swept_schedule(
    system: System, tick: Tick, first_stores: list[Node], count: int, lanes: int
) -> tuple[Tick, Schedule]:
    """The tick comes back with a row for each copy in its memory. A step takes `lanes` copies at once."""
    memory = CopyMemory(count, lanes, shared={ALIVE, FAILED, RUN}, flags={FAILED})
    found = _Split(system, tick, *work_of(tick, first_stores), memory).schedule()
    initial = [
        (rows := memory.rows(cells), rows.repeated(values)) if cells in memory.own else (cells, values)
        for cells, values in tick.initial
    ]
    kept = [memory.rows(cells) if cells in memory.own else cells for cells in tick.advance.kept]
    return replace(tick, initial=initial, advance=replace(tick.advance, kept=kept), own_lanes=lanes), found
