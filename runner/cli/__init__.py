"""The command line. Each module here adds its commands to `app`, and imports what is heavy only when one runs."""

import sys
from importlib import import_module
from pkgutil import iter_modules

from ..errors import DiagramError, UsageError
from .common import app


def main() -> None:
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    try:
        app()
    except (DiagramError, UsageError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
