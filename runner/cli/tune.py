"""`seablocks tune`."""

from typing import Annotated

import typer

from ..design.parameters import check_answer_file
from ..diagram import load
from ..document.yaml_tree import parse, read_text
from ..locating import locate
from .common import AnswerFile, Seed, Settings, Workers, app, parse_settings, print_values, progress_bar, repeated


@app.command()
def tune(
    file: Annotated[str, typer.Argument(metavar="DIAGRAM_OR_STUDY", help="A diagram, or a study with the conditions.")],
    minimize: Annotated[str, typer.Option(metavar="NAME", help="A reported value; to maximise it, =-NAME.")],
    over: Annotated[list[str], repeated("--over", "NAME=[LOW,HIGH]", "Tune this parameter within these bounds.")],
    statistic: Annotated[str, typer.Option(help="What counts of a study's runs: mean, median or worst.")] = "mean",
    generations: Annotated[int, typer.Option(help="The most that the search may take.")] = 200,
    gradient: Annotated[bool, typer.Option("--gradient", help="Go downhill along the exact gradient.")] = False,
    settings: Settings = None,
    seed: Seed = None,
    workers: Workers = None,
    output: AnswerFile = None,
) -> None:
    """Find the parameters that make a reported value least."""
    from ..design.tune import tune as search
    from ..studies.settings import StudySettings
    from ..studies.study_file import read_study

    path, parameters = locate(file), parse_settings(settings)
    if isinstance(tree := parse(read_text(path), path, []), dict) and "diagram" in tree:
        loaded, conditions, _ = read_study(path, parameters)
    else:
        loaded, conditions = load(path, parameters), StudySettings()
    conditions.seed = conditions.seed if seed is None else seed
    if output:
        check_answer_file(output)
    with progress_bar(generations, "generations") as progress:
        bounds = parse_settings(over, "--over")
        found = search(loaded, minimize, bounds, conditions, statistic, generations, workers, progress, gradient)
    print_values(found.parameters)
    print(f"{minimize.removeprefix('-')} went from {found.before:.6g} to {found.value:.6g}, in {found.runs:,} runs.")
    if found.at_bounds:
        print(f"note: At a bound, beyond which there may be better: {', '.join(found.at_bounds)}.")
    if not found.converged:
        print("note: The search had not yet settled. Raise --generations.")
    if output:
        found.save(output)
