"""Imports run one way: from gui to runner to blocks, and inside runner down a fixed order."""

import ast
from importlib import import_module
from importlib.util import resolve_name

import pytest

MAY_IMPORT = {
    "common": {"common"},
    "blocks": {"common", "blocks"},
    "runner": {"common", "blocks", "runner", "diagrams"},
    "gui": {"runner", "gui"},
}
RUNNER_ORDER = (
    *("errors", "files", "extras", "locating", "fetch"),
    *("ir", "document", "examples", "model", "solvers", "codegen", "outline"),
    *("results", "running", "studies", "gradients", "design", "drawing", "diagram", "builder"),
    *("scope_layout", "training", "reproduce", "cli", "__init__"),
)


def imports_of(file, repository):
    package = ".".join(["seablocks", *file.relative_to(repository).parent.parts])
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imports_under(layer, repository):
    found = [(file, name) for file in (repository / layer).rglob("*.py") for name in imports_of(file, repository)]
    assert found
    return [(file.relative_to(repository).as_posix(), name) for file, name in found]


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer, repository):
    upward = {
        file
        for file, name in imports_under(layer, repository)
        if name.startswith("seablocks.") and name.split(".")[1] not in MAY_IMPORT[layer]
    }
    assert upward == ({"runner/cli/scope.py"} if layer == "runner" else set())


def test_each_part_of_the_runner_imports_only_those_before_it(repository):
    """Imports inside functions, and those for type checkers only, count too."""
    parts = {file.relative_to(repository).parts[1].removesuffix(".py") for file in repository.glob("runner/**/*.py")}
    assert parts == set(RUNNER_ORDER)

    def rank(part):
        return RUNNER_ORDER.index(part if part in parts else "__init__")

    upward = [
        (file, name)
        for file, name in imports_under("runner", repository)
        if name.startswith("seablocks.runner.")
        and rank(name.split(".")[2]) > rank(file.split("/")[1].removesuffix(".py"))
    ]
    assert upward == []


def test_the_scope_uses_only_the_runners_public_names(repository):
    used = {
        name.rpartition(".") for _, name in imports_under("gui", repository) if name.startswith("seablocks.runner.")
    }
    assert [
        (module, name) for module, _, name in used if name not in vars(import_module(module)).get("__all__", ())
    ] == []


def test_blocks_know_nothing_of_yaml_llvm_qt_or_torch(repository):
    libraries = {name.split(".")[0] for _, name in imports_under("blocks", repository)}
    assert not libraries & {"yaml", "llvmlite", "PySide6", "pyqtgraph", "torch"}
