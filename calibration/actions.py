"""Everything that a key or a wheel's button can ask for. To add one, declare it here."""

from typing import Literal, NamedTuple


class Action(NamedTuple):
    name: str
    keys: tuple[str, ...]  # SDL's names for them, in lower case
    handled_by: Literal["physics", "window"]
    purpose: str = ""  # in the wizard's words; without one, it cannot be put on a button
    in_menus: str = ""  # what its button does there
    is_extra: bool = False  # the wizard asks for it only when told to


ACTIONS = {
    action.name: action
    for action in (
        Action("shift_up", ("e",), "physics", "shifting up", "down"),
        Action("shift_down", ("q",), "physics", "shifting down", "up"),
        Action("pause", ("escape", "p"), "physics", "pause and the menu", "back"),
        Action("reset", ("r",), "physics", "putting the car back on the track"),
        Action("reverse", ("b",), "physics", "reverse"),
        Action("camera", ("c",), "window", "changing the camera, and choosing in menus", "choose"),
        Action("audio", ("m",), "window", "switching the sound"),
        Action("starter", ("i",), "physics", "starting a stalled engine", is_extra=True),
        Action("lever_up", (), "physics", "shifting up, on a sequential lever", is_extra=True),
        Action("lever_down", (), "physics", "shifting down, on a sequential lever", is_extra=True),
        Action("drs", ("space",), "physics", "opening the rear wing", is_extra=True),
        Action("bias_forwards", ("2",), "physics", "more braking at the front", is_extra=True),
        Action("bias_backwards", ("1",), "physics", "more braking at the rear", is_extra=True),
        Action("traction_more", ("4",), "physics", "more traction control", is_extra=True),
        Action("traction_less", ("3",), "physics", "less traction control", is_extra=True),
        Action("look_left", ("z",), "window", "looking left", is_extra=True),
        Action("look_right", ("x",), "window", "looking right", is_extra=True),
        Action("respond", ("f",), "physics", "answering a study's signals", is_extra=True),
        Action("centre", ("f2",), "window", "centring a headset's view", is_extra=True),
        Action("pit_box", ("tab",), "physics", "calling a pit stop, or not", is_extra=True),
        Action("pit_tyres", ("t",), "physics", "choosing the next tyres", is_extra=True),
        Action("pit_fuel", ("u",), "physics", "choosing the fuel for a stop", is_extra=True),
        Action("pit_repair", ("y",), "physics", "choosing whether to repair", is_extra=True),
        Action("restart", ("backspace",), "window"),
        Action("hud", ("h",), "window"),
        Action("timing", ("f3",), "window"),
        Action("full_screen", ("f11",), "window"),
    )
}
BUTTON_ACTIONS = tuple(name for name, action in ACTIONS.items() if action.purpose)
MENU_ACTIONS = ("centre", *(name for name, action in ACTIONS.items() if action.in_menus))
KEY_ACTIONS = {key: action for action in ACTIONS.values() for key in action.keys}
