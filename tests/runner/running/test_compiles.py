"""A program that loads and compiles again and again, as the editor does, must not grow."""

import gc
import weakref
from math import cos

import pytest

from seablocks.blocks.ports import MOST_CLASSES_KEPT
from seablocks.runner import load
from seablocks.runner.codegen import program
from seablocks.runner.codegen.llvm import native


def test_every_compile_frees_its_code_and_its_llvm_context(monkeypatch):
    """LLVM keeps each constant and type for as long as its context lives."""
    contexts, create = [], native.llvm.create_context
    monkeypatch.setattr(native.llvm, "create_context", lambda: contexts.append(create()) or contexts[-1])
    diagram = load("bouncing_ball", {"time.stop": 2})
    diagram.run()
    model = weakref.ref(diagram.model)
    assert len(contexts) >= 2 and not any(each.closed for each in contexts)
    del diagram
    gc.collect()
    assert model() is None and all(each.closed for each in contexts)


def test_the_own_blocks_of_earlier_loads_are_freed(write):
    write("own.py", "from seablocks.blocks import Block\nclass One(Block):\n    def output(self):\n        return 1.0")
    file = write("case.yaml", "python: [own.py]\ntime: {step: 1, stop: 1}\nblocks: {one: {type: One}}")
    kinds = [weakref.ref(type(load(file).model.instances[0].block)) for _ in range(2 * MOST_CLASSES_KEPT)]
    gc.collect()
    assert kinds[0]() is None


def test_many_short_runs_of_a_large_diagram_get_optimised_code(diagram_from, monkeypatch):
    efforts, build = [], native.Kernel.__init__
    monkeypatch.setattr(program, "_ALWAYS_OPTIMISED", 0)
    monkeypatch.setattr(native.Kernel, "__init__", lambda self, *args: efforts.append(args[1]) or build(self, *args))
    diagram = diagram_from("time: {step: 1, stop: 20000}\nblocks: {c: {type: Clock}}\nreport: {t: c}")
    assert [diagram.run().report["t"] for _ in range(5)] == [20000] * 5
    assert efforts == [False, True]


def test_a_large_solver_is_optimised_once_its_run_proves_long(diagram_from, monkeypatch):
    """The run changes over from one code to the other, with the same bits."""
    text = "time: {step: 1, stop: 1000}\nblocks: {o: {type: ODE, equations: {x': v, v': -x}, initial: {x: 1}}}"
    wanted = diagram_from(text).run()["o.x"].values
    efforts, build = [], native.Kernel.__init__
    monkeypatch.setattr(program, "_ALWAYS_OPTIMISED", 0)
    monkeypatch.setattr(program, "_PATIENCE_A_BYTE", 0)
    monkeypatch.setattr(native.Kernel, "__init__", lambda self, *args: efforts.append(args[1]) or build(self, *args))
    assert diagram_from(text).run()["o.x"].values.tolist() == wanted.tolist()
    assert efforts == [False, False, True]
    assert wanted[-1] == pytest.approx(cos(1000), abs=2e-3)


def test_a_prepared_change_compiles_nothing_in_a_large_diagram(diagram_from, monkeypatch):
    """Asking for a stepped run's program again is no sign that it has run for long."""
    monkeypatch.setattr(program, "_ALWAYS_OPTIMISED", 0)
    text = "time: {step: 1, stop: 30000}\nparameters: {k: 1}\nblocks: {r: {type: Ramp, slope: k}}"
    simulation = diagram_from(text).start()
    simulation.prepare()
    monkeypatch.delattr(program, "Kernel")
    simulation.set("k", 2)
    simulation.advance(3)
    assert simulation["r"] == 6
