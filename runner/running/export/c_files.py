"""Exported C, written into a folder."""

from pathlib import Path

from ...codegen.c.interface import MARK, Interface
from ...codegen.c.programs import example, vector_test
from ...codegen.c.unit import Unit
from ...errors import UsageError
from ...files import make_folder, writing
from ..solver_report import FAILURES
from .part import Exported


def unit_of(exported: Exported, is_single: bool, name: str = "") -> Unit:
    boundary, system = exported.boundary, exported.plan.system
    if is_single and system.state and boundary.model.time.solver == "auto":
        cause = "The solver `auto` needs float64 to judge its error."
        raise UsageError(f"{cause} For float32, choose a fixed one, as with --set time.solver=rk4.")
    if is_single and system.loops:
        raise UsageError(f"The algebraic loop through {system.loops[0].name} is solved only in float64.")
    name = name or boundary.path.rpartition(".")[2] or exported.diagram.file.stem
    return Unit(system, boundary, Interface(boundary, name, is_single), FAILURES)


def write_c(exported: Exported, folder: Path, is_single: bool, seconds: float) -> list[Path]:
    unit = unit_of(exported, is_single)
    interface, vectors = unit.interface, exported.vectors(seconds)
    texts = unit.files() | {
        f"{interface.name}_example.c": example(interface, vectors),
        f"{interface.name}_test.c": vector_test(interface, vectors),
    }
    paths = [folder / name for name in texts]
    for path in paths:
        if path.is_file() and not path.read_bytes().startswith(MARK.encode()):
            raise UsageError(f"{path} was not written by an export, and would be lost. Choose another folder.")
    make_folder(folder)
    for path, text in zip(paths, texts.values(), strict=True):
        with writing(path, (".c", ".h")) as temporary:
            temporary.write_text(text, encoding="ascii")
    return paths
