"""The bundled diagrams, studies and scripts, as things to read about and to copy."""

import ast
import filecmp
import os
import re
from pathlib import Path

from ..common.suggest import suggestion
from .document.yaml_tree import parse, read_text
from .errors import UsageError
from .files import YAML_SUFFIXES
from .locating import BUNDLED, bundled

TEACHING = BUNDLED / "examples"
_LESSONS = (
    *("mass_spring_damper.yaml", "van_der_pol.yaml", "dc_motor.yaml", "cart_pole.yaml", "subsystem.yaml"),
    *("own_block.yaml", "bouncing_ball.yaml", "buck_converter.yaml", "clutch.yaml", "supervisor.yaml"),
    *("platoon.yaml", "quadrotor.yaml", "studies/study.yaml", "script.py"),
)
_FILE_NAME = re.compile(r"[\w$.{}-][\w$./{}-]*\.[a-z]+")
_PARAMETER = re.compile(r"\$\{\w+\}|\$\w+")


def examples() -> dict[str, Path]:
    """By name: those that teach, in the order in which to read them, and then the other bundled diagrams."""
    return {Path(name).stem: TEACHING / name for name in _LESSONS} | bundled()


def _tree(file: Path) -> dict:
    return parse(read_text(file), file, [])


def summary(file: Path) -> str:
    if file.suffix == ".py":
        return ast.get_docstring(ast.parse(read_text(file))) or ""
    tree = _tree(file)
    return " ".join(str(tree.get("description" if file.is_relative_to(TEACHING) else "title", "")).split())


def command_for(file: Path) -> str:
    return "python" if file.suffix == ".py" else "seablocks batch" if "diagram" in _tree(file) else "seablocks run"


def _texts(value: object) -> list[str]:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [text for item in items for text in _texts(item)]


def needed_files(file: Path) -> list[Path]:
    """A bundled file, and every other that it names or could name through a parameter, as in parts/$controller.yaml."""
    found = [file]
    for each in found:
        for text in _texts(_tree(each)) if each.suffix in YAML_SUFFIXES else ():
            if _FILE_NAME.fullmatch(text):
                named = sorted(path.resolve() for path in each.parent.glob(_PARAMETER.sub("*", text)))
                found += [path for path in named if path not in found]
                # The files beside one that a parameter names are its alternatives.
                if named and text in _texts(_tree(each).get("parameters")) and named[0].parent != each.parent:
                    found += [path for path in sorted(named[0].parent.glob(f"*{named[0].suffix}")) if path not in found]
    return found


def copy_example(name: str, folder: Path, rename: str | None = None) -> list[Path]:
    """Copy an example, and then what it needs, into a folder. No file is ever overwritten."""
    known = examples()
    if name not in known:
        raise UsageError(f"There is no example '{name}'. {suggestion(name, known)}")
    main = known[name].resolve()
    sources = needed_files(main)
    root = Path(os.path.commonpath([source.parent for source in sources]))
    targets = {source: folder / source.relative_to(root) for source in sources}
    if rename:
        targets[main] = targets[main].with_name(rename + main.suffix)
    if len(set(targets.values())) < len(targets):
        raise UsageError(f"The example needs another file called {targets[main].name}. Choose another name.")
    try:
        # A part that is already there, unchanged, is shared with the example that brought it.
        fresh = {
            s: t for s, t in targets.items() if s == main or not (t.is_file() and filecmp.cmp(s, t, shallow=False))
        }
        if taken := [target for target in fresh.values() if os.path.lexists(target)]:
            raise UsageError(f"{taken[0]} already exists. Nothing was written; choose another name or folder.")
        for source, target in fresh.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                # The commands that an example suggests name its own file.
                file.write(source.read_bytes().replace(f" {source.name} ".encode(), f" {target.name} ".encode()))
    except OSError as error:
        raise UsageError(f"{error.filename or folder}: could not be written: {error.strerror}.") from None
    return list(fresh.values())
