"""Procedures with branches and loops give, in every lane, what the same steps give in plain Python."""

from random import Random

import numpy as np
import pytest

from seablocks.runner.ir.control import (
    Array,
    Scalar,
    Subroutine,
    Table,
    each,
    leave_if,
    routine,
    statements,
    when,
    while_,
)
from seablocks.runner.ir.nodes import symbol
from seablocks.runner.ir.printer import graph_text, procedure_text
from seablocks.runner.ir.procedures import Procedure
from seablocks.runner.ir.tracing import traced

SIZE, LANES, PROGRAMS = 8, 8, 40
PRIMES = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0]


def place(x):
    return np.floor(abs(x)) % SIZE


class Plain:
    """The words of a random program, in plain Python."""

    def __init__(self, row):
        self.a = row.copy()

    def get(self, index):
        return self.a[int(index)]

    def put(self, index, value):
        self.a[int(index)] = value

    def prime(self, index):
        return PRIMES[int(index)]

    def branch(self, condition, body):
        if condition:
            body()

    def loop(self, test, body):
        rounds = 0
        while rounds < 3 and test():
            body()
            rounds += 1

    def sweep(self, start, stop, body):
        for index in range(int(start), stop):
            body(index)

    def subroutine(self, body):
        return body


class Written:
    """The same words, as statements."""

    def __init__(self):
        self.a = Array(SIZE)
        self.get, self.put, self.prime = self.a.__getitem__, self.a.__setitem__, Table(PRIMES).__getitem__
        self.subroutine = Subroutine

    def branch(self, condition, body):
        with when(condition):
            body()

    def loop(self, test, body):
        rounds = Scalar()
        rounds.value = 0
        for _ in while_(lambda: (rounds.value < 3) & test()):
            body()
            rounds.value += 1

    def sweep(self, start, stop, body):
        for index in each(start, stop):
            body(index)


def random_lines(random, depth, known, counters, callable_):
    """`known` are values that were read earlier, which must not change when their memory does."""

    def index():
        fixed = str(random.randrange(SIZE))
        return random.choice([fixed, fixed, f"place(w.get({fixed}))", *counters, *(f"place({x})" for x in known[-1:])])

    def value():
        return random.choice([f"w.get({index()})"] * 3 + [f"w.prime({index()})", "1.0", *known, *counters])

    def test():
        return random.choice([f"{value()} < {value()}"] * 4 + [f"{value()} % 2 == 0", "True", "False"])

    known = list(known)
    for _ in range(random.randint(1, 4) + 3 * (depth == 0)):
        kind = random.choice(["put", "put", "keep", *["call"] * callable_, *["branch", "loop", "sweep"] * (depth < 3)])
        if kind == "put":
            yield f"w.put({index()}, ({value()} * {value()} + {value()} + 1) % 23)"
        elif kind == "keep":
            yield f"x{len(known)} = {value()} + {random.choice(['1', '-0.0'])}"
            known.append(f"x{len(known)}")
        elif kind == "call":
            yield "shared()"
        else:
            own = [f"i{depth}"] * (kind == "sweep")
            yield f"def body({''.join(own)}):"
            yield from (f"  {line}" for line in random_lines(random, depth + 1, known, counters + own, callable_))
            ends = f"{random.choice(['0', '6', *counters])}, {random.choice([7, SIZE])}"
            heads = {"branch": test(), "loop": f"lambda: {test()}", "sweep": ends}
            yield f"w.{kind}({heads[kind]}, body)"


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_random_procedures(seed, run_everywhere):
    random = Random(seed)
    shared = [f"  {line}" for line in random_lines(random, 2, [], [], False)]
    text = "\n".join(["@w.subroutine", "def shared():", *shared, *random_lines(random, 1 - seed % 2, [], [], True)])
    rows = np.random.default_rng(seed).integers(0, 23, (LANES, SIZE)).astype(float)
    plain, written = [Plain(row) for row in rows], Written()
    for words in plain:
        exec(text, {"w": words, "place": place})
    procedure = Procedure("tick", lambda: statements(lambda: exec(text, {"w": written, "place": place})))
    _, found = run_everywhere(procedure, written.a.cells, rows, written.a.cells, text, optimise=seed % 3 == 0)
    np.testing.assert_array_equal(found, [words.a for words in plain], text)


