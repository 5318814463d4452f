"""From a checked model to native code: link one tick, schedule it, lower it to LLVM, and load it."""
