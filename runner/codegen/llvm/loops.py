"""LLVM functions for operations on whole arrays, whose code does not grow with their size.

They work a whole vector at a time and so read and write past an array's end, which the layout allows for.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from .instructions import Code, Module

_MAP_WIDTH = 8
_ACCUMULATORS = 32
"""As many sums as keep a processor's multipliers busy and still fit its registers."""


@contextmanager
def _counting(code: Code, name: str, stop: int, stride: int = 1) -> Iterator[str]:
    """A loop that runs at least once. Its first block is `name`, entered from `name.start` and `name.next`."""
    code.lines.append(f"br label %{name}.start\n{name}.start:\nbr label %{name}\n{name}:")
    code.lines.append(f"%{name}.i = phi i64 [0, %{name}.start], [%{name}.after, %{name}.next]")
    yield f"%{name}.i"
    code.lines.append(f"br label %{name}.next\n{name}.next:\n%{name}.after = add i64 %{name}.i, {stride}")
    more = code.emit(f"icmp ult i64 %{name}.after, {stop}")
    code.lines.append(f"br i1 {more}, label %{name}, label %{name}.end\n{name}.end:")


def _entry(code: Code, matrix: str, row: str, column: str, columns: int, lanes: int) -> str:
    index = code.emit(f"add i64 {code.emit(f'mul i64 {row}, {columns}')}, {column}")
    return code.emit(f"getelementptr [{lanes} x double], ptr {matrix}, i64 {index}")


def _spread(code: Code, address: str, picks: list[int]) -> str:
    """Numbers from memory, repeated to fill a vector."""
    kind = f"<{max(picks) + 1} x double>"
    loaded = code.emit(f"load {kind}, ptr {address}, align 8")
    mask = ", ".join(f"i32 {pick}" for pick in picks)
    return code.emit(f"shufflevector {kind} {loaded}, {kind} poison, <{len(picks)} x i32> <{mask}>")


def matmul_function(module: Module, lanes: int, shape: tuple[int, int, int], a_lanes: int, b_lanes: int) -> str:
    """The name of a function (a, b, result). An operand has one lane if it is a table that all runs share."""
    rows, inner, columns = shape
    name = f"matmul.{rows}.{inner}.{columns}.{a_lanes}.{b_lanes}"
    if name not in module.parts:
        together = max(2, min(_ACCUMULATORS // lanes, 1 << (columns - 1).bit_length()))
        code, places = Code(module, together * lanes), range(together * lanes)
        with _counting(code, "row", rows) as row, _counting(code, "column", columns, together) as column:
            with _counting(code, "k", inner) as k:
                code.lines.append(f"%sum = phi {code.real} [zeroinitializer, %k.start], [%total, %k.next]")
                a = _spread(code, _entry(code, "%a", row, k, inner, a_lanes), [i % a_lanes for i in places])
                b = _spread(
                    code, _entry(code, "%b", k, column, columns, b_lanes), [i * b_lanes // lanes for i in places]
                )
                code.lines.append(f"%total = freeze {code.real} {code.intrinsic('fma', [a, b, '%sum'])}")
            code.lines.append(
                f"store {code.real} %total, ptr {_entry(code, '%out', row, column, columns, lanes)}, align 8"
            )
        code.lines.append("ret void")
        module.parts[name] = code.function(f"internal void @{name}(ptr %a, ptr %b, ptr %out)")
    return name


def map_function(module: Module, op: str, count: int) -> str:
    """The name of a function (input, result) that applies tanh or the like to `count` numbers."""
    name = f"map.{op}.{count}"
    if name not in module.parts:
        code = Code(module, _MAP_WIDTH)
        with _counting(code, "item", count, _MAP_WIDTH) as index:
            source, target = (code.emit(f"getelementptr double, ptr {array}, i64 {index}") for array in ("%a", "%out"))
            result = code.elementary(op, [code.emit(f"load {code.real}, ptr {source}, align 8")])
            code.lines.append(f"store {code.real} {result}, ptr {target}, align 8")
        code.lines.append("ret void")
        module.parts[name] = code.function(f"internal void @{name}(ptr %a, ptr %out)")
    return name
