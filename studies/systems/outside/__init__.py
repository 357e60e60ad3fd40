"""The researcher's own systems: services that SeekLab calls, and Python classes."""
