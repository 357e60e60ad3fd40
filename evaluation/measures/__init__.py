"""Measures: data frames in, data frames out. Nothing here imports Django."""
