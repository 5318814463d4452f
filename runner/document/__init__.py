"""YAML files: read, described by a schema, and written."""
