"""The back end that prints procedures as LLVM text, and loads that."""
