"""`interpolate`: two tables as curves over one column, within each group of keys."""
