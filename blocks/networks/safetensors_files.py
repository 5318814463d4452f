"""Finding and reading weights."""

from pathlib import Path

import numpy as np

from ...common.suggest import suggestion


def weights_name(stem: str, variant: str) -> str:
    return f"{stem}_{variant}.safetensors"


def weights_path(name_or_file: str | Path, shipped: Path, variant: str) -> Path:
    """A file as it is given or, for a name, the one of that variant in the folder of shipped weights."""
    if isinstance(name_or_file, Path) or Path(name_or_file).suffix:
        return Path(name_or_file)
    ending = weights_name("", variant)
    files = {path.name.removesuffix(ending): path for path in sorted(shipped.glob(f"*{ending}"))}
    if name_or_file not in files:
        raise ValueError(f"no weights called '{name_or_file}' are shipped. {suggestion(name_or_file, files)}")
    return files[name_or_file]


def read_tensors(file: Path) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """The tensors and the metadata."""
    from safetensors import SafetensorError, safe_open

    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    try:
        with safe_open(file, framework="numpy") as content:
            return {name: content.get_tensor(name) for name in content.keys()}, content.metadata() or {}  # noqa: SIM118
    except (OSError, SafetensorError, TypeError) as error:
        raise ValueError(f"cannot read {file} as safetensors: {error}") from error
