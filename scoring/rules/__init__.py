"""Rule sets: their parameters, editor, preview and files."""
