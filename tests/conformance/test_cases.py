"""Diagrams with their right answers.

A case has a `diagram`, any other `files`, and either `error`, the words of its refusal, or `expect`: rows of signal,
time and value, each perhaps with its own margin. With `or_error`, a refusal in those words is right too.
"""

from pathlib import Path

import numpy as np
import pytest
import yaml

from seablocks.runner import DiagramError

FILES = sorted(Path(__file__).parent.glob("*.yaml"))
CASES = [case for file in FILES for case in yaml.safe_load(file.read_text(encoding="utf-8"))]


def cases(refused):
    return [pytest.param(case, id=case["name"]) for case in CASES if ("error" in case) == refused]


@pytest.mark.parametrize("case", cases(refused=False))
def test_gives_the_known_answer(case, diagram_from):
    try:
        result = diagram_from(case["diagram"], case.get("files")).run()
    except DiagramError as error:
        if "or_error" not in case:
            raise
        assert [word for word in case["or_error"] if word not in str(error)] == []
        return
    assert {name: len(result[name].time) for name in case.get("rows", {})} == case.get("rows", {})
    for name, time, wanted, *within in case["expect"]:
        got, margin = result[name].values[result[name].time <= time * (1 + 1e-9)][-1], case.get("within", 1e-6)
        np.testing.assert_allclose(got, np.array(wanted, float), rtol=0, atol=float([*within, margin][0]), strict=True)


@pytest.mark.parametrize("case", cases(refused=True))
def test_is_refused_in_these_words(case, refusal):
    message = refusal(case["diagram"], case.get("files"))
    assert [word for word in case["error"] if word not in message] == []
