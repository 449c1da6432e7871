"""Formats a report. Nothing here judges anything."""
