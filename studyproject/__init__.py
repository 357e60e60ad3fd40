"""The SeekLab site: settings, addresses and the commands that run it."""
