"""Gathering one job's evidence into a result: figures, findings, hints and plots."""
