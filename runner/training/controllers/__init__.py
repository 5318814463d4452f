"""Tuning and training the RRC ROV II's controllers. `train.train_controllers` does all of it."""
