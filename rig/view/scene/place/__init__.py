"""All that a circuit shows but cars never meet, and the looks of what they do."""
