"""Plans for a race: lap times from a car or from real timing, and the stops that suit them."""
