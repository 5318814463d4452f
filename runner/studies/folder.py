"""A study's folder: its description, and who may write to it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..errors import UsageError
from ..files import replacing
from .identity import digest

FORMAT = 2
DESCRIPTION = "study.json"
_LOCK = ".lock"
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_NAME = 200

Description = Mapping[str, Any]


def trajectory_folders(signals: Iterable[str]) -> dict[str, str]:
    """A name for each that any disk takes, and that differs from the others even where case is ignored."""
    folders, taken = {}, set()
    for signal in signals:
        name = folder = quote(signal, safe="[]")[:_LONGEST_NAME]
        if _RESERVED_ON_WINDOWS.match(name):
            name = folder = f"%{ord(name[0]):02X}{name[1:]}"
        count = 1
        while folder.casefold() in taken:
            folder = f"{name}~{(count := count + 1)}"
        taken.add(folder.casefold())
        folders[signal] = folder
    return folders


def study_key(description: Description) -> str:
    """Each part carries this, so that a folder is known even if it loses its description."""
    return digest(description["format"], description["fingerprints"])


def part_notes(schema: Any) -> dict[str, Any]:
    return json.loads((schema.metadata or {}).get(b"seablocks", "{}"))


def _found_description(folder: Path) -> dict[str, Any] | None:
    try:
        description = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8"))
        version = description["format"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if version not in range(1, FORMAT + 1):
        raise UsageError(f"{folder} holds a study in format {version}, and this seablocks reads {FORMAT}. Upgrade it.")
    return description if {"rows", "varied", "recorded", "fingerprints"} <= description.keys() else None


def read_description(folder: Path) -> dict[str, Any]:
    if description := _found_description(folder):
        return description
    raise UsageError(f"{folder} does not hold a study: it has no readable {DESCRIPTION}.")


def is_format_1(folder: Path) -> bool:
    return (_found_description(folder) or {}).get("format") == 1


def _keys_of_parts(folder: Path) -> set[str | None]:
    import pyarrow.parquet

    keys = set()
    for file in folder.glob("parts/[0-9]*.parquet"):
        with suppress(OSError, ValueError):
            keys.add(part_notes(pyarrow.parquet.read_schema(file)).get("study"))
    return keys


def _is_unused(folder: Path) -> bool:
    return all(
        file.name.startswith((_LOCK, ".study.", ".DS_Store")) or (file.name == DESCRIPTION and not file.stat().st_size)
        for file in folder.iterdir()
    )


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise UsageError(
            f"{folder} could not be written: {cause}. Finished runs are kept; start again to go on."
        ) from error


def another_study(folder: Path, differing: Iterable[str]) -> UsageError:
    return UsageError(f"{folder} holds a different study (other {', '.join(differing)}). Choose another folder.")


@contextmanager
def claimed(
    folder: Path, description: Description, format_1_fingerprints: Callable[[Description], Mapping[str, str]]
) -> Iterator[Description]:
    """Take an empty folder, or one that holds this same study, and keep other processes out of it.

    It gives the description that the folder holds.
    """
    import filelock

    def refuse_another() -> Description | None:
        if theirs := _found_description(folder):
            ours = format_1_fingerprints(theirs) if theirs["format"] == 1 else description["fingerprints"]
            if differing := [key for key, each in ours.items() if theirs["fingerprints"].get(key) != each]:
                raise another_study(folder, differing)
        elif not _is_unused(folder) and _keys_of_parts(folder) != {study_key(description)}:
            raise UsageError(f"{folder} holds other files, and not this study. Choose a new or an empty folder.")
        return theirs

    with ExitStack() as stack:
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
            refuse_another()  # before the lock too, so that nothing is left in a folder that is not ours
            try:
                stack.enter_context(filelock.FileLock(folder / _LOCK, timeout=0))
            except filelock.Timeout:
                raise UsageError(f"Another process is running the study in {folder}.") from None
            theirs = refuse_another()
            held = {**(theirs or description), "require": description["require"]}  # they change no run
            if held != {"require": {}, **(theirs or {})}:
                with replacing(folder / DESCRIPTION) as temporary:
                    temporary.write_text(json.dumps(held, indent=1), encoding="utf-8")
        yield held
