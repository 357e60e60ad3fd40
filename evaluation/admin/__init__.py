"""The researcher's screens that need measures or statistics, one module each."""
