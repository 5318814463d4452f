"""The window, with the scope and the diagram editor in it."""
