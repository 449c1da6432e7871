"""Digests and toolchains: checking them, explaining a failure by them, and changing them safely."""
