"""An FMU's archive: its description, its sources, and a binary for each platform, built by the `ziglang` package."""

import os
import struct
import subprocess
import sys
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from uuid import NAMESPACE_OID, uuid5
from zipfile import ZIP_DEFLATED, ZipFile

from ....common.suggest import suggestion
from ...codegen.c.interface import Interface
from ...codegen.fmu.description import build_description, model_description, source_names, variables_of
from ...codegen.fmu.wrapper import standard_headers, wrapper
from ...errors import UsageError
from ...extras import require_extra
from ...files import check_output_path, writing
from .c_files import unit_of
from .part import Exported


class Platform(NamedTuple):
    targets: dict[str, str]
    """Zig's name for each of its folders in FMI 3.0."""
    fmi2_folder: str
    suffix: str


PLATFORMS = {
    "linux": Platform(
        {"x86_64-linux": "x86_64-linux-gnu.2.17", "aarch64-linux": "aarch64-linux-gnu.2.17"}, "linux64", ".so"
    ),
    "windows": Platform({"x86_64-windows": "x86_64-windows-gnu"}, "win64", ".dll"),
    "macos": Platform(
        {"x86_64-darwin": "x86_64-macos.11.0", "aarch64-darwin": "aarch64-macos.11.0"}, "darwin64", ".dylib"
    ),
}
_PAGE_BITS = 14


def _built(folder: Path, interface: Interface, target: str) -> bytes:
    command = [sys.executable, "-m", "ziglang", "cc", "-target", target, "-std=c99", "-O2", "-shared", "-s", "-fPIC"]
    command += [
        "-fvisibility=hidden",
        f"-I{standard_headers()}",
        *source_names(interface),
        "-lm",
        "-o",
        f"{target}.out",
    ]
    if target.startswith("x86_64"):  # not every such processor has a fused multiply-add
        command.append(f"-D{interface.name.upper()}_UNFUSED")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise UsageError(f"The FMU could not be built for {target}:\n{done.stderr[:2000]}")
    return (folder / f"{target}.out").read_bytes()


def _universal(libraries: list[bytes]) -> bytes:
    """FMI 2.0 has one folder for macOS, so its library holds both processors' code, each from the start of a page."""
    page = 1 << _PAGE_BITS
    header, body = struct.pack(">II", 0xCAFEBABE, len(libraries)), b""
    for library in libraries:
        header += struct.pack(">5I", *struct.unpack_from("<II", library, 4), page + len(body), len(library), _PAGE_BITS)
        body += library + bytes(-len(library) % page)
    return header.ljust(page, b"\0") + body


def _binaries(sources: dict[str, str], interface: Interface, version: int, names: Collection[str]) -> dict[str, bytes]:
    wanted = {}
    for name in names:
        targets, fmi2_folder, suffix = PLATFORMS[name]
        folders = {folder: [target] for folder, target in targets.items()}
        if version == 2:
            folders = {fmi2_folder: list(targets.values())[: 1 if name == "linux" else None]}
        wanted |= {f"binaries/{folder}/{interface.name}{suffix}": each for folder, each in folders.items()}
    targets = [target for each in wanted.values() for target in each]
    with TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, text in sources.items():
            Path(folder, name).write_text(text, encoding="ascii")
        built = dict(zip(targets, pool.map(partial(_built, Path(folder), interface), targets), strict=True))
    return {
        path: _universal([*map(built.__getitem__, each)]) if each[1:] else built[each[0]]
        for path, each in wanted.items()
    }


def write_fmu(exported: Exported, path: Path, version: int, platforms: Collection[str]) -> list[Path]:
    require_extra("fmu", "Exporting an FMU")
    if version not in (2, 3):
        raise UsageError(f"The version of FMI must be 2 or 3, not {version!r:.60}.")
    for name in set(platforms) - PLATFORMS.keys():
        raise UsageError(f"There is no platform '{name}'. {suggestion(str(name), PLATFORMS)}")
    check_output_path(path, [".fmu"], exported.diagram.files)
    unit = unit_of(exported, is_single=False, name=path.stem)
    interface, sources, variables = unit.interface, unit.files(), variables_of(exported.boundary, version)
    if not variables:
        raise UsageError("The FMU would have no variables. List what it should put out under `report`.")
    token = f"{{{uuid5(NAMESPACE_OID, ''.join(sources.values()))}}}"
    sources[source_names(interface)[1]] = wrapper(interface, variables, version, token)
    entries = {"modelDescription.xml": model_description(interface, variables, version, token)}
    entries |= {f"sources/{name}": text.encode() for name, text in sources.items()}
    entries |= {"sources/buildDescription.xml": build_description(interface)} if version == 3 else {}
    entries |= _binaries(sources, interface, version, platforms)
    with writing(path, [".fmu"]) as temporary, ZipFile(temporary, "w", ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return [path]
