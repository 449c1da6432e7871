"""Looking at a contract: its plan, what it would let through, and what its tolerances could be."""
