"""The Job row's runner: claims, leases and the sweep."""
