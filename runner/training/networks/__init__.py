"""The estimators' torch definitions. The blocks run graphs exported from these."""
