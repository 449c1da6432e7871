"""One comparator for each kind. They align the two sides and hand what they find to the ledger."""
