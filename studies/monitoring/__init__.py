"""Watching a running study: counts, times, quality flags and exclusions."""
