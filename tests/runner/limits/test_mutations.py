"""A damaged diagram gives a result or a `DiagramError`, and nothing else. SEABLOCKS_THOROUGH=1 tries many more."""

import json
import os
import re
import shutil
from pathlib import Path
from random import Random

import pytest
import yaml
from hypothesis import given, note, settings
from hypothesis import strategies as st

from seablocks.blocks.registry import type_names
from seablocks.runner import DiagramError, UsageError, load
from seablocks.runner.locating import BUNDLED, bundled
from seablocks.runner.studies.batch import run_study
from seablocks.runner.studies.sensitivity import sensitivity
from seablocks.runner.studies.study_file import read_study

IS_THOROUGH = bool(os.environ.get("SEABLOCKS_THOROUGH"))
EXAMPLES = 5000 if IS_THOROUGH else 120
CASES = yaml.safe_load((Path(__file__).parents[2] / "conformance/cases.yaml").read_text(encoding="utf-8"))
DENSE = yaml.safe_load(Path(__file__).with_name("dense.yaml").read_text(encoding="utf-8"))
NUMBERS = [0, 1, -1, 2, 0.5, 3, 1e-9, 1e-320, 1e18, 1e308, 2**63, 10**400, "nan", "inf", "-inf", "1/0", "0 * inf"]
SHAPES = [[], [1], [1, 2], [0, 0, 0], [[1]], [[]], [[1, 2], [3, 4]], [[1], [2, 3]], [[[1]]], [None], ["a", "a"], {}]
TEXTS = ["", " ", "t", "x", "$", "$x", "é\n", "\0", "..", "/", "a.yaml", "y" * 300 + ".yaml", "[]", "()", "pi[0]"]
TEXTS += ["index", "eye(2)", "after(1)"]
VALUES = [*NUMBERS, *SHAPES, *TEXTS, None, True, {"a": 1}, [{"a": 1}]]
KEYS = [
    "period",
    "offset",
    "initial",
    "initial_state",
    "size",
    "type",
    "inputs",
    "outputs",
    "record_every",
    "python",
    "lower",
    "preset",
    *("copies", "shared", "events", "tolerance", "from", "take", "layout", "sheet", "default", "above", "enter", "to"),
]
SCRAPS = [*"{}[]:,-#&*!|>'\"%@$.\t\n 0", "->", "[9]", "[::-1]", "[1:1]", "---\n", "<<: ", "? ", "\ufeff", "\x85", "e9"]
STUDY = """
diagram: plant.yaml
runs: 16
seed: 1
sampling: sobol
paired: true
vary: {gain: {uniform: [1, 2]}, lag.initial: {normal: [0, 1]}}
parameters: {time.stop: 0.3}
record: [lag]
require: {small: level < 1}
worst: -level
"""
PLANT = """
time: {step: 0.1, stop: 1, solver: rk4}
parameters: {gain: 1}
blocks: {push: {type: Constant, value: gain}, lag: {type: Integrator}}
connections: [push -> lag]
report: {level: lag}
"""
IMPORTS = """
python: [plant.fmu]
time: {step: 0.1, stop: 0.4, solver: rk4}
blocks: {plant: {type: FMU, file: plant.fmu, period: 0.2, offset: 0.1, start: {gain: 2}}}
"""


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """Each diagram and its subsystems: the file to load, and the file to damage."""
    folder = tmp_path_factory.mktemp("mutations")
    shutil.copytree(BUNDLED, folder / "bundled")
    files = [folder / "bundled" / file.relative_to(BUNDLED) for file in bundled().values()]
    return [(file, file) for file in files] + written([*CASES, *DENSE], folder)


def written(cases, folder):
    pairs = []
    for number, case in enumerate(cases):
        for name, text in {"case.yaml": case["diagram"], **case.get("files", {})}.items():
            file = folder / str(number) / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
            if file.suffix == ".yaml" and "error" not in case:
                pairs.append((folder / str(number) / "case.yaml", file))
    return pairs


def entries(tree):
    """Every container in a tree, with each of its keys."""
    keys = list(tree) if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else []
    return [pair for key in keys for pair in [(tree, key), *entries(tree[key])]]


def damaged_tree(text, random):
    tree = yaml.safe_load(text)
    for _ in range(random.randint(1, 2)):
        (container, key), (other, other_key) = random.choices(entries(tree), k=2)
        value = json.loads(json.dumps(random.choice([*VALUES, *[other[other_key]] * 10])))
        action = random.random()
        numbers = [(outer, name) for outer, name in entries(tree) if type(outer[name]) in (int, float)]
        if action > 0.7 and numbers:  # mild damage, which often still runs
            container, key = random.choice(numbers)
            container[key] *= random.choice([2, 3, 10])
        elif action < 0.1:
            del container[key]
        elif key == "type":
            container[key] = random.choice(sorted(type_names()))
        elif action < 0.3 and isinstance(container, dict):
            container[random.choice([*KEYS, str(other_key)])] = value
        else:
            container[key] = value
    return yaml.safe_dump(tree, sort_keys=False)


