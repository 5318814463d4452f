"""`seablocks scope`."""

import math
import os
import re
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..diagram import load
from ..errors import Place, UsageError
from ..extras import require_extra
from ..locating import bundled, locate
from ..model.settings import check_seed
from ..results import check_output_path
from .common import FAILED, Seed, Settings, SettingsFile, app, settings_from

_SCREENSHOT_SIZE = 1440, 900


def _has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )


def _size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"([1-9]\d{2,3})x([1-9]\d{2,3})", text)):
        raise UsageError(f"--size takes a width and a height from 100 to 9999, as in 1366x768, not '{text}'.")
    return int(found[1]), int(found[2])


def _diagram_file(name: str | None, parameters: dict[str, Any], seed: int | None, must_run: bool) -> Path | None:
    """None for a saved result, a log or a study. Unless it `must_run`, a diagram opens with its mistakes."""
    from ..results.log_result import is_recording

    if name is None or (is_recording(Path(name).expanduser()) and name not in bundled()):
        if parameters or seed is not None:
            raise UsageError(f"--set, --from and --seed change a diagram, and {name or 'this'} is not one.")
        return None
    if seed is not None:
        check_seed(seed, Place(Path("--seed")))
    if must_run and math.isinf(load(name, parameters).time.stop):
        raise UsageError("A screenshot is taken at the end, and this run has none. Add --set time.stop=SECONDS.")
    if parameters and not must_run:
        load(name, parameters)  # A mistake on the command line cannot be mended in the window.
    return locate(name)


@app.command()
def scope(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[DIAGRAM_OR_RESULT]", help="A diagram, a saved result, a log or the folder of a study."
        ),
    ] = None,
    settings: Settings = None,
    start: SettingsFile = None,
    seed: Seed = None,
    compare: Annotated[
        list[Path] | None, typer.Option(metavar="RESULT", help="Draw a result, log or study behind. May be repeated.")
    ] = None,
    time: Annotated[str | None, typer.Option(metavar="COLUMN", help="The time column of a log.")] = None,
    time_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="The unit of that column.")] = None,
    speed: Annotated[float | None, typer.Option(min=0.1, help="Times real time, or inf for unlimited.")] = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait at t = 0.")] = False,
    memory: Annotated[float, typer.Option(min=1, metavar="MB", help="The samples that a run keeps.")] = 500,
    dark: Annotated[bool | None, typer.Option("--dark/--light", help="In place of the desktop's theme.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WIDTHxHEIGHT", help="The size of the window.")] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Run to the end, save the window and exit. Needs no display.")
    ] = None,
) -> None:
    """Draw, watch, tune and compare diagrams in a window."""
    require_extra("scope", "The scope")
    parameters, pixels, quoted = settings_from(start, settings).overrides, _size(size), shlex.quote(name or "DIAGRAM")
    diagram = _diagram_file(name, parameters, seed, must_run=bool(screenshot))
    advice = f"Save the scope's window with: seablocks scope {quoted} --screenshot scope.png"
    advice = f"Save a figure with: seablocks run {quoted} --plot figure.png\n{advice}" if diagram else advice
    if not screenshot and not _has_display():
        raise UsageError(f"There is no display to open the scope on.\n{advice}")
    if speed is not None and math.isnan(speed):
        raise UsageError("--speed must be a number.")
    try:
        from ...gui import application
        from ...gui.scope import exports
    except ImportError as error:
        libraries = "On Debian or Ubuntu: apt install libegl1 libgl1 libxkbcommon0 libdbus-1-3 libxcb-cursor0"
        raise UsageError(f"Qt could not be loaded: {error}\n{libraries}") from error
    from ...gui.filing import remember
    from ...gui.scope.data.opening import open_recordings
    from ...gui.scope.panels.log_dialog import recordings_asking
    from ...gui.theme import theme_for
    from ...gui.window import Window
    from ..document.draft import Draft
    from ..results.log_result import TIME_UNITS, LogTime

    if screenshot:
        check_output_path(screenshot, exports.IMAGE_SUFFIXES)
    if time_unit not in (None, *TIME_UNITS):
        raise UsageError(f"--time-unit is one of {', '.join(TIME_UNITS)}.")
    application.start_qt(bool(screenshot), advice)
    paths = [path.expanduser() for path in [Path(name or "")] * bool(name and not diagram) + (compare or [])]
    read = open_recordings if screenshot else partial(recordings_asking, None)
    saved = [read(path, LogTime(time, time_unit)) for path in paths]
    if not all(saved):
        raise typer.Exit(2)
    window = Window(theme_for(dark))
    if diagram:
        pace = {"speed": math.inf} if screenshot else {"speed": speed, "paused": paused}
        window.open_diagram(Draft(diagram), parameters, seed=seed, megabytes=memory, **pace)
    elif saved:
        window.open_recordings(saved.pop(0))
    else:
        window.open_welcome()
    for recording in (each for recordings in saved for each in recordings):
        window.session.compare(recording)
    if name and name not in bundled() and not screenshot:
        remember(Path(name).expanduser())
    if not screenshot:
        raise typer.Exit(application.show_until_closed(window, pixels))
    try:
        application.run_to_end(window, pixels or _SCREENSHOT_SIZE)
        exports.save_image(window, screenshot)
    finally:
        window.close()
    for mistake in filter(None, (window.session.file_mistake, window.session.run_mistake)):
        print(mistake, file=sys.stderr)
    raise typer.Exit(FAILED if window.session.run_mistake else 0)
