"""The derivative of a reported value through a whole run, in reverse mode."""
