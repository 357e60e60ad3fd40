"""Test systems behind one Protocol, one module each."""
