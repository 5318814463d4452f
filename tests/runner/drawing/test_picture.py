from itertools import combinations

import networkx
import numpy as np
import pytest

from seablocks.runner import UsageError, load
from seablocks.runner.drawing import draw


def levels(outline):
    if outline.parts:
        yield outline
    for part in outline.parts.values():
        yield from levels(part)


def touch(first, second):
    (a, b), (c, d) = np.sort(first, axis=0), np.sort(second, axis=0)
    return bool((a <= d + 1e-6).all() and (c <= b + 1e-6).all())


def assert_is_legible(level):
    picture = draw(level)
    boxes = [((box.x, box.y), (box.x + box.width, box.y + box.height)) for box in picture.boxes]
    assert np.min(boxes) >= 0 and (np.max(boxes, axis=(0, 1)) <= picture[:2]).all()
    assert not any(touch(*pair) for pair in combinations(boxes, 2))
    insides = [np.add(box, [[1, 1], [-1, -1]]) for box in boxes]
    assert not any(touch(line, box) for wire in picture.wires for line in wire.lines for box in insides)
    assert sum(len(wire.arrowheads) for wire in picture.wires) == len(level.wires) + len(level.exits)

    # Each arrow can be followed back to the box that drives it.
    named = {box.name: corners for box, corners in reversed([*zip(picture.boxes, boxes, strict=True)])}
    for link in level.wires:
        signal = level.find(link.source).outputs[link.output].signal
        wires = [wire for wire in picture.wires if wire.signal == signal or wire.signal.startswith(signal + "[")]
        pieces = [line for wire in wires for line in wire.lines]
        pieces += [(tip, (corner[0], tip[1])) for wire in wires for tip, corner, _ in wire.arrowheads]
        graph = networkx.Graph(pair for pair in combinations(pieces, 2) if touch(*pair))
        for end, name in (("from", link.source.partition(".")[0]), ("to", link.target)):
            graph.add_edges_from((end, piece) for piece in pieces if touch(piece, named[name]))
        assert networkx.has_path(graph, "from", "to")
    return picture


@pytest.mark.parametrize("name", ["depth_hold", "rov_survey"])
def test_bundled_diagrams_are_legible_at_every_level(name):
    for level in levels(load(name).outline()):
        assert_is_legible(level)


@pytest.mark.parametrize("seed", range(8))
def test_tangled_loops_are_legible(diagram_from, seed):
    sources = np.random.default_rng(seed).integers(6, size=(6, 2))
    blocks = ", ".join(f"s{n}: {{type: Sum}}, x{n}: {{type: Integrator}}" for n in range(6))
    wires = ", ".join(f"x{a} -> s{n}.in1, x{b} -> s{n}.in2, s{n} -> x{n}" for n, (a, b) in enumerate(sources))
    assert_is_legible(
        diagram_from(f"time: {{step: 1, stop: 1}}\nblocks: {{{blocks}}}\nconnections: [{wires}]").outline()
    )


def test_a_loop_reads_from_left_to_right_and_ends_at_its_plant():
    picture = draw(load("depth_hold").outline())
    assert [box.name for box in sorted(picture.boxes)] == ["target", "pid", "force", "rov"]
    assert "rov.position[2]" in [wire.signal for wire in picture.wires]


def test_a_wire_from_inside_a_subsystem_and_one_that_passes_straight_through(diagram_from):
    part = "inputs: [u]\noutputs: {y: u}\nblocks: {inner: {type: Clock}}"
    text = """
        time: {step: 1, stop: 1}
        blocks: {t: {type: Clock}, part: {type: part.yaml}, sum: {type: Sum}}
        connections: [t -> part.u, part.inner -> sum.in1, part.y -> sum.in2]
    """
    top, inside = map(assert_is_legible, levels(diagram_from(text, {"part.yaml": part}).outline()))
    assert "inner.out" in [label.text for label in top.labels]
    assert [wire.signal for wire in inside.wires if wire.arrowheads] == ["t"]


def test_too_many_blocks_are_refused(diagram_from):
    blocks = ", ".join(f"b{n}: {{type: Clock}}" for n in range(401))
    with pytest.raises(UsageError, match="Group them into subsystems"):
        draw(diagram_from(f"time: {{step: 1, stop: 1}}\nblocks: {{{blocks}}}").outline())
