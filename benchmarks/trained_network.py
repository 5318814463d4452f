"""The network that was trained through the plant, beside the AFC and ModelTracker, on runs that chose nothing.

An argument names other weights.
"""

import sys
from pathlib import Path

from seablocks.runner.training.controllers.through_plant import compare

print(compare(Path(sys.argv[1]).resolve() if sys.argv[1:] else None).round(1).to_string())
