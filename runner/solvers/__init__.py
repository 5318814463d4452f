"""Ways from one tick to the next, written in traced NumPy."""
