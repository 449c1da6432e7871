"""The `statistics` kind: whether two series come from the same process."""
