"""What an editor needs. It stands apart from `__init__`, so that a plain run imports none of it."""

from .declarations import is_declaration
from .documents import COPIES_KEY, COPY_KEYS, SOLVER_NAMES, Files
from .draft import ConflictError, Draft
from .edits import Edits, check_name, free_name, parameter_keys
from .grouping import group
from .level import Element, Level, Link, Outlet
from .reference.catalog import describe
from .reference.known_types import all_types
from .spelling import Section, Verbatim, entry_line, inline

__all__ = [
    "COPIES_KEY",
    "COPY_KEYS",
    "SOLVER_NAMES",
    "ConflictError",
    "Draft",
    "Edits",
    "Element",
    "Files",
    "Level",
    "Link",
    "Outlet",
    "Section",
    "Verbatim",
    "all_types",
    "check_name",
    "describe",
    "entry_line",
    "free_name",
    "group",
    "inline",
    "is_declaration",
    "parameter_keys",
]
