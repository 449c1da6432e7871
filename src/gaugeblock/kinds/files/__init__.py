"""The `files` kind: bytes, or names alone."""
