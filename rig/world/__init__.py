"""Cars on a track: the tick, lap timing, the speed profile and the autopilot."""
