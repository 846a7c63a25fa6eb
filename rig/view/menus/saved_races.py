"""The unfinished races that can be resumed."""

from datetime import datetime

from rig.runs.listing import RunSummary, unfinished_races
from rig.view.context import Context
from rig.view.menu import Item, Page

_MOST_RACES = 100


def saved_races_item(app: Context) -> list[Item]:
    """Returns the row that opens the page; none if no other race is unfinished."""
    resumed = app.session.resumed
    present = str(resumed.folder if resumed else app.session.folders.current)
    races = [race for race in unfinished_races() if race.run != present][: -_MOST_RACES - 1 : -1]

    def item(race: RunSummary) -> Item:
        when = f"{datetime.fromisoformat(race.started):%d %b %H:%M}"
        hint = f"{race.car}, on lap {race.laps + 1}. It carries on just where it stopped."
        return Item(race.track[:20], lambda: app.resume_race(race.run), when, hint=hint)

    def open_page() -> None:
        items = [*map(item, races), Item("Back", app.menus.back)]
        app.menus.open(Page("Saved races", lambda: items))

    hint = "Carry on with a race that you left."
    return [Item("Saved races", open_page, str(len(races)), hint=hint)] if races else []
