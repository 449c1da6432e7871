"""Contracts: their models, loading with located errors, and other tools' files turned into them."""
