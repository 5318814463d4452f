"""The intermediate form: operations, tracing from NumPy, procedures, derivatives and the reference interpreter."""

from . import elementary as elementary  # registers how sin, exp and their kin fold
