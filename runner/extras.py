"""Libraries that only some commands need."""

from importlib.util import find_spec

from .errors import UsageError

_MODULES = {
    "scope": ("PySide6", "pyqtgraph"),
    "train": ("torch",),
    "cluster": ("distributed",),
    "control": ("control",),
    "fmu": ("fmpy", "ziglang"),
}


def require_extra(extra: str, purpose: str) -> None:
    if missing := [module for module in _MODULES[extra] if find_spec(module) is None]:
        raise UsageError(f'{purpose} needs {" and ".join(missing)}. Install it with: pip install "seablocks[{extra}]"')
