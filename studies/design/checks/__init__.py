"""What would keep a study from running, or from yielding its measures."""
