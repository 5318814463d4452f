"""Own blocks as people write them: either they give what NumPy gives, or they are refused."""

import copy
from textwrap import indent

import numpy as np
import pytest

DIAGRAM = """
    python: [own.py]
    time: {step: 0.5, stop: 1}
    blocks:
      source: {type: Expression, value: '[t, 2 * t, 3, 4 + t]'}
      own: {type: Own}
    connections: [source -> own]
    report: {own: own, source: source}
"""
AT_STOP = [1.0, 2.0, 3.0, 5.0]
HEAD = """from __future__ import annotations
import copy
from dataclasses import dataclass
import numpy as np
from seablocks.blocks import Block, Discrete, Signal, Stream, Vector
"""


def stateless(body, fields=""):
    return {"own.py": f"{HEAD}class Own(Block):\n  {fields}\n  def output(self, u):\n{indent(body, '    ')}"}


@pytest.mark.parametrize(
    "steps",
    [
        "a = np.outer(u, u); a[1][2] = -1",
        "a = np.outer(u, u); row = a[0]; row[1] = -u[3]",
        "a = 2 * u; first = a[:2]; a[0] = 9; a = first",
        "a = 2 * u; first, second = a[:3], a[1:]; first[2] = 9; a = second",
        "a = 2 * u; a[1:][1:][::-1][0] = 9",
        "a = 2 * u; a.reshape(2, 2).T[0] *= u[1]",
        "a = 2 * u; np.reshape(a, (2, 2))[1] = 0",
        "a = 2 * u; np.split(a, 2)[1][0] = 0",
        "a = np.outer(u, u); a.ravel()[1] = 0; a.flatten()[2] = 0; a.T.ravel()[3] = 0",
        "a = 2 * u; a[[0, 1]][0] = 9; a.copy()[1] = 9; copy.deepcopy(a)[2] = 9",
        "a = np.outer(u, u)\nfor row in a: row /= row[1].copy()",
        "a = np.outer(u, u); np.fill_diagonal(a, 0)",
        "a = b = 2 * u; b **= 2; b %= 7; b //= 2",
        "a = 2 * u; first = a[0]; first += 1",
        "a = u; u[:2] *= -1",
        "a = 2 * u; first = a[..., 0]; first += 1; a[1].fill(0)",
        "a = b = np.where(u[0] > 0, u[1], 0); b += 1",
        "a = u > 9; a[0] = u[:1] > 0",
    ],
)
def test_writing_into_views_matches_numpy(steps, diagram_from):
    names = {"np": np, "copy": copy, "u": np.array(AT_STOP)}
    exec(steps, names)
    report = diagram_from(DIAGRAM, stateless(steps + "\nreturn a.flatten()")).run().report
    assert report["own"].tolist() == names["a"].ravel().tolist()
    assert report["source"].tolist() == AT_STOP


def test_writing_into_a_stream_leaves_its_source_alone(diagram_from):
    code = "class Own(Discrete):\n  def output(self, u: Stream):\n    u.value[0] = 9\n    return u.window(1)[0]"
    report = diagram_from(DIAGRAM, {"own.py": HEAD + code}).run().report
    assert report["source"].tolist() == report["own"].tolist() == AT_STOP


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        ("return u + np.random.normal()", ""),
        ("self._count += 1\nreturn u * self._count", "_count: int = 0"),
        ("change, self._last = u - self._last, u\nreturn change", "_last: float = 0.0"),
        ("return u if isinstance(u, np.ndarray) else -u", ""),
        ("return np.nan_to_num(np.array([u[0], u[1]]))", ""),
        ("return u if isinstance(u, np.ndarray) else np.minimum(u, 50)", ""),
    ],
)
def test_code_whose_trace_means_something_else_is_refused(body, fields, refusal):
    assert "Own.output gives other numbers compiled" in refusal(DIAGRAM, stateless(body, fields))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("a = 2 * u\nnp.asarray(a)[0] = 0\nreturn a", "read-only"),
        ("a = 2 * u\nb = np.asarray(a)[:2]\na[0] = 0\nreturn np.hstack(b)", "np.asarray"),
        ("return u.astype(np.float32)", "float32"),
        ("return u.astype(int) & 1", "bits"),
        ("a = u > 0\na += u\nreturn a", "bool"),
        ("a = 2 * u\na[0] = u\nreturn a", "one element"),
    ],
)
def test_what_a_trace_cannot_mean_is_refused_at_its_line(body, words, refusal):
    message = refusal(DIAGRAM, stateless(body))
    assert words in message
    assert "own.py:" in message


def test_an_overridden_parameter_is_still_a_float_to_code_that_asks(diagram_from):
    diagram = diagram_from(DIAGRAM, stateless("return u[0] * self.k if np.isscalar(self.k) else -1", "k: Vector = 1"))
    assert [diagram.run({"own.k": k}).report["own"] for k in (2, 3)] == [2, 3]


@pytest.mark.parametrize(
    "methods",
    [
        """
  def initial_state(self): return {"count": 0, "total": 10}
  def update(self, x, u): return {"total": x["total"] + u[1], "count": x["count"] + 1}
  def output(self, x): return np.stack([x["count"], x["total"]])""",
        """
  def initial_state(self): return Tally(0, 10)
  def update(self, x: Tally, u) -> Tally:
    x.count += 1
    x.total += u[1]
    return x
  def output(self, x: Tally): return np.stack([x.count, x.total])""",
    ],
)
def test_a_state_may_be_a_dict_or_a_dataclass(methods, diagram_from):
    code = f"{HEAD}@dataclass\nclass Tally:\n  count: Signal\n  total: Signal\nclass Own(Block):{methods}"
    assert diagram_from(DIAGRAM, {"own.py": code}).run().report["own"].tolist() == [2, 10 + 0 + 1]


@pytest.mark.parametrize(
    ("methods", "words"),
    [
        ("def output(self, x, u): return x\n  def derivatives(self, x, u): return u", "no `derivative` or `update`"),
        ("def initial_state(self): return 1 / 0\n  def output(self, x, u): return x", "ZeroDivisionError at /own.py:7"),
        ("def initial_state(self): return {'a': 0}\n  def update(self, u): return u\n  def output(self): return 1",
         "a state like that of initial_state"),
        ("def output(self, u): return np.sin(np.array([u[0], 1.0]))", "np.stack"),
    ],
)  # fmt: skip
def test_mistakes_in_own_code_name_their_cause(methods, words, refusal):
    assert words in refusal(DIAGRAM, {"own.py": f"{HEAD}class Own(Block):\n  {methods}"})


def test_each_run_of_a_python_block_starts_from_its_own_initial_state(diagram_from):
    code = """
        from seablocks.blocks import PythonBlock
        class Own(PythonBlock):
            initial: list[float] = [7]
            def output(self, x): return len(x)
            def update(self, x, u):
                x.append(u[0])
                return x
    """
    diagram = diagram_from(DIAGRAM, {"own.py": code})
    assert [diagram.run().report["own"][0] for _ in range(2)] == [3, 3]
