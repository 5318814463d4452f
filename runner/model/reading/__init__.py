"""From a document to a flat list of blocks with checked parameters."""
