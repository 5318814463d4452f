"""A name in a diagram is only ever text."""

import csv
import json

import pytest

from seablocks.runner.codegen import program

NAMES = ['a,"b"', "two\nlines", '"; ret void }', "%0 = @tick", "Ünï 水", "{0} %s"]


@pytest.fixture
def diagram(diagram_from):
    """Those names as a subsystem's outputs and as report keys."""
    part = {"blocks": {"größe": {"type": "Integrator", "initial": 3}, "define": {"type": "Constant", "value": 0}}}
    part |= {"connections": ["define -> größe"], "outputs": dict.fromkeys(NAMES, "größe")}
    top = {"title": NAMES[2], "time": {"step": 1, "stop": 1}, "blocks": {"part": {"type": "part.yaml"}}}
    top |= {"record": ["part"], "report": dict.fromkeys(NAMES, "part.größe")}
    return diagram_from(json.dumps(top), {"part.yaml": json.dumps(part)})


def test_no_name_reaches_the_native_code(diagram, monkeypatch):

    texts, kernel = [], program.Kernel
    monkeypatch.setattr(program, "Kernel", lambda text, *rest: texts.append(text) or kernel(text, *rest))
    assert diagram.run().report == dict.fromkeys(NAMES, 3)
    assert texts
    assert [name for name in [*NAMES, "größe"] for text in texts if name in text] == []


def test_a_name_is_one_cell_of_a_csv_header(diagram, tmp_path):
    diagram.run().save(tmp_path / "out.csv")
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["time", *(f"part.{name}" for name in NAMES)]
    assert [list(map(float, row)) for row in rows] == [[time] + [3] * len(NAMES) for time in (0, 1)]
