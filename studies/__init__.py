"""What is asked, and what happened."""

__version__ = "0.1.0"
