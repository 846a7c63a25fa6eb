"""The rig in real time: its processes, their clock and what they share."""
