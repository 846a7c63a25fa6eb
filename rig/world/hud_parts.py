"""The parts of the HUD, which both the settings and a study's protocol switch."""

from rig.base.documents import Section


class HudSettings(Section):
    speed_and_gear: bool = True
    shift_lights: bool = True
    pedals: bool = True
    lap_times: bool = True
    delta: bool = True
    sectors: bool = True
    map: bool = True
    position: bool = True
    grip: bool = True
    force: bool = True
    timing_overlay: bool = False
