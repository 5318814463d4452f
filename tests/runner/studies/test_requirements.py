import pytest

from seablocks.runner import DiagramError, load_study

CASE = """
    time: {step: 1, stop: 1}
    parameters: {a: 0, limit: 3, twice: 2 * a}
    blocks:
      y: {type: Expression, value: sqrt(a)^2}
      v: {type: Constant, value: [3 * a, 4 * a]}
      check: {type: Integrator}
      slope: {type: Expression, value: 1 / (a - 99)}
    connections: [slope -> check]
    report: {y: y, v: v}
"""


@pytest.fixture
def case(diagram_from):
    return diagram_from(CASE)


def test_the_intervals_are_clopper_and_pearsons(case):
    """For 0 and all of n they are 1 - 0.025^(1/n) and its complement; 3 of 10 is the tables' 0.0667 to 0.6525."""
    found = case.batch(
        vary={"a": range(10)}, require={"none": "y < 0", "some": "y < 2.5", "all": "y < 10"}
    ).requirements
    assert found["passed"].tolist() == [0, 3, 10] and found["met"].tolist() == [False, False, True]
    assert found["low"].tolist() == pytest.approx([0, 0.0667, 0.025**0.1], abs=5e-5)
    assert found["high"].tolist() == pytest.approx([1 - 0.025**0.1, 0.6525, 1], abs=5e-5)


@pytest.mark.parametrize(
    ("test", "passes"),
    [
        ("norm(v) <= 5", [True, True, False, False]),
        ("v < 10", [True, True, False, False]),
        ("v[0] > limit", [False, False, True, False]),
        ("v[1] == 4 * a", [True, True, True, False]),
        ("not y > 2", [False, True, False, False]),
    ],
)
def test_each_run_is_judged_alone_and_nan_or_failure_never_passes(test, passes, case):
    study = case.batch(vary={"a": [-1, 1, 3, 99]}, require={"good": test})
    assert study.table["status"].tolist() == ["ok", "ok", "ok", "failed"]
    assert study.table["good"].tolist() == passes


@pytest.mark.parametrize(
    ("require", "words"),
    [
        ({"good": "z < 1"}, "'z' is not defined"),
        ({"good": "a < 1"}, "uses no reported value"),
        ({"good": "y < twice"}, "neither fixed nor"),
        ({"good": "v[2] < 1"}, "outside its vector"),
        ({"good": "y <"}, "well-formed"),
        ({"y": "y < 1"}, "already has a column"),
        ({"good": {"test": "y < 1", "share": 95}}, "from 0 to 1"),
        ({"good": {"test": "y < 1", "shar": 1}}, "no key 'shar'"),
        ({"good": True}, "give a condition"),
    ],
)
def test_a_mistake_is_found_before_any_run(require, words, case):
    with pytest.raises(DiagramError, match=words):
        case.batch(vary={"a": [1, 2]}, require=require, progress=pytest.fail)


def test_the_command_fails_by_it_and_a_new_one_repeats_no_run(case, command, write, tmp_path):
    write("study.yaml", "diagram: case.yaml\nvary: {a: [0, 1, 2, 3]}\nrequire: {low: y < 2.5}")
    done = command("batch", "study.yaml", "-o", "out")
    assert done.returncode == 1 and "low (y < 2.5): 3 of 4, 75% [19.41%, 99.37%]; NOT MET" in done.stdout
    assert done.stdout.splitlines()[-1].endswith("--set a=3")
    write("study.yaml", "diagram: case.yaml\nvary: {a: [0, 1, 2, 3]}\nrequire: {low: {test: y < 1.5, share: 0.5}}")
    parts = {file: file.stat().st_mtime_ns for file in tmp_path.glob("out/parts/*")}
    assert command("batch", "study.yaml", "-o", "out").returncode == 0
    assert parts == {file: file.stat().st_mtime_ns for file in tmp_path.glob("out/parts/*")}
    assert load_study(tmp_path / "out").table["low"].tolist() == [True, True, False, False]


ENTRIES = """
    time: {step: 1, stop: 1}
    parameters: {k: 3, other: 1, car: {mass: 1, top: 5, twice: 2 * other}, limit: 2 * car.mass, far: car.twice}
    blocks: {y: {type: Constant, value: k}}
    report: {y: y}
"""


def test_a_condition_may_use_the_entries_of_a_mapping(diagram_from):
    study = diagram_from(ENTRIES).batch(vary={"car.mass": [1, 4]}, require={"a": "y < car.mass", "b": "y < car.top"})
    assert study.table["a"].tolist() == [False, True] and study.table["b"].tolist() == [True, True]


@pytest.mark.parametrize(("varied", "name"), [("car.mass", "limit"), ("other", "far"), ("other", "car.twice")])
def test_a_parameter_that_follows_a_varied_one_through_a_mapping_is_not_taken_as_fixed(diagram_from, varied, name):
    with pytest.raises(DiagramError, match=f"'{name}' is neither fixed"):
        diagram_from(ENTRIES).batch(vary={varied: [1, 4]}, require={"ok": f"y < {name}"})
