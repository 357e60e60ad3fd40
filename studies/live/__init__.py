"""A/B and interleaving tests on the researcher's own site."""
