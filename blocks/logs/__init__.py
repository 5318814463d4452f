"""Logs and tables as people and vehicles save them."""

from .contents import list_columns, list_instances, list_topics
from .errors import LogError
from .formats import LOG_SUFFIXES
from .reading import Log, read_columns, read_log

__all__ = [
    "LOG_SUFFIXES",
    "Log",
    "LogError",
    "list_columns",
    "list_instances",
    "list_topics",
    "read_columns",
    "read_log",
]
