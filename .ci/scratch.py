"""A new virtual environment, used from an empty folder with nothing on the PATH, and so with no C compiler."""

import os
import shlex
import subprocess
import sys
import venv
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
GIT_URL = "git+" + REPOSITORY.as_uri().replace("file://", "file://localhost")  # older pips want a host


class Scratch:
    def __init__(self, folder: Path) -> None:
        venv.create(folder / "env", with_pip=True)
        self._scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        self.work = folder / "work"
        self.work.mkdir()

    def write(self, name: str, text: str) -> None:
        (self.work / name).write_text(text, encoding="utf-8")

    def pip(self, *words: object) -> None:
        subprocess.run([self._scripts / "python", "-m", "pip", "-q", *map(str, words)], check=True, cwd=self.work)

    def install(self, *words: object) -> None:
        self.pip("install", "--no-compile", *words)  # Only what is imported needs bytecode, and gets it then.

    def expect(self, command: str, words: str = "", status: int = 0) -> None:
        """Exit unless a command prints the words and ends with the status."""
        program, *arguments = shlex.split(command, comments=True)
        kept = {name: each for name, each in os.environ.items() if name not in ("DISPLAY", "PYTHONDONTWRITEBYTECODE")}
        done = subprocess.run(
            [self._scripts / program, *arguments],
            cwd=self.work,
            env=kept | {"PATH": ""},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        if done.returncode != status or words not in done.stdout:
            sys.exit(f"{command} gave status {done.returncode}:\n{done.stdout}")
        print(f"ok: {command}", flush=True)