def damaged_text(text, random):
    words = re.findall(r"\w+|\W", text)
    digits = [at for at, word in enumerate(words) if word.isdigit()]
    if digits and random.random() < 0.2:  # mild damage, which often still runs
        words[random.choice(digits)] = random.choice("12345")
        return "".join(words)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(words))
        words[at] = random.choice(["", random.choice(words), words[at] + random.choice(SCRAPS), random.choice(SCRAPS)])
    return "".join(words)


def replacements(text, random, tries=1):
    """The text with each of its entries replaced in turn."""
    tree = yaml.safe_load(text)
    for container, key in entries(tree):
        was = container[key]
        for container[key] in VALUES if IS_THOROUGH else [random.choice(VALUES) for _ in range(tries)]:
            print(damaged := yaml.safe_dump(tree, sort_keys=False))
            yield damaged
        container[key] = was


def runs_briefly(file, overrides=None):
    """Whether it runs to its end. The only other way out is a DiagramError."""
    try:
        diagram = load(file, overrides)
        result = diagram.run({} if diagram.time.last <= 5000 else {"time.stop": 20 * diagram.time.step})
    except DiagramError:
        return False
    return result.status == "ok"


def runs_with(text, file, diagram):
    original = file.read_text(encoding="utf-8")
    try:
        file.write_text(text, encoding="utf-8")
        return runs_briefly(diagram)
    finally:
        file.write_text(original, encoding="utf-8")


def check_outcomes(trial):
    """Some must run and some must be refused, or refusing everything, or checking nothing, would pass."""
    ran = []

    @settings(max_examples=EXAMPLES)
    @given(random=st.randoms(use_true_random=True))
    def each(random):
        ran.append(trial(random))

    each()
    assert 0.03 < sum(ran) / len(ran) < 0.8


@pytest.mark.parametrize("damage", [damaged_tree, damaged_text])
def test_a_damaged_file(damage, originals):
    def trial(random):
        diagram, file = random.choice(originals)
        note(damaged := damage(file.read_text(encoding="utf-8"), random))
        return runs_with(damaged, file, diagram)

    check_outcomes(trial)


@pytest.mark.parametrize("number", range(len(DENSE)))
def test_each_entry_of_a_dense_diagram_is_replaced(number, tmp_path):
    random, ran = Random(number), []
    for diagram, file in written([DENSE[number]], tmp_path):
        assert runs_briefly(diagram)
        ran += [runs_with(text, file, diagram) for text in replacements(file.read_text(encoding="utf-8"), random)]
    assert len(ran) > 30 and 0 < sum(ran) < len(ran) / 2


@pytest.mark.parametrize("analyses", [False, True], ids=["batch", "sensitivity"])
def test_each_entry_of_a_study_is_replaced(analyses, write):
    def runs(text):
        try:
            diagram, design, _ = read_study(write("study.yaml", text))
            if analyses:
                return len(sensitivity(diagram, "level", design, None, 1, None, None)) > 0
            return len(run_study(diagram, design, None, 1, None, None).table) > 0
        except (DiagramError, UsageError):
            return False

    write("plant.yaml", PLANT)
    assert runs(STUDY)
    ran = [*map(runs, replacements(STUDY, Random(analyses), tries=2))]
    assert 0 < sum(ran) < len(ran) / 2


def test_each_entry_of_an_imported_fmu_is_replaced(write, tmp_path):
    pytest.importorskip("fmpy")
    load(write("plant.yaml", PLANT)).export(tmp_path / "plant.fmu")
    file = write("case.yaml", IMPORTS)
    assert runs_briefly(file)
    ran = [runs_with(text, file, file) for text in replacements(IMPORTS, Random(0), tries=2)]
    assert 0 < sum(ran) < len(ran) / 2


def test_any_override(originals):
    def trial(random):
        file = random.choice(originals)[0]
        tree = yaml.safe_load(file.read_text(encoding="utf-8"))
        names = [f"{block}.{key}" for block, keys in tree["blocks"].items() for key in [*keys, random.choice(KEYS)]]
        names += [*tree.get("parameters", {}), "time.step", "time.stop", "time.solver", "time.record_every"]
        values = [*VALUES, *NUMBERS[:6] * 10]
        overrides = {
            random.choice(names) + random.choice(["", "", "", "[0]", "[1][1]"]): random.choice(values)
            for _ in range(random.randint(1, 2))
        }
        note(f"{file.read_text(encoding='utf-8')} {overrides}")
        return runs_briefly(file, overrides)

    check_outcomes(trial)
