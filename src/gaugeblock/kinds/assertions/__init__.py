"""The `assert` kind: rules on the actual alone."""
