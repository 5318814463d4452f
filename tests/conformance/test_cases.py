from pathlib import Path

import numpy as np
import pytest
import yaml

CASES = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text(encoding="utf-8"))


def cases(refused):
    return [pytest.param(case, id=case["name"]) for case in CASES if ("error" in case) == refused]


@pytest.mark.parametrize("case", cases(refused=False))
def test_gives_the_known_answer(case, diagram_from):
    result = diagram_from(case["diagram"], case.get("files")).run()
    assert {name: len(result[name].time) for name in case.get("rows", {})} == case.get("rows", {})
    for name, time, wanted in case["expect"]:
        got = result[name].values[result[name].time <= time + 1e-9][-1]
        np.testing.assert_allclose(got, np.array(wanted, float), rtol=0, atol=case.get("within", 1e-6), strict=True)


@pytest.mark.parametrize("case", cases(refused=True))
def test_is_refused_in_these_words(case, refusal):
    message = refusal(case["diagram"], case.get("files"))
    assert [word for word in case["error"] if word not in message] == []
