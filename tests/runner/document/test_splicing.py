from pathlib import Path
from random import Random

import pytest
import yaml

from seablocks.runner import DiagramError
from seablocks.runner.document.spelling import Lines, Verbatim
from seablocks.runner.document.splicing import YamlText


def edited(text, method, *arguments):
    document = YamlText(text, Path("d.yaml"))
    getattr(document, method)(*arguments)
    return document.text


@pytest.mark.parametrize(
    ("before", "keys", "value", "after"),
    [
        ("a: { x: 1,   y: 2 }  # c\n", ("a", "x"), 0.5, "a: { x: 0.5,   y: 2 }  # c\n"),
        ("a: { x: 1 }\n", ("a", "y"), "k / 10", "a: { x: 1, y: k / 10 }\n"),
        ("a: {x: 1}\n", ("a", "y"), "max(a, b[0])", 'a: {x: 1, y: "max(a, b[0])"}\n'),
        ("a: {x: 1}\n", ("a", "x"), Verbatim(0.001, " 1e-3"), "a: {x: 1e-3}\n"),
        ("a: {x: 1}\n", ("a", "x"), Verbatim("f(a, b)", " f(a, b)"), 'a: {x: "f(a, b)"}\n'),
        ("a: {x: 1.0e0}\n", ("a", "x"), 1, "a: {x: 1.0e0}\n"),
        ("a: {x: 'old'}\n", ("a", "x"), "it's", "a: {x: 'it''s'}\n"),
        ("a: {x: 1}\n", ("a", "x"), "045", 'a: {x: "045"}\n'),
        ("a: {x, y: }\n", ("a", "x"), 2, "a: {x: 2, y: }\n"),
        (
            "a:\n    x: 1  # one\n\n# next\nb: 2",
            ("a", "y"),
            [1, 2],
            "a:\n    x: 1  # one\n    y: [1, 2]\n\n# next\nb: 2",
        ),
        ("a: {\n  x: 1  # one\n}\n", ("a", "y"), 2, "a: {\n  x: 1,  # one\n  y: 2\n}\n"),
        ("A: [[1, 0],  # x\n    [0, 1]]\n", ("A",), [[1, 0], [5, 1]], "A: [[1, 0],  # x\n    [5, 1]]\n"),
        ("a: >\n  old\n\nb: 1\n", ("a",), "new", "a: new\n\nb: 1\n"),
        (
            "\ufeff# 深さ 🌊\r\nblocks:\r\n  a: 1\r\n",
            ("blocks", "b"),
            2,
            "\ufeff# 深さ 🌊\r\nblocks:\r\n  a: 1\r\n  b: 2\r\n",
        ),
        ("time: 1\nreport: 2\n", ("parameters", "k"), 3, "time: 1\nparameters: {k: 3}\nreport: 2\n"),
        ("blocks:  # none\nx: 1\n", ("blocks", "a"), {"type": "Abs"}, "blocks:  # none\n  a: {type: Abs}\nx: 1\n"),
        ("blocks: {}\n", ("blocks", "a"), {"type": "Abs"}, "blocks:\n  a: {type: Abs}\n"),
        ("# only this", ("seed",), 1, "# only this\nseed: 1"),
        ("a: &k 1\nb: *k\n", ("a",), 2, "a: &k 2\nb: *k\n"),
        ("a: &k 1\nb: *k\n", ("b",), 2, "a: &k 1\nb: 2\n"),
        ("a: &g {x: 1}\nb: *g\n", ("b", "x"), 2, "a: &g {x: 1}\nb: {<<: *g, x: 2}\n"),
        ("a: &g {v: [1, 2]}\nb: {<<: *g}\n", ("b", "v", 1), 5, "a: &g {v: [1, 2]}\nb: {<<: *g, v: [1, 5]}\n"),
        ("p:\n- a  # gone\n# of b\n- [ b ]  # kept\n", ("p",), Lines([["b"]]), "p:\n# of b\n- [ b ]  # kept\n"),
    ],
)
def test_setting_changes_only_the_value(before, keys, value, after):
    assert edited(before, "set", keys, value) == after


