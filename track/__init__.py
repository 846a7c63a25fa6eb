"""The circuit: its file, geometry, surfaces, racing line and scenery."""
