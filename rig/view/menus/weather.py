"""The rows that choose the weather."""

from collections.abc import Iterator

from rig.view.context import Context
from rig.view.menu import Item
from rig.view.menu_items import Editor
from rig.world.showers import CHANGEABLE

_SKIES = {  # the rain and the showers of each
    "dry": (0.0, ""),
    "drizzle": (0.25, ""),
    "rain": (0.55, ""),
    "heavy rain": (0.9, ""),
    CHANGEABLE: (0.0, CHANGEABLE),
}
_WINDS = {0: "still", 5: "a breeze", 10: "strong", 16: "a near gale"}
_POINTS = "north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"


def weather_items(app: Context, edit: Editor) -> Iterator[Item]:
    driving, names = app.settings.driving, list(_SKIES)
    now = next((name for name in names if _SKIES[name] == (driving.rain, driving.shower)), None)

    def adjust(way: int) -> None:
        rain, shower = _SKIES[names[(names.index(now) + way) % len(names) if now else 0]]
        app.change("driving.rain", rain)
        app.change("driving.shower", shower)

    hint = "Changeable weather has a shower, at another time in each run."
    yield Item("Weather", None, now or "as in settings.toml", adjust, hint)
    yield edit.choice("Wind", "driving.wind_mps", _WINDS, "It changes drag and downforce.")
    if driving.wind_mps:
        points = {45 * number: name for number, name in enumerate(_POINTS)}
        yield edit.choice("From the", "driving.wind_from_deg", points, "North is up on the map.")
