"""Finds the figures of a car from measured logs."""
