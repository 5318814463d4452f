"""LLVM text turned into functions that Python can call."""

import ctypes
import os
import threading
import weakref
from functools import cache

import llvmlite.binding as llvm

PythonCallback = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_int32, ctypes.c_void_p)
_Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
_Each = ctypes.CFUNCTYPE(
    ctypes.c_int32, _Entry, *[ctypes.c_void_p] * 3, *[ctypes.c_int64] * 3, ctypes.c_void_p, ctypes.c_double
)
_compiling = threading.Lock()


@cache
def _host() -> tuple[llvm.Target, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return (
        llvm.Target.from_triple(llvm.get_process_triple()),
        llvm.get_host_cpu_name(),
        llvm.get_host_cpu_features().flatten(),
    )


def register_lanes() -> int:
    """Eight floats with AVX-512. Otherwise four, which is one register of AVX2, or two narrower ones."""
    return 8 if "+avx512dq" in _host()[2] and not os.environ.get("SEABLOCKS_CPU") else 4


def _close(engine: llvm.ExecutionEngine, context: llvm.ContextRef) -> None:
    """The context owns what the engine frees. Left in a cycle of garbage, the two would be closed in any order."""
    engine.close()
    context.close()


class Kernel:
    """Native code for this processor or, if `SEABLOCKS_CPU` names one (such as `x86-64`), for that."""

    def __init__(self, text: str, optimise: bool) -> None:
        with _compiling:
            target, cpu, features = _host()
            if chosen := os.environ.get("SEABLOCKS_CPU"):
                cpu, features = chosen, ""
            # The graph is already folded, shared and hoisted, so LLVM's passes over the text would only cost time.
            machine = target.create_target_machine(cpu, features, opt=2 if optimise else 0, jit=True)
            context = llvm.create_context()
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(text, context), machine)
            weakref.finalize(self, _close, self._engine, context).atexit = False
            self._engine.finalize_object()
        self.setup, self.start, self.tick, self.resume = (
            _Entry(self._engine.get_function_address(name)) for name in ("setup", "start", "tick", "resume")
        )
        self.backward = _Entry(self._engine.get_function_address("backward"))
        self.each = _Each(self._engine.get_function_address("each"))
        self.deferred = self._engine.get_function_address("deferred")
