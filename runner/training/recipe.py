"""Training recipes: what to train, for which DVL, on which data."""

from pathlib import Path
from typing import Self

from pydantic import NonNegativeInt, ValidationError, model_validator

from ...blocks.marine.dvl import DVL
from ..document.yaml_tree import parse, place_of, read_text
from ..errors import DiagramError, Place, Problem, mistake
from ..model.reading.failures import reworded
from ..model.reading.kinds import Kind
from ..model.reading.scopes import Binding, Scope
from .settings import Augmentation, Design, RecipeSection, Schedule
from .sources import Logs, Runs, SnapirMissions


class Recipe(RecipeSection):
    network: Design
    dvl: DVL
    snapir: SnapirMissions | None = None
    logs: Logs | None = None
    runs: Runs | None = None
    schedule: Schedule
    augmentation: Augmentation = Augmentation()
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _is_trainable(self) -> Self:
        if sum(source is not None for source in (self.snapir, self.logs, self.runs)) != 1:
            raise ValueError("a recipe takes its data from exactly one of snapir, logs and runs")
        if len(self.dvl.azimuths) != 4 or self.dvl.period is None:
            raise ValueError("the dvl must have four beams and a period")
        if (
            self.dvl.dropout
            or self.dvl.outliers
            or self.dvl.outages
            or self.dvl.outage_chance
            or any(self.dvl.position)
        ):
            raise ValueError(
                "only the dvl's geometry, period, bias, scale_factor and noise count here. For losses and outliers, "
                "use `augmentation`, or take `beams` from runs of a diagram"
            )
        return self

    @property
    def source(self) -> SnapirMissions | Logs | Runs:
        return next(source for source in (self.snapir, self.logs, self.runs) if source is not None)


def read_recipe(file: Path) -> Recipe:
    """Raises DiagramError, with every mistake and its line."""
    problems: list[Problem] = []
    tree, top = parse(read_text(file), file, problems), Place(file, 1)
    if not isinstance(tree, dict):
        raise mistake(
            top, "the file is not a YAML mapping", f"It may have these keys: {', '.join(Recipe.model_fields)}."
        )
    try:
        recipe = Recipe.model_validate(Binding(tree, Scope(), top).read_as(Kind().including(Recipe)))
    except ValidationError as error:
        raise DiagramError(problems + _explain(error, tree, top)) from None
    if problems:
        raise DiagramError(problems)
    return recipe


def _explain(error: ValidationError, tree: dict, top: Place) -> list[Problem]:
    problems: dict[str, Problem] = {}
    for each in error.errors():
        # The path to an error also names the members of unions that were tried, which are not in the file.
        place, value, keys = top, tree, []
        for key in each["loc"]:
            if isinstance(value, dict) and key in value:
                place, value, keys = place_of(value, key, place), value[key], [*keys, str(key)]
        message = reworded(each)
        if each["type"] == "missing" and isinstance(each["loc"][-1], str):
            keys, message = [*keys, str(each["loc"][-1])], "this key is missing"
        elif each["type"] == "extra_forbidden":
            message = "there is no such key"
        subject = ".".join(keys)
        problems.setdefault(subject, Problem(place, f"{subject}: {message}" if subject else message))
    return list(problems.values())
