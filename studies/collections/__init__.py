"""Importing, extending and deleting collections."""
