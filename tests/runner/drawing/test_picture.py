from itertools import combinations

import networkx
import numpy as np
import pytest

from seablocks.runner import DiagramError, UsageError, bundled, load
from seablocks.runner.document.editing import Files
from seablocks.runner.drawing import Sketch, Socket, draw, draw_inside

TIME = "time: {step: 0.1, stop: 1}\n"


def levels(file, path=""):
    level = Sketch(file, Files()).level(path, load(file).outline())
    yield level
    for name, element in level.elements.items():
        if element.role == "subsystem":
            yield from levels(file, level.path_of(name))


def touch(first, second):
    (a, b), (c, d) = sorted(first), sorted(second)
    return all(a[n] <= d[n] + 1e-6 and c[n] <= b[n] + 1e-6 for n in range(2))


def texts(picture, owner):
    return [label.text for label in picture.labels if label.owner == owner]


def assert_is_legible(level, positions=None):
    picture = draw(level, positions)
    boxes = [((box.x, box.y), (box.x + box.width, box.y + box.height)) for box in picture.boxes]
    left, top, width, height = picture.bounds
    assert (np.min(boxes, axis=(0, 1)) >= (left, top)).all()
    assert (np.max(boxes, axis=(0, 1)) <= (left + width, top + height)).all()
    assert not any(touch(*pair) for pair in combinations(boxes, 2))
    insides = [np.add(box, [[1, 1], [-1, -1]]).tolist() for box in boxes]
    assert not any(touch(line, box) for wire in picture.wires for line in wire.lines for box in insides)
    assert sum(len(wire.arrowheads) for wire in picture.wires) == len(level.links)

    # Each arrow can be followed back to the port that drives it.
    for wire in picture.wires:
        graph = networkx.Graph(pair for pair in combinations(wire.lines, 2) if touch(*pair))
        for link, (tip, corner, _) in zip(wire.links, wire.arrowheads, strict=True):
            assert tip == picture.sockets[Socket(link.target, link.input, True)]
            for end in (picture.sockets[Socket(link.source, link.output, False)], (corner[0], tip[1])):
                graph.add_edges_from((end, line) for line in wire.lines if touch(line, (end, end)))
            assert networkx.has_path(graph, picture.sockets[Socket(link.source, link.output, False)], end)

    # Wires of two outputs meet only at right angles, and there the level one rises over the other.
    for first, second in combinations([wire for wire in picture.wires if wire.links], 2):
        if first.links[0][:2] != second.links[0][:2]:
            for one, other in ((a, b) for a in first.lines for b in second.lines if touch(a, b)):
                (flat, wire), (upright, _) = sorted(
                    [(one, first), (other, second)], key=lambda e: e[0][0][0] == e[0][1][0]
                )
                x, y = upright[0][0], flat[0][1]
                assert flat[0][0] < x < flat[1][0] and upright[0][1] < y < upright[1][1]
                assert any(abs(a - x) < 0.1 and 3 < y - b < 5 for stroke in wire.strokes for a, b in stroke)
    return picture


@pytest.mark.parametrize("name", ["depth_hold", "rov_survey"])
def test_bundled_diagrams_are_legible_at_every_level_also_with_their_blocks_held(name):
    for level in levels(bundled()[name]):
        assert_is_legible(level, assert_is_legible(level).positions)


