"""What the block classes say of themselves: the reference page, look-ups, and the schema for editors."""
