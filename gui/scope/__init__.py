"""The scope: runs, and the panels that show them."""
