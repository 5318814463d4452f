"""One block of a diagram: its parameters read and checked."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from inspect import isabstract
from typing import Any, NamedTuple

from ....blocks import Block, Playback, Port, PythonBlock
from ....blocks.ports import METHODS
from ....blocks.precomputed import precomputing
from ...document.documents import Files
from ...errors import DiagramError, Place, Problem, mistake
from ...ir.tracing import Untraceable
from .constraints import assume_checks
from .failures import Fault, InvalidParameters, describe_failure, validate
from .kinds import field_kinds
from .named_files import with_loaded_files
from .precomputed import Precomputations
from .scopes import Binding, NotANumber
from .variables import (
    Overrides,
    Structural,
    can_vary,
    concrete,
    is_named_formulas,
    shaped_like,
    traced_values,
    variable_names,
    with_element,
)

MOST_WIDTH = 100_000


class Tap(NamedTuple):
    """A block's output, or part of one."""

    instance: "Instance"
    port: str
    indices: tuple[int | tuple[int | None, ...], ...] = ()
    """Applied in turn: an index, or a slice's start, stop and step."""

    @property
    def selectors(self) -> list[int | slice]:
        """The indices as Python takes them. They are not kept so, since a slice cannot be hashed."""
        return [slice(*index) if isinstance(index, tuple) else index for index in self.indices]

    @property
    def index_text(self) -> str:
        parts = [":".join("" if n is None else str(n) for n in i) if isinstance(i, tuple) else i for i in self.indices]
        return "".join(f"[{part}]" for part in parts)

    def __str__(self) -> str:
        return f"{self.instance.path}.{self.port}{self.index_text}"


@dataclass(eq=False)
class Instance:
    """A block in its place in the flattened diagram."""

    path: str
    place: Place
    block: Block
    given: dict[str, Any]
    """The parameters as read, some perhaps traced."""
    places: Mapping[str, Place]
    variables: frozenset[str] = frozenset()
    """The overrides that its parameters depend on."""
    inputs: Mapping[str, Port] = field(default_factory=dict)
    outputs: Mapping[str, Port] = field(default_factory=dict)
    sources: dict[str, Tap] = field(default_factory=dict)
    wire_places: dict[str, Place] = field(default_factory=dict)
    start: Any = None
    """Numbers that take the place of the block's own initial state."""
    gates: "list[Instance]" = field(default_factory=list)
    """The `Enable` and `Trigger` blocks that govern it, innermost first."""
    copy: tuple[Any, ...] = ()
    """Its number among each of the copies that it is in, outermost first."""
    faulty: bool = False
    """Whether a mistake that has been reported keeps its equations from being checked."""

    @cached_property
    def precomputations(self) -> Precomputations:
        return Precomputations(self.path)

    def precomputing(self) -> AbstractContextManager[None]:
        """Collect what the block's code asks to have computed for each row of a study."""
        return precomputing(self.precomputations) if self.variables else nullcontext()

    def problem(self, cause: str, fix: str = "", key: str = "") -> Problem:
        place = self.places.get(key) or self.wire_places.get(key) or self.place
        return Problem(place, f"{self.path}: {cause}", fix)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report whatever the block's own code raises as a mistake in this block."""
        try:
            yield
        except (DiagramError, Structural):
            raise
        except Exception as error:
            if self.variables:  # plain numbers may well work where traced ones did not
                wanted = variable_names([error.value]) if isinstance(error, Untraceable) else set()
                raise Structural(wanted or self.variables) from None
            raise DiagramError([self.problem(*describe_failure(error))]) from error

    def checked_at(self, variables: Mapping[str, Any]) -> Block:
        """The block with plain numbers for its parameters, at given values of the variables."""
        values = {name: concrete(value, variables) for name, value in self.given.items()}
        return validate(type(self.block), values, self.path, self.place, self.places)


