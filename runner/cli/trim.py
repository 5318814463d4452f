"""`seablocks trim`."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from ..design.parameters import check_answer_file
from ..diagram import load
from .common import AnswerFile, DiagramName, Settings, app, parse_settings, print_values, repeated


def _by_signal(states: Mapping[str, float]) -> dict[str, Any]:
    """The elements of a vector on one line, if all that come before them are there."""
    lines: dict[str, Any] = {}
    for name, value in states.items():
        whole = name.rpartition("[")[0]
        if name == f"{whole}[{len(lines.get(whole, ()))}]":
            lines.setdefault(whole, []).append(value)
        else:
            lines[name] = value
    return lines


@app.command()
def trim(
    diagram: DiagramName,
    hold: Annotated[list[str] | None, repeated("--hold", "SIGNAL=VALUE", "Require a signal's value.")] = None,
    free: Annotated[list[str] | None, repeated("--free", "NAME", "Solve for this parameter.")] = None,
    moving: Annotated[list[str] | None, repeated("--moving", "STATE", "Let this state or block change.")] = None,
    at: Annotated[float, typer.Option(metavar="SECONDS", help="The time at which sources are read.")] = 0.0,
    settings: Settings = None,
    output: AnswerFile = None,
) -> None:
    """Find the states and parameters of a steady condition."""
    loaded = load(diagram, parse_settings(settings))
    if output:
        check_answer_file(output)
    found = loaded.trim(parse_settings(hold, "--hold"), free or (), moving=moving or (), at=at)
    for title, values in (("Parameters:", found.parameters), ("Steady states:", _by_signal(found.states))):
        if values:
            print(title)
            print_values({f"  {name}": value for name, value in values.items()})
    print(f"Still moving: {', '.join(found.moving) or 'nothing'}.")
    if output:
        found.save(output)
