"""Running a compiled diagram."""
