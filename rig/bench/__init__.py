"""The headless test bench: manoeuvres, validation and sweeps."""
