"""Networks that were trained in torch, run as blocks."""

TYPES = {"network": ("Network",)}
