"""All of a result but its samples, as the JSON text that Parquet, NPZ and MAT files carry."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from ...errors import UsageError
from ..provenance import Provenance, installed_version
from ..result import Result
from ..trace import Trace

FORMAT = 1

# From a signal's `stored` entry, which is the format's own note of where it put the samples, to time and values.
SampleReader = Callable[[Any], tuple[np.ndarray, np.ndarray]]


def describe(result: Result, stored: Mapping[str, Any], **extra: Any) -> str:
    signals = {
        name: {
            "width": trace.width,
            **({"shape": trace.values.shape[1:]} if trace.values.ndim > 2 else {}),
            "held": trace.held,
            "unit": trace.unit,
            "components": trace.components,
            "before": trace.before,
            "stored": stored[name],
        }
        for name, trace in result.items()
    }
    description = {
        "format": FORMAT,
        "status": result.status,
        "end_time": result.end_time,
        "report": result.report,
        "provenance": asdict(result.provenance),
        "aliases": dict(result.aliases),
        "signals": signals,
    }
    return json.dumps(description | extra, default=_plain)


def parse(text: str | bytes | None) -> dict[str, Any]:
    if text is None:
        raise UsageError("this is not a result that seablocks saved: it has no description of its signals.")
    description = json.loads(text)
    if description["format"] > FORMAT:
        raise UsageError(
            f"this result has format {description['format']}, and seablocks {installed_version()} reads "
            f"format {FORMAT}. Upgrade seablocks to open it."
        )
    return description


def rebuild(description: dict[str, Any], read_samples: SampleReader) -> Result:
    signals = {}
    for name, signal in description["signals"].items():
        time, values = read_samples(signal["stored"])
        shape = (time.size,) if signal["width"] is None else (time.size, *signal.get("shape", [signal["width"]]))
        before = None if signal["before"] is None else _numeric(signal["before"])
        signals[name] = Trace(
            time.ravel(), values.reshape(shape), signal["held"], signal["unit"], tuple(signal["components"]), before
        )
    provenance = Provenance(**{field.name: description["provenance"][field.name] for field in fields(Provenance)})
    provenance.changes = [(time, name, value) for time, name, value in provenance.changes]
    report = {name: _numeric(value) for name, value in description["report"].items()}
    return Result(signals, report, provenance, description["aliases"], description["end_time"], description["status"])


def _plain(value: object) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _numeric(value: float | list[float]) -> float | np.ndarray:
    return np.array(value, float) if isinstance(value, list) else float(value)
