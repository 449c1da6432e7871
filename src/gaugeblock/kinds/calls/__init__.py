"""The `calls` kind: recorded calls, replayed into a Python module."""
