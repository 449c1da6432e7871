"""Deciding whether numbers agree, and gathering one job's evidence into a result."""
