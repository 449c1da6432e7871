"""Limits on input, each well above real use. docs/limits.md states them."""

MIB = 1 << 20

CONTRACT_BYTES = 32 * MIB
NESTING = 100
ALIASED_NODES = 1_000_000
LINE_BYTES = 64 * MIB
PREAMBLE_BYTES = MIB
PREAMBLE_LINES = 5000
COLUMNS = 100_000
GRID_POINTS = 200_000_000
ARCHIVE_MEMBERS = 1_000_000
FREE_EXPANSION_BYTES = 512 * MIB
EXPANSION_RATIO = 200


def expansion_limit(packed_bytes: int) -> int:
    """The most that a compressed file or an archive of this size may hold."""
    return max(FREE_EXPANSION_BYTES, EXPANSION_RATIO * packed_bytes)
