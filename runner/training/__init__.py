"""Training the velocity networks: `train.train` runs a recipe, and `export.export_network` saves any model."""
