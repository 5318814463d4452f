import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

from seablocks.runner import DiagramError, load

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    """Write a file into the test's folder."""

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def diagram_from(write):
    """Load a diagram from its text, as case.yaml, with other files beside it."""

    def diagram_from(text, files=None):
        for name, content in (files or {}).items():
            write(name, content)
        return load(write("case.yaml", text))

    return diagram_from


@pytest.fixture
def refusal(diagram_from, tmp_path):
    """The message with which a diagram is refused."""

    def refusal(text, files=None):
        with pytest.raises(DiagramError) as caught:
            diagram_from(text, files).run()
        return str(caught.value).replace(str(tmp_path), "")

    return refusal


@pytest.fixture(scope="session")
def seablocks_command():
    return [sys.executable, "-c", "from seablocks.runner.cli import main; main()"]


@pytest.fixture
def command(seablocks_command, tmp_path):
    """Run the command line in the test's folder."""

    def command(*arguments, **options):
        words = [*seablocks_command, *map(str, arguments)]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=300, **options)

    return command


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parent.parent
