"""What blocks and the runner both need, and that is neither."""
