"""The diagram: its picture, and the ways to change it. It uses the scope, which knows nothing of it."""
