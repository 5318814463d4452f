"""An FMU's variables, and the XML that describes them."""

import re
from collections.abc import Iterator
from math import isfinite
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from ...model.boundary import Boundary, Member
from ..c.interface import Interface

_STRUCTURED = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)
_NOT_IN_XML = re.compile("[^ -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_VARIABILITY = {"input": "continuous", "parameter": "tunable", "output": "continuous"}


class FmuVariable(NamedTuple):
    name: str
    causality: str
    member: Member
    offset: int
    """Among all the numbers: the inputs, then the parameters, then the outputs."""
    shape: tuple[int, ...]
    start: np.ndarray | None


def _whole_variables(boundary: Boundary) -> Iterator[FmuVariable]:
    """Of two with one name, the later gains its causality, as in `speed_output`."""
    taken, offset = {"time"}, 0
    for causality, members in zip(_VARIABILITY, (boundary.inputs, boundary.parameters, boundary.outputs), strict=True):
        for member in members:
            name = _NOT_IN_XML.sub(" ", member.name)
            while name in taken:
                name += f"_{causality}"
            taken.add(name)
            start = None if causality == "output" else np.ravel(member.cells.fill) + np.zeros(member.cells.size)
            yield FmuVariable(name, causality, member, offset, member.shape, start)
            offset += member.cells.size


def variables_of(boundary: Boundary, version: int) -> list[FmuVariable]:
    """In the order of their value references. FMI 2.0 has no arrays, and counts their elements from 1."""
    variables = []
    for whole in _whole_variables(boundary):
        if version == 3 or not whole.shape:
            variables.append(whole)
            continue
        for at, index in enumerate(np.ndindex(whole.shape)):
            name = f"{whole.name}[{','.join(str(each + 1) for each in index)}]"
            start = None if whole.start is None else whole.start[at : at + 1]
            variables.append(whole._replace(name=name, offset=whole.offset + at, shape=(), start=start))
    return variables


def _add(parent: Element | None, tag: str, **attributes: Any) -> Element:
    given = {key: _NOT_IN_XML.sub(" ", str(value)) for key, value in attributes.items() if value not in (None, "")}
    return Element(tag, given) if parent is None else SubElement(parent, tag, given)


def _text(root: Element) -> bytes:
    indent(root)
    return tostring(root, encoding="UTF-8", xml_declaration=True)


def _add_variables(root: Element, variables: list[FmuVariable], version: int) -> None:
    listing = _add(root, "ModelVariables")
    for reference, each in enumerate(variables):
        port = each.member.port
        facts = {"name": each.name, "valueReference": reference, "description": ", ".join(port.components)}
        facts |= {"causality": each.causality, "variability": _VARIABILITY[each.causality]}
        typed = {"unit": port.unit, "start": None if each.start is None else " ".join(map(repr, each.start.tolist()))}
        if version == 2:
            _add(_add(listing, "ScalarVariable", **facts), "Real", **typed)
            continue
        variable = _add(listing, "Float64", **facts, **typed)
        for size in each.shape:
            _add(variable, "Dimension", start=size)
    if version == 3:
        _add(listing, "Float64", name="time", valueReference=len(variables), causality="independent")


def _add_structure(root: Element, variables: list[FmuVariable], version: int) -> None:
    structure = _add(root, "ModelStructure")
    outputs = [reference for reference, each in enumerate(variables) if each.causality == "output"]
    for tag in ("Output", "InitialUnknown") if outputs else ():
        parent = structure if version == 3 else _add(structure, f"{tag}s")
        for reference in outputs:
            if version == 3:
                _add(parent, tag, valueReference=reference)
            else:
                _add(parent, "Unknown", index=reference + 1)


def model_description(interface: Interface, variables: list[FmuVariable], version: int, token: str) -> bytes:
    boundary, state = interface.boundary, "FMUState" if version == 3 else "FMUstate"
    is_structured = all(_STRUCTURED.fullmatch(each.name) for each in _whole_variables(boundary))
    root = _add(
        None,
        "fmiModelDescription",
        fmiVersion=f"{version}.0",
        modelName=interface.name,
        description=boundary.path or boundary.model.document.tree.get("title"),
        generationTool="seablocks",
        variableNamingConvention="structured" if is_structured else "flat",
        **{"instantiationToken" if version == 3 else "guid": token},
    )
    time = boundary.model.time
    abilities = {"canHandleVariableCommunicationStepSize": "true", f"canGetAndSet{state}": "true"}
    abilities |= (
        {"fixedInternalStepSize": time.step} if version == 3 else {"canNotUseMemoryManagementFunctions": "true"}
    )
    kind = _add(root, "CoSimulation", modelIdentifier=interface.name, **abilities)
    if version == 2:
        sources = _add(kind, "SourceFiles")
        for name in source_names(interface):
            _add(sources, "File", name=name)
    if units := sorted({each.member.port.unit for each in variables} - {""}):
        definitions = _add(root, "UnitDefinitions")
        for unit in units:
            _add(definitions, "Unit", name=unit)
    _add(
        root, "DefaultExperiment", startTime=0, stopTime=time.stop if isfinite(time.stop) else None, stepSize=time.step
    )
    _add_variables(root, variables, version)
    _add_structure(root, variables, version)
    return _text(root)


def source_names(interface: Interface) -> list[str]:
    return [f"{interface.name}.c", f"{interface.name}_fmi.c"]


def build_description(interface: Interface) -> bytes:
    root = _add(None, "fmiBuildDescription", fmiVersion="3.0")
    sources = _add(_add(root, "BuildConfiguration", modelIdentifier=interface.name), "SourceFileSet", language="C99")
    for name in source_names(interface):
        _add(sources, "SourceFile", name=name)
    return _text(root)
