"""The two programs that come with exported C: an example, and a test against vectors from a run."""

from string import Template
from typing import NamedTuple

import numpy as np

from ...ir.nodes import Cells
from ...model.boundary import Member
from .interface import Interface, template
from .precision import DOUBLE, literal
from .text import listed

TOLERANCES = {False: 1e-9, True: 1e-3}
"""In float64 and in float32."""


class Vectors(NamedTuple):
    ticks: int
    values: dict[Cells, np.ndarray]
    """For each input and output, a row for each tick."""
    ending: str
    """The status of the last step: OK, STOPPED or FAILED."""


def _element(interface: Interface, member: Member) -> str:
    """Element `i`, counting row by row."""
    strides = [int(np.prod(member.shape[axis + 1 :])) for axis in range(len(member.shape))]
    indices = [f"i / {stride} % {size}" for stride, size in zip(strides, member.shape, strict=True)]
    return interface.field(member) + ("[i]" if len(indices) == 1 else "".join(f"[{each}]" for each in indices))


def example(interface: Interface, vectors: Vectors) -> str:
    inputs, outputs = interface.boundary.inputs, interface.boundary.outputs[:4]
    first = [np.nan_to_num(vectors.values[each.cells][0], posinf=0, neginf=0).reshape(each.shape) for each in inputs]
    shown = [interface.field(each) + "[0]" * len(each.shape) for each in outputs]
    return Template(template("example.c")).substitute(
        interface.words,
        first_inputs=interface.initializer(inputs, first).replace("\n", "\n    "),
        ticks=min(vectors.ticks, 10),
        format="".join(f"  {each} = %g" for each in shown),
        shown="".join(f",\n               (double)out.{each}" for each in shown),
    )


def vector_test(interface: Interface, vectors: Vectors) -> str:
    boundary, tables, advance, feed, compare = interface.boundary, [], [], [], []
    for index, member in enumerate([*boundary.inputs, *boundary.outputs]):
        values, is_input = vectors.values[member.cells], index < len(boundary.inputs)
        bits = np.ascontiguousarray(values).view(np.uint64)
        ticks = np.flatnonzero([True, *np.any(bits[1:] != bits[:-1], axis=1)])
        kind, width = interface.kind(member) if is_input else DOUBLE, values.shape[1]
        name = f"{'in' if is_input else 'out'}{index}_{interface.field(member)}"
        tables.append(f"static const long ticks{index}[] = {listed(map(str, [*ticks, -1]))};")
        tables.append(f"static const {kind} {name}[] = {listed(literal(x, kind) for x in values[ticks].flat)};")
        advance.append(f"rows[{index}] += tick == ticks{index}[rows[{index}] + 1];")
        loop, value = f"for (int i = 0; i < {width}; i++)", f"{name}[rows[{index}] * {width} + i]"
        if is_input:
            feed.append(f"{loop} in.{_element(interface, member)} = {value};")
        else:
            size = literal(np.abs(values[np.isfinite(values)]).max(initial=1), DOUBLE)
            compare.append(f"{loop} worst = worse(worst, out.{_element(interface, member)}, {value}, {size});")
    lines = {"advance": advance, "feed": feed, "compare": compare}
    return Template(template("test.c")).substitute(
        interface.words | {key: "\n        ".join(each) for key, each in lines.items()},
        vectors="\n".join(tables),
        count=len(advance) or 1,
        ticks=vectors.ticks,
        ending=vectors.ending,
        tolerance=TOLERANCES[interface.is_single],
    )
