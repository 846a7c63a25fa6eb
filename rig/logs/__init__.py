"""Measured logs, from any logger, in our channels and units."""
