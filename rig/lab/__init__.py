"""Bodies in free flight, where exact answers exist. Nothing in the driving rig depends on this."""