@pytest.mark.parametrize("seed", range(8))
def test_tangled_loops_are_legible_laid_out_and_scattered(write, seed):
    random = np.random.default_rng(seed)
    blocks = ", ".join(f"s{n}: {{type: Sum}}, x{n}: {{type: Integrator}}" for n in range(6))
    sources = random.integers(6, size=(6, 2))
    wires = ", ".join(f"x{a} -> s{n}.in1, x{b} -> s{n}.in2, s{n} -> x{n}" for n, (a, b) in enumerate(sources))
    (level,) = levels(write("d.yaml", f"{TIME}blocks: {{{blocks}}}\nconnections: [{wires}]"))
    assert_is_legible(level)
    cells = random.permutation(16).tolist()
    assert_is_legible(
        level, {name: (240 * (n % 4), 160 * (n // 4)) for name, n in zip(level.elements, cells, strict=False)}
    )


def test_a_loop_reads_from_left_to_right_and_its_wires_show_their_width_and_rate():
    (level,) = levels(bundled()["depth_hold"])
    picture = draw(level)
    assert [box.name for box in sorted(picture.boxes)] == ["target", "pid", "force", "rov"]
    assert "rov.position[2]" in [wire.signal for wire in picture.wires]
    assert "\N{MULTIPLICATION SIGN}6  0.1 s" in texts(picture, "force")


def test_a_wire_from_inside_a_subsystem_and_one_that_passes_straight_through(write):
    write("part.yaml", "inputs: [u]\noutputs: {y: u}\nblocks: {inner: {type: Clock}}")
    text = """
        time: {step: 1, stop: 1}
        blocks: {t: {type: Clock}, part: {type: part.yaml}, sum: {type: Sum}}
        connections: [t -> part.u, part.inner -> sum.in1, part.y -> sum.in2]
    """
    top, inside = map(assert_is_legible, levels(write("d.yaml", text)))
    assert "inner.out" in texts(top, "part")
    assert [wire.signal for wire in inside.wires if wire.arrowheads] == ["t"]


@pytest.mark.parametrize(
    ("block", "shown"),
    [
        ("{type: Sum, signs: '+-'}", ["+", "\N{MINUS SIGN}"]),
        ("{type: Gain, gain: 2 * k}", ["\N{MULTIPLICATION SIGN} 2 * k"]),
        ("{type: TransferFunction, num: [k], den: [1, 0, -2.5]}", ["k", "s² \N{MINUS SIGN} 2.5"]),
        ("{type: TransferFunction, num: [1, 1], den: [k + 1, 3], period: 1}", ["z + 1", "(k + 1) z + 3"]),
        ("{type: ZeroPoleGain, zeros: [-1], poles: [0, 3], gain: 4}", ["4 (s + 1)", "s(s \N{MINUS SIGN} 3)"]),
    ],
)
def test_a_block_shows_what_it_does(write, block, shown):
    picture = draw(Sketch(write("d.yaml", f"parameters: {{k: 1}}\nblocks:\n  b: {block}"), Files()).level())
    assert [label.text for label in picture.labels if label.style in ("face", "title")][1:] == shown
    assert len(picture.bars) == ("Function" in block or "Pole" in block)


def test_each_mistake_is_marked_on_its_block(write):
    write("part.yaml", "outputs: {y: g}\nblocks: {g: {type: Gain, gain: 1}}")
    text = """
        time: {step: 1, stop: 1}
        blocks:
          good: {type: Constant, value: [1, 2]}
          bare: {type: Gain}
          unknown: {type: Gian}
          narrow: {type: Gain, gain: [1, 2, 3]}
          twice: {type: Abs}
          part: {type: part.yaml}
          fine: {type: Abs}
        connections:
          - good -> bare, unknown
          - good -> narrow
          - good -> twice
          - part -> twice
          - good -> nowhere
          - good -> fine
    """
    with pytest.raises(DiagramError) as caught:
        load(file := write("d.yaml", text))
    level = Sketch(file, Files()).level("", None, caught.value.problems)
    causes = {name: " ".join(each.cause for each in element.mistakes) for name, element in level.elements.items()}
    expected = {"bare": "needs", "unknown": "no block type", "narrow": "widths", "twice": "two drivers"}
    expected |= {"part": "not connected", "nowhere": "no block"}
    assert {name for name in causes if causes[name]} == set(expected)
    assert all(word in causes[name] for name, word in expected.items())
    picture = draw(level)
    assert {box.name for box in picture.boxes if box.kind == "faulty"} == set(expected) and len(picture.routes) == 7


def test_a_state_machine_is_drawn_as_a_chart():
    picture = draw_inside(Sketch(bundled()["supervisor"], Files()), "supervisor", None)
    arrows = {(link.source, link.target) for link in picture.routes}
    chain = {("fill", "heat"), ("heat", "soak"), ("soak", "drain"), ("drain", "done")}
    assert arrows == chain | {("heat", "tripped"), ("any state", "tripped")}
    assert texts(picture, "fill") == ["fill", "initial state", "inlet = 1", "if volume > 30"]


def test_too_many_blocks_are_refused(write):
    blocks = ", ".join(f"b{n}: {{type: Clock}}" for n in range(401))
    with pytest.raises(UsageError, match="Group them into subsystems"):
        draw(Sketch(write("d.yaml", f"{TIME}blocks: {{{blocks}}}"), Files()).level())
