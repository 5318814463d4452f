"""From YAML files to a flat list of wired blocks."""
