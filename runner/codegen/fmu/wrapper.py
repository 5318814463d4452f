"""The C that puts the standard's functions around an exported unit."""

import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from string import Template

from ...model.boundary import Member
from ..c.interface import Interface
from ..c.text import listed
from .description import FmuVariable

_TEMPLATES = Path(__file__).with_name("templates")


def standard_headers() -> Path:
    return Path(str(files("fmpy") / "c-code"))


def _unsupported(version: int, written: str) -> Iterator[str]:
    """An importer may look for any function of the standard. Those for other types succeed when asked for nothing."""
    header = (standard_headers() / f"fmi{version}FunctionTypes.h").read_text(encoding="utf-8")
    declarations = re.findall(
        r"typedef\s+(\w+)\s+(fmi\d\w+)TYPE\s*\((.*?)\);", re.sub(r"(?s)/\*.*?\*/", "", header), re.S
    )
    for result, name, arguments in declarations:
        if not re.search(rf"\b{name}\(", written):
            arguments = " ".join(arguments.split()).replace("fmi2Byte[]", "fmi2Byte bytes[]")
            names = re.findall(r"(\w+)(?:\[\])?\s*(?:,|$)", arguments)
            count = next((each for each in names if each in ("nvr", "nValueReferences")), None)
            refusal = f'complain({names[0]}, "{name} is not supported")' if result.endswith("Status") else "NULL"
            answer = f"{count} ? {refusal} : fmi{version}OK" if count else refusal
            unused = ", ".join(f"(void){each}" for each in names)
            yield f"{result} {name}({arguments})\n{{\n    {unused};\n    return {answer};\n}}"


def _copies(interface: Interface, members: list[Member], offsets: dict, struct: str, is_outward: bool = False) -> str:
    lines = []
    for member in members:
        field, numbers = f"{struct}.{interface.field(member)}", f"m->values + {offsets[member.cells]}"
        target, source = (numbers, f"&{field}") if is_outward else (f"&{field}", numbers)
        flag = f"{field} = *({numbers}) != 0;"
        lines.append(flag if member.announces else f"memcpy({target}, {source}, sizeof {field});")
    return "\n    ".join(lines or ["(void)m;"])


def wrapper(interface: Interface, variables: list[FmuVariable], version: int, token: str) -> str:
    boundary = interface.boundary
    offsets = {each.member.cells: each.offset for each in reversed(variables)}
    sizes = [each.member.cells.size if each.shape else 1 for each in variables]
    rows = [f"{{{v.causality.upper()}, {v.offset}, {size}}}" for v, size in zip(variables, sizes, strict=True)]
    text = "\n".join(
        (_TEMPLATES / name).read_text(encoding="utf-8") for name in ("shared.c.txt", f"fmi{version}.c.txt")
    )
    text = Template(text).substitute(
        interface.words,
        fmi=f"fmi{version}",
        FMI=f"FMI{version}",
        token=token,
        variables=listed([*rows, f"{{TIME, {sum(sizes)}, 1}}"]),
        numbers=sum(sizes) + 1,
        take_inputs=_copies(interface, boundary.inputs, offsets, "m->in"),
        take_parameters=_copies(interface, boundary.parameters, offsets, "m->parameters"),
        give_parameters=_copies(interface, boundary.parameters, offsets, "m->parameters", is_outward=True),
        give_outputs=_copies(interface, boundary.outputs, offsets, "m->out", is_outward=True),
    )
    return "\n".join([text, *(f"{each}\n" for each in _unsupported(version, text))])