def test_each_lane_loops_as_long_as_it_needs_inside_a_routine(run_everywhere):
    def collatz(start):
        n, steps = Scalar(), Scalar()
        n.value, steps.value = start, 0
        for _ in while_(lambda: n.value > 1):
            n.value, steps.value = np.where(n.value % 2 == 0, n.value / 2, 3 * n.value + 1), steps.value + 1
        return [steps.value]

    steps, given, found = routine(collatz, 1, 1), Array(2), Array(2)

    def body():
        first, second = (traced(steps(item))[0] for item in given.items)
        found.assign([first, first + second])

    rows = np.array([[1.0, 2], [6, 7], [27, 1], [9, 3]])
    _, counts = run_everywhere(Procedure("tick", lambda: statements(body)), given.cells, rows, found.cells)
    assert counts.tolist() == [[0, 1], [8, 8 + 16], [111, 111], [19, 19 + 7]]  # OEIS A006577


@pytest.mark.parametrize(("numbers", "status"), [([1, 2, -9, 3], 0), ([1, 2, 9, 3], 7)])
def test_only_a_lane_that_is_let_in_can_leave_and_it_leaves_the_caller_too(numbers, status, run_everywhere):
    given, found = Scalar(), Scalar()
    check = Subroutine(lambda: leave_if(abs(given.value) > 5, 7))

    def body():
        with when(given.value > 0):
            check()
        found.value = 1

    rows = np.array(numbers, dtype=float)[:, None]
    left, marks = run_everywhere(Procedure("tick", lambda: statements(body)), given.cells, rows, found.cells)
    assert (left, marks.ravel().tolist()) == (status, [float(not status)] * 4)


def test_a_procedure_as_text():
    x, row = Scalar(key="x"), Array(9, key="row")

    def halve():
        x.value = x.value / 2

    inner, later = Subroutine(halve, is_masked=False), Subroutine(halve, is_masked=False, is_deferred=True)

    def body():
        for _ in while_(lambda: x.value > 1):
            inner()
        with when(x.value < 0):
            later()
        row.clear(-0.0)

    assert procedure_text(Procedure("tick", lambda: statements(body))).splitlines() == [
        "tick#0:",
        "  loop:",
        "    %0: real = copy [load (x, 0)]",
        "    %1: truth = lt 1.0 %0",
        "    leave unless %1",
        "    run halve#1 1.0",
        "  %3: real = copy [load (x, 0)]",
        "  %4: truth = lt %3 0.0",
        "  if %4:",
        "    run halve#2 1.0",
        "  for %6 from 0.0 to 9.0:",
        "    write (row, 0) 1.0 -0.0 %6",
        "halve#1:",
        "  %8: real = copy [load (x, 0)]",
        "  %9: real = div %8 2.0",
        "  store (x, 0) 1.0 %9",
        "halve#2:",
        "  deferred",
    ]


def test_graphs_have_one_text_only_if_they_are_the_same():
    formulas = ["a - b", "b - a", "a - a", "a * 0.0", "a * -0.0", "a * 0.1", "a * 0.10000000000000002"]
    formulas += ["np.interp(a, [0, 1], [2, 3])", "np.interp(a, [0, 1], [2, 4])"]

    def text(formula):
        a, b = traced([symbol(), symbol()])
        return graph_text(eval(formula, {"np": np, "a": a, "b": b}).items)

    assert [text(formula) for formula in formulas] == [text(formula) for formula in formulas]
    assert len(set(map(text, formulas))) == len(formulas)
