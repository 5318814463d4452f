import subprocess
import sys

IN_A_CYCLE = """
import gc
from seablocks.runner.codegen.llvm.native import Kernel

gc.disable()
for early in (False, True):
    kernel = Kernel.__new__(Kernel)
    if early:
        gc.collect(0)  # the collector now meets what it holds before the kernel itself
    kernel.__init__("define i32 @tick() { ret i32 0 }", False)
    kernel.itself = kernel
    del kernel
    gc.collect()
print("freed")
"""


def test_a_kernel_in_a_cycle_of_garbage_is_freed_without_a_crash():
    assert subprocess.run([sys.executable, "-c", IN_A_CYCLE], capture_output=True, text=True).stdout == "freed\n"
