"""Golden call files: replaying recorded calls into a Python module, and recording them."""
