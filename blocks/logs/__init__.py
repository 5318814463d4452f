"""Logs and tables as people save them: delimited text, Water Linked JSON lines and Parquet."""

from .errors import LogError
from .reading import Log, read_header, read_log

__all__ = ["Log", "LogError", "read_header", "read_log"]
