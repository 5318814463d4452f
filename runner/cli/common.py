"""What the commands share: options, the printing of values, and progress."""

import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from ..design.parameters import SavedSettings, read_settings
from ..document.yaml_tree import parse_value
from ..errors import DiagramError, UsageError
from ..files import check_output_path
from ..model.reading.flatten import overruling_state
from ..results.provenance import installed_version
from ..running.loaded import LoadedDiagram

FAILED, INTERRUPTED = 1, 130
_QUIET_SECONDS = 0.7

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

DiagramName = Annotated[str, typer.Argument(metavar="DIAGRAM", help="A YAML file, or the name of a bundled diagram.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter, block.parameter or time.stop. May be repeated."),
]
SettingsFile = Annotated[
    Path | None, typer.Option("--from", metavar="FILE", help="Start from what trim, tune or fit wrote with -o.")
]
Seed = Annotated[int | None, typer.Option(help="Seed of the noise, in place of the file's.")]
Workers = Annotated[int | None, typer.Option(help="How many cores to use; by default, all.")]
PlotFile = Annotated[Path | None, typer.Option("--plot", metavar="FILE", help="Save a figure: .png, .svg or .pdf.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(installed_version())
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Simulate block diagrams that are written in YAML.

    To begin: `seablocks new mine`, then `seablocks run mine.yaml` or `seablocks scope mine.yaml`.
    """


def parse_settings(settings: list[str] | None, option: str = "--set") -> dict[str, Any]:
    """`--set` options as parameters. A value is read as it would be in a file."""
    parameters = {}
    for setting in settings or ():
        name, equals, text = setting.partition("=")
        if not equals or not name.strip() or not text.strip():
            raise UsageError(f"{option} takes NAME=VALUE, not '{setting}'.")
        try:
            parameters[name.strip()] = parse_value(text)
        except DiagramError as error:
            raise UsageError(f"{option} {setting}: {error.cause}.") from None
    return parameters


def settings_from(file: Path | None, settings: list[str] | None) -> SavedSettings:
    """What `--from` gives, with `--set` on top."""
    saved = read_settings(file) if file else SavedSettings({})
    given = parse_settings(settings)
    for name in given:
        if state := overruling_state(name, saved.overrides):
            raise UsageError(f"--set {name} would have no effect, as {file} gives {state}. Remove one of them.")
    return saved._replace(overrides=saved.overrides | given)


def check_outputs(diagram: LoadedDiagram, *outputs: tuple[Path | None, Collection[str]]) -> None:
    """Each is a file, if one was asked for, and the suffixes that it may have."""
    for path, suffixes in outputs:
        if path:
            check_output_path(path, suffixes, diagram.files)


def show_value(value: Any) -> str:
    return f"[{', '.join(map(show_value, value))}]" if np.ndim(value) else f"{value:.10g}"


def print_notes(diagram: LoadedDiagram) -> None:
    for note in diagram.notes:
        say(f"note: {note}")


def print_values(values: Mapping[str, Any]) -> None:
    width = max(map(len, values), default=0)
    for name, value in values.items():
        print(f"{name:<{width}}  {show_value(value)}")


@contextmanager
def progress_bar(total: float, label: str) -> Iterator[Callable[..., None]]:
    """A function to call with the work done, and any new total. A short job shows nothing, and a log a few lines."""
    began, stack = time.monotonic(), ExitStack()
    shown: Any = None
    next_line = began + 5

    def update(done: float, total: float = total) -> None:
        nonlocal shown, next_line
        now = time.monotonic()
        if not sys.stderr.isatty():
            if now > next_line:
                say(f"{label}: {done:.6g}" + f" of {total:.6g}" * bool(np.isfinite(total)))
                next_line = now + (now - began) / 2
        elif shown is not None:
            shown.update(shown.task_ids[0], completed=done, total=total if np.isfinite(total) else None)
        elif now - began > _QUIET_SECONDS:
            from rich.console import Console
            from rich.markup import escape
            from rich.progress import Progress

            shown = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            shown.add_task(escape(label), total=total if np.isfinite(total) else None, completed=done)

    with stack:
        yield update


AnswerFile = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the answer to a .yaml file, for --from.")
]


def repeated(option: str, metavar: str, text: str) -> Any:
    return typer.Option(option, metavar=metavar, help=f"{text} May be repeated.")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
