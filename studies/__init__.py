"""What is asked, and what happened."""
