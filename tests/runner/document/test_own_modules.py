"""The modules that a block file imports are the right ones, and stay as they were when the diagram was loaded."""

import importlib
import sys

import pytest

from seablocks.runner import Builder, UsageError, load

CASE = "python: [own.py]\ntime: {step: 1, stop: 1}\nblocks: {y: {type: Own}}\nreport: {y: y}"
BLOCK = """
from seablocks.blocks import PythonBlock
{top}
class Own(PythonBlock):
    def output(self):
        {body}
"""
LIB = "import sys, pathlib; sys.path.insert(0, str(pathlib.Path(__file__).parent / 'lib')); import aid"
WAYS = {
    "beside": ("aid.py", "import aid", "return aid.K"),
    "from": ("aid.py", "from aid import K", "return K"),
    "by name": ("aid.py", "import importlib; aid = importlib.import_module('aid')", "return aid.K"),
    "in a method": ("aid.py", "", "import aid; return aid.K"),
    "package": ("kit/aid.py", "import kit", "return kit.aid.K"),
    "folder": ("tools/aid.py", "from tools import aid", "return aid.K"),
    "lib": ("lib/aid.py", LIB, "return aid.K"),
}


@pytest.fixture(autouse=True)
def own_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] in ("aid", "kit", "tools")]:
        del sys.modules[name]


@pytest.fixture
def own(write):
    def own(top, body, folder="."):
        write(f"{folder}/own.py", BLOCK.format(top=top, body=body))
        write(f"{folder}/kit/__init__.py", "from . import aid")
        return load(write(f"{folder}/case.yaml", CASE))

    return own


@pytest.fixture
def imported_by_script(write, tmp_path):
    def imported(text):
        write("aid.py", text)
        sys.path.insert(0, str(tmp_path))
        importlib.invalidate_caches()
        return importlib.import_module("aid")

    return imported


@pytest.mark.parametrize("way", WAYS)
def test_each_load_keeps_the_helper_that_it_read(way, own, write):
    file, *code = WAYS[way]
    write(file, "K = 1")
    first = own(*code)
    write(file, "K = 2")
    second = own(*code)
    write(file, "K = 3")
    assert [each.run().report["y"] for each in (first, second, first)] == [1, 2, 1]
    assert first.sources[file] == "K = 1"
    first.batch(folder="out", workers=1), first.batch(folder="out", workers=1)
    with pytest.raises(UsageError, match="plain-Python code"):
        second.batch(folder="out", workers=1)


def test_workers_get_every_kind_of_helper_as_it_was(write, tmp_path):
    for number, (file, top, body) in enumerate(WAYS.values()):
        write(f"{number}/{file}", f"K = {number}")
        write(f"{number}/kit/__init__.py", "from . import aid")
        write(f"{number}/own.py", BLOCK.format(top=top, body=body))
        write(f"{number}/part.yaml", "python: [own.py]\nblocks: {y: {type: Own}}\noutputs: {y: y}")
    builder, numbers = Builder(step=1, stop=1), range(len(WAYS))
    builder.report(**{f"y{number}": builder.add(f"y{number}", f"{number}/part.yaml") for number in numbers})
    case = builder.build()
    for file in tmp_path.rglob("*.py"):
        file.unlink()
    assert case.batch(2, workers=2).table.iloc[1, 2:].tolist() == list(numbers)


def test_the_scripts_module_of_the_same_name_is_left_alone(own, write, imported_by_script):
    theirs = imported_by_script("K = 1")
    write("v2/aid.py", "K = 2")
    for way in ("beside", "in a method"):
        assert own(*WAYS[way][1:], "v2").run().report["y"] == 2
        assert importlib.import_module("aid") is theirs


def test_what_the_script_sets_in_a_helper_reaches_workers_and_the_studys_identity(own, imported_by_script):
    aid = imported_by_script("import threading\nLOCK = threading.Lock()\nK = 1\nclass Rig: ...\nRIG = Rig()\nRIG.k = 0")
    case = own("import aid", "return aid.K + aid.RIG.k")
    aid.K, aid.RIG.k = 5, 20
    assert case.run().report["y"] == 25
    assert case.batch(2, workers=2, folder="out").table["y"].tolist() == [25, 25]
    aid.RIG.k = 30
    with pytest.raises(UsageError, match="different study"):
        case.batch(2, workers=2, folder="out")


def test_a_helper_that_was_edited_after_the_script_imported_it_is_read_again(own, write, imported_by_script):
    imported_by_script("def k():\n    return 1")
    write("aid.py", "def k():\n    return 2")
    assert own("import aid", "return aid.k()").run().report["y"] == 2


def test_workers_run_an_imported_class_as_it_was_when_built(write, imported_by_script):
    builder = Builder(step=1, stop=1)
    builder.report(y=builder.add("y", imported_by_script(BLOCK.format(top="", body="return 1")).Own))
    case = builder.build()
    write("aid.py", BLOCK.format(top="", body="return 100"))
    assert case.batch(2, workers=2).table["y"].tolist() == [1, 1]


def test_a_python_class_with_no_file_is_known_by_its_code():
    def study(body):
        names = {"__name__": "__main__"}
        exec(BLOCK.format(top="import numpy as np\nTABLE = np.arange(3)", body=body), names)
        builder = Builder(step=1, stop=1)
        builder.report(y=builder.add("y", names["Own"]))
        return builder.build().batch(folder="out", workers=1).table["y"][0]

    assert study("return TABLE[1]") == study("return TABLE[1]  # the same") == 1
    with pytest.raises(UsageError, match="plain-Python code"):
        study("return TABLE[2]")


def test_a_file_beside_does_not_hide_the_standard_library(own, write):
    write("colorsys.py", "raise RuntimeError")
    assert own("import colorsys", "return colorsys.rgb_to_hsv(0, 0, 0.5)[2]").run().report["y"] == 0.5


def test_a_helper_that_holds_objects_is_the_same_in_each_process(own, write, command):
    helper = """
        import ctypes, dataclasses, functools, logging, threading, _ctypes
        import numpy as np
        LOG, LOCK, RANDOM = logging.getLogger(__name__), threading.Lock(), np.random.default_rng(0)
        LIBRARY, NAMES = ctypes.CDLL(getattr(_ctypes, "__file__", None)), {"a", "b", "c", "d"}
        CURVE = np.polynomial.Polynomial([1, %d])
        @dataclasses.dataclass
        class Rig:
            k: float = 2
        @functools.cache
        def k():
            return CURVE(Rig().k)
    """
    write("study.yaml", "diagram: case.yaml")
    write("aid.py", helper % 2)
    own("import aid", "return aid.k()").batch(folder="out", workers=1)
    assert command("batch", "study.yaml", "-o", "out").returncode == 0
    write("aid.py", helper % 3)
    with pytest.raises(UsageError, match="plain-Python code"):
        load("case.yaml").batch(folder="out", workers=1)
