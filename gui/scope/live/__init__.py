"""The simulation behind the window, on a thread of its own."""