def _read_parameters(kind: type[Block], bindings: Mapping[str, Binding], path: str) -> tuple[dict, list[Problem]]:
    kinds, values, problems = field_kinds(kind), {}, []
    for name, binding in bindings.items():
        try:
            values[name] = binding.read_as(kinds[name]) if name in kinds else binding.raw
        except DiagramError as error:
            is_here = isinstance(error, NotANumber) or error.problems[0].place == binding.place
            prefix = f"{path}.{name}: " if is_here else ""
            problems += [problem._replace(cause=prefix + problem.cause) for problem in error.problems]
    return values, problems


def _as_problem(fault: Fault, bindings: Mapping[str, Binding]) -> Problem:
    """At the line of the entry that is at fault."""
    # A formula is not given a parameter that is no number, so it takes that one to be undefined.
    for scope in (binding.scope for binding in bindings.values()):
        if fault.undefined and scope.find(fault.undefined) and not scope.is_number(fault.undefined):
            found = scope.known[fault.undefined].problems[0]
            return found._replace(cause=f"the parameter {fault.undefined} is not a number: {found.cause}")
    if not fault.keys or fault.keys[0] not in bindings:
        return fault.problem
    binding = bindings[str(fault.keys[0])]
    for key in fault.keys[1:]:
        if isinstance(binding.raw, dict) and key in binding.raw:
            binding = binding.item(key)
    return fault.problem._replace(place=binding.place)


def make_instance(
    kind: type[Block],
    path: str,
    place: Place,
    bindings: Mapping[str, Binding],
    elements: Mapping[tuple[str, tuple[int, ...]], Binding],
    overrides: Overrides,
    files: Files,
) -> Instance:
    """Check a block's parameters. `elements` replace single elements of them."""
    if isabstract(kind):
        raise mistake(place, f"{path}: {kind.__name__} lacks {', '.join(sorted(kind.__abstractmethods__))}")
    if not issubclass(kind, Playback) and not any(hasattr(kind, method) for method in METHODS):
        cause = f"{path}: {kind.__name__} has no equations"
        raise mistake(place, cause, f"Give it one of the methods {', '.join(METHODS)}.")
    given, problems = _read_parameters(kind, bindings, path)
    places = {name: binding.place for name, binding in bindings.items()}
    given = with_loaded_files(kind, given, files, lambda name: places.get(name, place))

    def checked() -> Block:
        for value in given.values():
            if isinstance(value, list | dict) and not is_named_formulas(value):
                overrides.settled(value)
        values = {name: concrete(value, overrides.values) for name, value in given.items()}
        return validate(kind, values, path, place, places)

    try:
        block = checked()
    except InvalidParameters as error:
        # A parameter that could not be read would be reported again, as missing or through a check on the whole.
        faults = [each for each in error.faults if not problems or each.is_in_given_value]
        raise DiagramError(problems + [_as_problem(each, bindings) for each in faults]) from None
    except DiagramError:
        if not problems:
            raise
        raise DiagramError(problems) from None
    if problems:
        raise DiagramError(problems)
    for (name, index), binding in elements.items():
        try:
            given[name] = with_element(given.get(name, getattr(block, name)), index, binding.number())
        except (AttributeError, IndexError, TypeError, ValueError):
            raise mistake(place, f"{path}: there is no element {name}{list(index)} to set to that value") from None
        block = checked()

    varying = {name: variable_names(nodes) for name, value in given.items() if (nodes := traced_values(value))}
    for name, names in varying.items():
        if not can_vary(getattr(block, name), given[name]) or (
            name in ("period", "offset") and block.sampling() is not None
        ):
            raise Structural(names)
    instance = Instance(path, place, block, given, places, frozenset().union(*varying.values()))
    if varying and not isinstance(block, PythonBlock):
        with instance.blamed():
            instance.block = block.replace(**{name: shaped_like(given[name], getattr(block, name)) for name in varying})
            assume_checks(instance.block, varying)
    return instance
