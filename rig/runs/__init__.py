"""Recordings: writing, reading and exporting them."""
