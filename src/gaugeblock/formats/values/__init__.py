"""Values in memory, and the files in which the fixture stores them."""
