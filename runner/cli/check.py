"""`seablocks check`."""

from collections.abc import Iterator

from ..diagram import load
from ..errors import DiagramError
from ..outline import Outline
from .common import DiagramName, Settings, app, parse_settings


def _rows(outline: Outline) -> Iterator[tuple[str, str, str, str]]:
    for part in outline.parts.values():
        if (part.copies or not part.parts) and part.type != "input":
            outputs = ", ".join(
                port + "".join(f"[{size}]" for size in each.shape) for port, each in part.outputs.items()
            )
            yield part.path, f"{part.copies} x {part.type}" if part.copies else part.type, part.rate, outputs
        yield from _rows(part)


@app.command()
def check(diagram: DiagramName, settings: Settings = None) -> None:
    """List a diagram's mistakes, or else its rates and widths."""
    from ..scope_layout import diagram_layout

    loaded = load(diagram, parse_settings(settings))
    if loaded.scope and (problems := diagram_layout(loaded).problems):
        raise DiagramError(problems)
    rows = [("block", "type", "rate", "outputs"), *_rows(loaded.outline())]
    widths = [max(len(row[column]) for row in rows) for column in range(4)]
    for row in rows:
        print("  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True)).rstrip())
    for note in loaded.notes:
        print(f"note: {note}")
    print(f"{loaded.file.name}: no mistakes.")
