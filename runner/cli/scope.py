"""`seablocks scope`."""

import math
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ..diagram import Diagram, load
from ..errors import Place, UsageError
from ..extras import require_extra
from ..locating import bundled
from ..model.settings import check_seed
from ..results import RESULT_SUFFIXES, check_output_path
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


def _diagram(name: str, parameters: dict[str, Any], seed: int | None) -> Diagram | None:
    """None for a saved result or study."""
    path = Path(name).expanduser()
    if path.suffix.lower() not in RESULT_SUFFIXES and not (os.path.isdir(path) and name not in bundled()):
        if seed is not None:
            check_seed(seed, Place(Path("--seed")))
        return load(name, parameters)
    if parameters or seed is not None:
        raise UsageError(f"--set, --from and --seed change a diagram, and {name} is a saved result.")
    return None


@app.command()
def scope(
    name: Annotated[
        str, typer.Argument(metavar="DIAGRAM_OR_RESULT", help="A diagram, a saved result or the folder of a study.")
    ],
    settings: Settings = None,
    start: SettingsFile = None,
    seed: Seed = None,
    compare: Annotated[
        list[Path] | None, typer.Option(metavar="RESULT", help="Draw a result or a study behind. May be repeated.")
    ] = None,
    speed: Annotated[float | None, typer.Option(min=0.1, help="Times real time, or inf for unlimited.")] = None,
    paused: Annotated[bool, typer.Option("--paused", help="Wait at t = 0.")] = False,
    memory: Annotated[float, typer.Option(min=1, metavar="MB", help="The samples that a run keeps.")] = 500,
    dark: Annotated[bool | None, typer.Option("--dark/--light", help="In place of the desktop's theme.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WIDTHxHEIGHT", help="The size of the window.")] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Run to the end, save the window and exit. Needs no display.")
    ] = None,
) -> None:
    """Watch, tune and compare runs in a window."""
    require_extra("scope", "The scope")
    diagram, pixels, quoted = (
        _diagram(name, settings_from(start, settings).overrides, seed),
        _size(size),
        shlex.quote(name),
    )
    advice = f"Save the scope's window with: seablocks scope {quoted} --screenshot scope.png"
    advice = f"Save a figure with: seablocks run {quoted} --plot figure.png\n{advice}" if diagram else advice
    if not screenshot and not _has_display():
        raise UsageError(f"There is no display to open the scope on.\n{advice}")
    if speed is not None and math.isnan(speed):
        raise UsageError("--speed must be a number.")
    if screenshot and diagram and math.isinf(diagram.time.stop):
        raise UsageError("A screenshot is taken at the end, and this run has none. Add --set time.stop=SECONDS.")
    try:
        from ...gui import application
        from ...gui.scope import exports
    except ImportError as error:
        libraries = "On Debian or Ubuntu: apt install libegl1 libgl1 libxkbcommon0 libdbus-1-3 libxcb-cursor0"
        raise UsageError(f"Qt could not be loaded: {error}\n{libraries}") from error
    from ...gui.scope.data.recording import open_recording
    from ...gui.theme import theme_for
    from ...gui.window import Window

    if screenshot:
        check_output_path(screenshot, exports.IMAGE_SUFFIXES)
    saved = [open_recording(path.expanduser()) for path in [Path(name)] * (not diagram) + (compare or [])]
    application.start_qt(bool(screenshot), advice)
    window = Window(theme_for(dark))
    if diagram:
        window.session.simulate(diagram, seed, math.inf if screenshot else speed, paused and not screenshot, memory)
    else:
        window.session.show(saved.pop(0))
    for recording in saved:
        window.session.keep(recording)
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
