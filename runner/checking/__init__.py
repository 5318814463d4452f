"""From wired blocks to a checked model: rates, widths, equations and running order."""
