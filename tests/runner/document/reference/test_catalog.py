import inspect
import subprocess
import sys
from importlib import import_module
from pkgutil import walk_packages

import pytest

from seablocks import blocks
from seablocks.blocks.registry import LIBRARY, find_type
from seablocks.runner.document.reference.catalog import describe
from seablocks.runner.document.reference.pages import markdown

WINCH = '''
    from pydantic import BaseModel, Field

    from seablocks.blocks import Discrete, Signal

    class Drum(BaseModel):
        radius: float = Field(description="In metres.")

    class Winch(Discrete):
        """out = speed in"""

        speed: float = 0.5
        """Metres of cable
        a second."""
        drums: list[Drum] = []

        def output(self, u: Signal, brake: Signal = 0.0) -> Signal:
            return self.speed * u
'''


def test_the_reference_page_is_current(repository):
    page = (repository / "docs" / "blocks.md").read_text(encoding="utf-8")
    is_current = page == markdown() + "\n"
    assert is_current, "Run: seablocks blocks --markdown > docs/blocks.md"


def test_every_public_block_class_is_a_type_or_a_base_of_one():
    modules = [import_module(each.name) for each in walk_packages(blocks.__path__, blocks.__name__ + ".")]
    public = {
        value
        for module in modules
        for name, value in inspect.getmembers(module, inspect.isclass)
        if issubclass(value, blocks.Block) and value.__module__ == module.__name__ and not name.startswith("_")
    }
    listed = {base for name in LIBRARY for base in find_type(name).__mro__}
    assert public <= listed


@pytest.mark.parametrize("name", LIBRARY)
def test_every_type_and_parameter_is_documented(name):
    entry = describe(name, find_type(name))
    assert entry.text
    assert {each.name for each in entry.parameters} >= find_type(name).model_fields.keys()
    assert [each.name for each in entry.parameters if not each.meaning] == []


def test_importing_the_general_blocks_leaves_scipy_alone():
    code = (
        "import importlib, sys; from seablocks.blocks.general import TYPES;"
        "[importlib.import_module('seablocks.blocks.general.' + name) for name in TYPES];"
        "sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_blocks_lists_every_type(command, write):
    write("winch.py", WINCH)
    done = command("blocks", "--python", "winch.py")
    assert [line.split()[0] for line in done.stdout.splitlines() if line.startswith("  ")] == [*LIBRARY, "Winch"]


def test_blocks_shows_one_type(command, write):
    write("winch.py", WINCH)
    shown = command("blocks", "Winch", "--python", "winch.py").stdout
    for words in (
        "out = speed in",
        "Inputs: in, brake (optional)",
        "speed (number; default 0.5)\n      Metres of cable a second.",
        "drums.radius (number; required)\n      In metres.",
        "period (number; optional)\n      Seconds between samples.",
    ):
        assert words in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["blocks", "lowpas"], "Did you mean 'LowPass'?"),
        (["blocks", "--python", "none.py"], "none.py: there is no such file"),
        (["schema", "-o", "none/schema.json"], "there is no folder"),
    ],
)
def test_mistakes(command, arguments, message):
    done = command(*arguments)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False)
