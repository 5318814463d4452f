import numpy as np
import pytest

from seablocks.runner.codegen.layout import PADDING, MemoryLayout
from seablocks.runner.codegen.llvm.native import Kernel
from seablocks.runner.codegen.llvm.statements import module_text
from seablocks.runner.ir.interpreter import Exit, Interpreter
from seablocks.runner.ir.nodes import Cells
from seablocks.runner.running.memory import new_memory


def interpreted(procedure, given, rows, wanted):
    interpreter, status = Interpreter(len(rows), is_exact=True), 0
    interpreter.memory(given)[...] = rows.T
    try:
        interpreter.run(procedure)
    except Exit as leaving:
        status = leaving.status
    return status, interpreter.memory(wanted).T


def compiled(procedure, given, wanted, lanes, optimise):
    layout = MemoryLayout()
    first, last = layout.slot(given), layout.slot(wanted)
    kernel = Kernel(module_text(layout.place([procedure]), [procedure], layout, lanes, optimise), optimise)
    tables = np.frombuffer(b"".join([*layout.tables, bytes(8 * PADDING)]))

    def run(rows):
        memory = new_memory(layout.size, lanes)
        for cells, slot in layout.slots.items():
            if isinstance(cells, Cells):
                memory[slot : slot + cells.size] = np.reshape(cells.fill, (-1, 1))
        memory[first : first + given.size] = rows.T
        return kernel.tick(memory.ctypes.data, tables.ctypes.data, None, 1), memory[last : last + wanted.size].T

    return run


@pytest.fixture(scope="session")
def assert_same_bits():
    def check(found, wanted, note=""):
        """All NaNs count as one, and the two zeros do not."""
        np.testing.assert_array_equal(found, wanted, note)
        np.testing.assert_array_equal(*(np.signbit(each) & (each == 0) for each in (found, wanted)), note)

    return check


@pytest.fixture(scope="session")
def run_everywhere(assert_same_bits):
    def run(procedure, given, rows, wanted, note="", optimise=True):
        """What a procedure named `tick` leaves in the `wanted` cells for each row of the `given` ones.

        The interpreter and native code must agree, in lanes and alone.
        """
        status, reference = interpreted(procedure, given, rows, wanted)
        native_status, in_lanes = compiled(procedure, given, wanted, len(rows), optimise)(rows)
        assert native_status == status
        assert_same_bits(in_lanes, reference, f"in lanes: {note}")
        if not status:  # a lane that leaves takes the others with it
            alone = compiled(procedure, given, wanted, 1, not optimise)
            assert_same_bits(np.vstack([alone(row[None])[1] for row in rows]), reference, f"alone: {note}")
        return status, reference

    return run
