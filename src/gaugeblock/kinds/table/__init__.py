"""The `table` kind: rows and columns."""
