"""The intermediate form: operations, tracing from NumPy, derivatives and the reference interpreter."""
