"""The simulation behind the window: its thread, and the files that it follows."""
