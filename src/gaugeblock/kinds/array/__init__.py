"""The `array` kind: files of named arrays."""
