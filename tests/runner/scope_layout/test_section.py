import math
from dataclasses import replace

import pytest

from seablocks.runner import load
from seablocks.runner.document.splicing import YamlText
from seablocks.runner.scope_layout import diagram_layout, result_layout, write_layout

HEAD = """\
# My diagram
time: {step: 0.1,   stop: 1}   # odd spacing
parameters: {k: 3, name: text, v: [1, 2]}
blocks:
  a: {type: Constant, value: [1, 2, 3]}
  b: {type: Gain, gain: k}
connections: [a -> b]
"""


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("plot: [a]", "scope has no key 'plot'. Did you mean 'plots'?"),
        ("plots: a", "must be a list"),
        ("plots: [[a, c]]", "no block 'c'"),
        ("plots: [[{a: b}]]", "is not a signal's name"),
        ("plots: ['a[3]']", "3"),
        ("track: [a, b]", "a list of pairs"),
        ("track: [[a, b]]", "a has a width of 3, and here it must be 1"),
        ("vehicle: {attitude: a}", "needs a position"),
        ("vehicle: {position: a, heading: b}", "no key 'heading'"),
        ("sliders: {kk: [0, 1]}", "no parameter 'kk'. Did you mean 'k'?"),
        ("sliders: {b.gian: [0, 1]}", "Did you mean 'gain'?"),
        ("sliders: {c.gain: [0, 1]}", "no block 'c'"),
        ("sliders: {v: [0, 1]}", "not a single number"),
        ("sliders: {name: [0, 1]}", "not a single number"),
        ("sliders: {k: [1, 0]}", "[lowest, highest]"),
        ("sliders: {k: [0, .inf]}", "[lowest, highest]"),
        ("choices: {nmae: [a]}", "Did you mean 'name'?"),
        ("speed: .nan", "from 0.1 up"),
    ],
)
def test_mistakes_have_their_line(diagram_from, entry, message):
    (problem,) = diagram_layout(diagram_from(f"{HEAD}scope:\n  {entry}")).problems
    assert problem.place.line == 9 and message in str(problem)


def test_a_section_is_read_with_usual_names_and_present_values(diagram_from):
    section = "scope: {plots: [[a.out, b.in], b], sliders: {b.gain: [0, 8, 1], 'v[1]': [0, 4]}, speed: unlimited}"
    layout = diagram_layout(diagram_from(HEAD + section))
    assert (layout.plots, layout.speed, layout.problems) == ([["a", "a"], ["b"]], math.inf, [])
    assert layout.values == {"b.gain": 3, "v[1]": 2, "k": 3, "name": "text", "v": [1, 2]}


def test_with_no_section_each_number_gets_a_slider(diagram_from):
    assert diagram_layout(diagram_from(HEAD)).sliders == {"k": (0, 10, 0)}


def test_a_result_opens_on_as_much_of_its_diagrams_layout_as_it_recorded(diagram_from):
    result = diagram_from(HEAD + "record: [b]\nscope: {plots: [[a], ['b[1]', a]]}").run()
    assert result_layout(result).plots == [["b[1]"]]


def saved(file, **changes):
    before, text = diagram_layout(load(file)), YamlText(file.read_bytes().decode(), file)
    write_layout(text, replace(before, **changes), before)
    return text.text


NEW = '  plots:\n    - [b]\n    - ["a[0]", a]\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# the end", "\nscope:\n" + NEW + "# the end"),
        ("scope:   # mine\nseed: 1\n", f"scope:   # mine\n{NEW}seed: 1\n"),
        ("scope:\n  speed: 2  # fast\n\n# seeds\nseed: 1\n", f"scope:\n  speed: 2  # fast\n{NEW}\n# seeds\nseed: 1\n"),
        ("scope: {speed: 2,  plots: [a]}  # x\n", 'scope: {speed: 2,  plots: [[b], ["a[0]", a]]}  # x\n'),
        ("scope: {speed: 2}\n", 'scope: {speed: 2, plots: [[b], ["a[0]", a]]}\n'),
        (
            "scope:\n plots: # top\n # about b\n - [ b.out ]  # kept\n # after\nseed: 1\n",
            'scope:\n plots: # top\n # about b\n - [ b.out ]  # kept\n - ["a[0]", a]\n # after\nseed: 1\n',
        ),
    ],
)
def test_saving_changes_only_the_plots(write, before, after):
    assert saved(write("d.yaml", HEAD + before), plots=[["b"], ["a[0]", "a"]]) == HEAD + after


def test_saving_writes_only_what_has_changed(write):
    text = f"{HEAD}scope:\n  plots: [a.out,  b]\n"
    assert saved(write("d.yaml", text), speed=math.inf) == text + "  speed: unlimited\n"
