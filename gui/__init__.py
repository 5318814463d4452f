"""The live scope."""
