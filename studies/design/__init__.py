"""Checks before launch, counterbalancing and protocol files."""
