"""The tables of channels in the manual. `./run python -m tests.manual` writes them afresh."""

import re
from collections import defaultdict

from rig.world.channels import Row, meanings, unit_of
from tests.support import ROOT

CHANNELS = ROOT / "docs" / "channels.md"
SUBJECTS = {  # how the names of each one's channels begin
    "Time": "time_s tick clock_s late_us stalled resumed state_hash",
    "Controls": "steer_rad throttle brake$ clutch$ handbrake paddle gear_lever reverse starter"
    " reset drs_button brake_bias traction_control brake_front brake_rear motor_",
    "Position and motion": "x_m y_m yaw_ v[xy]_ a[xyz]_ distance_m left_m height_m pitch_ roll_"
    " body_roll climb_ compression_ tipping jumps",
    "Engine, gearbox and aids": "gear$ engine_ shifting grinding cranking clutch_ energy_j fuel_kg"
    " abs_active power_held_back stability_active drs$",
    "Steering, wheels and brakes": "road_wheel aligning_ force_nm wheel_speed_ brake_temp_",
    "Tyres": "slip_ combined_slip load_ f[xy]_ tyre_ flat_spot_",
    "Road and air": "surface_ rain wetness wind_ slipstream dirty_air",
    "Laps and races": "lap last_lap sector_ position behind_s penalty_s jumped_start excursions"
    " flag vsc cones_hit fallen_cone",
    "Pit stops": "in_pit_lane pit_",
    "Crashes": "impact scrape_ broken damage_",
    "The car ahead": "lead_speed gap_m headway_s time_to_collision",
    "Studies": "event step sound stimulus response grip_loss rival_order lead_order autopilot"
    " cruise_",
    "Sound and headset": "audio_ head_",
}
_HEAD = "| Channel | Unit | Meaning |\n| --- | --- | --- |\n"


def subject_of(name):
    subjects = [
        subject
        for subject, starts in SUBJECTS.items()
        if any(re.match(start, name) for start in starts.split())
    ]
    assert len(subjects) == 1, f"give {name} one subject in tests/manual.py"
    return subjects[0]


def tables():
    """Channels that differ only in their wheel or axle share a row."""
    rows = defaultdict(list)
    for name, words in meanings(Row).items():
        kind = re.sub("_(left|right)", "_side", re.sub("_(front|rear)", "_axle", name))
        shared = re.sub(r"\b(front|rear) (left |right )?", "", words, flags=re.IGNORECASE)
        rows[subject_of(name), kind, shared[0].upper() + shared[1:]].append(name)
    lines = {subject: f"## {subject}\n\n{_HEAD}" for subject in SUBJECTS}
    for (subject, _, shared), names in rows.items():
        words = shared if len(names) > 1 else meanings(Row)[names[0]]
        lines[subject] += f"| `{'`, `'.join(names)}` | {unit_of(names[0])} | {words} |\n"
    return "\n".join(lines.values())


def with_todays_channels(text):
    return text[: text.index("## ")] + tables()


if __name__ == "__main__":
    CHANNELS.write_text(with_todays_channels(CHANNELS.read_text("utf-8")), "utf-8")
