"""From a `System` and a solver to native code."""
