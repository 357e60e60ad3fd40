"""The test bench: offline reports, and configured systems scored, probed and pooled by jobs."""
