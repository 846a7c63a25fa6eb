"""Every shader's program, in each of its variants, and its source."""

from pathlib import Path
from typing import Literal

# The name of a file in `shaders`, and then what is defined for it
Variant = tuple[str, ...]
Stage = Literal["VERTEX", "FRAGMENT"]

_SHADERS = Path(__file__).with_name("shaders")
_OF_BOTH: dict[str, Variant] = {
    "ground": ("ground",),
    "wet_ground": ("ground", "WET"),
    "cut_out": ("ground", "CUT_OUT"),
    "guide": ("ground", "EXACT"),
    "car": ("car",),
    "sky": ("sky",),
    "sprite": ("sprite",),
    "smoke": ("sprite", "IN_AIR"),
    "spray": ("spray",),
    "drops": ("drops",),
}
_ONLY_LOW: dict[str, Variant] = {"plain_car": ("car", "PLAIN")}
_ONLY_FINE: dict[str, Variant] = {
    "surroundings": ("sky", "REFLECTED"),
    "nearby": ("nearby",),
    "develop": ("develop",),
}
_CASTING: dict[str, Variant] = {
    "ground_depth": ("ground", "DEPTH_ONLY"),
    "cut_out_depth": ("ground", "DEPTH_ONLY", "CUT_OUT"),
    "car_depth": ("car", "DEPTH_ONLY"),
}


def programs_for(fine: bool) -> dict[str, Variant]:
    if not fine:
        return _OF_BOTH | _ONLY_LOW
    return {name: (*one, "FINE") for name, one in (_OF_BOTH | _ONLY_FINE).items()} | _CASTING


def source(variant: Variant, stage: Stage) -> str:
    """Returns one stage of a shader, whose file holds both. Only holes need pixels to cast."""
    name, *defined = variant
    head = "#version 330 core\n" + "".join(f"#define {word}\n" for word in (stage, *defined))
    if stage == "FRAGMENT" and "DEPTH_ONLY" in defined and "CUT_OUT" not in defined:
        return head + "void main() {}\n"
    parts = "frame", "light", name
    return head + "".join((_SHADERS / f"{part}.glsl").read_text("utf-8") for part in parts)
