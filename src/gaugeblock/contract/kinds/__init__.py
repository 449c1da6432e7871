"""One model for each built-in kind, each imported only when a contract uses it."""
