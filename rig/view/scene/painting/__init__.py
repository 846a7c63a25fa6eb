"""The pictures on fixed things, each painted by formula. Row 0 is the bottom of a face."""
