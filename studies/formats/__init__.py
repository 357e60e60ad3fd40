"""Readers and writers of outside files. Nothing here imports Django."""
