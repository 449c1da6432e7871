"""The `tree` kind: nested data."""