@pytest.mark.parametrize(
    ("before", "names", "after"),
    [
        ("a: {x: 1, y: 2, z: 3}", "y", "a: {x: 1, z: 3}"),
        ("a: {x: 1, y: 2, z: 3}", "yz", "a: {x: 1}"),
        ("a: {x: 1, y: 2, z: 3}", "xyz", "a: {}"),
        ("a:\n  # of x\n  x:\n    deep: 1\n  y: 2  # two\n", "x", "a:\n  # of x\n  y: 2  # two\n"),
        ("a:\r\n  x: 1\r\n  y: 2", "y", "a:\r\n  x: 1"),
        ("a:\n  x: 1\nb: 2\n", "x", "a:\nb: 2\n"),
        ("a: {\n  x: 1,  # one\n  y: 2,  # two\n}", "x", "a: {\n  y: 2,  # two\n}"),
        ("a:\n  x: &g {k: 1}\n  y: {<<: *g}\n  z: *g\n", "x", "a:\n  y: {<<: &g {k: 1}}\n  z: *g\n"),
    ],
)
def test_removing_takes_only_the_entries(before, names, after):
    assert edited(before, "remove", ("a",), list(names)) == after


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: &g {x: 1}\nb: {<<: *g}", "comes from an anchor"),
        ("b: {x: 1, x: 2}", "repeated"),
        ("b: {x", "not valid YAML"),
    ],
)
def test_what_cannot_be_edited_is_refused_with_its_line(text, message):
    with pytest.raises(DiagramError, match=rf"d.yaml:\d: .*{message}"):
        edited(text, "remove", ("b",), ["x"])


def test_a_mistyped_section_is_not_written_over():
    with pytest.raises(DiagramError, match="connections must be a list"):
        edited("connections: a -> b", "append", ("connections",), ["b -> c"])


AWKWARD = """\
--- # start
one:   {a: 1,b: [1,2 , 3], "c d": {x: 'q'}}   # beside
two:
    # above
    e: [[1, 2],
        [3, 4]]   # matrix
    f:
    -   u   # first
    -   {v: 1}
    - - p
      - q
    - r: 1
      s: 2

    g: |
      text: here
three: {
  h: 1,  # aitch
  i: [],
}
"""


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_mean_to_another_parser_what_they_do_to_plain_data(seed):
    random = Random(seed)
    text, data = YamlText(AWKWARD.replace("\n", "\r\n" if seed % 2 else "\n"), Path("d.yaml")), yaml.safe_load(AWKWARD)
    values = [7, -0.25, "a: b", "x # y", "", "[", "é🌊", "- z", [1, [2, "b,c"]], {"m": {"n": "*"}}, True, [], "7"]
    for _ in range(30):
        keys, inner = (section := random.choice(list(data)),), data[section]
        while random.random() < 0.5 and (deeper := [k for k in _keys(inner) if isinstance(inner[k], dict | list)]):
            keys, inner = (*keys, key := random.choice(deeper)), inner[key]
        value, action = yaml.safe_load(yaml.safe_dump(random.choice(values))), random.random()
        if action < 0.3 and len(inner) > (len(keys) == 1):
            text.remove(keys, [key := random.choice(_keys(inner))])
            del inner[key]
        elif action < 0.65 and inner:
            text.set((*keys, key := random.choice(_keys(inner))), value)
            inner[key] = value
        elif isinstance(inner, list):
            text.append(keys, [value])
            inner.append(value)
        else:
            text.set((*keys, key := f"k{random.randrange(99)}"), value)
            inner[key] = value
        assert yaml.safe_load(text.text) == data
    assert "--- # start" in text.text and "# above" in text.text and "# beside" in text.text


def _keys(collection):
    return list(range(len(collection)) if isinstance(collection, list) else collection)
