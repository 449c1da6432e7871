"""The `text` kind: logs and reports."""
