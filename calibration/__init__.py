"""Wheels, pedals and gamepads: reading them, their profiles, the wizard and force feedback."""
