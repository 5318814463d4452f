"""Other tools' Functional Mock-up Units, read and run through FMPy, which is imported where it is used."""
