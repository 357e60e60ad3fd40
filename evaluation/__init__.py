"""What it means: measures, statistics and reports."""
