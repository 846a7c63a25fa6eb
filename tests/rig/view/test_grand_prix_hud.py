"""What the HUD, the results and the menu say of a Grand Prix."""

from types import SimpleNamespace

import numpy as np
import pytest
from slimgui import imgui

from rig.base.dotted import with_value
from rig.runs.bests import BestLap, best_path, write_best
from rig.runs.playhead import Playhead
from rig.settings import DrivingSettings, Settings, load_settings, save_settings
from rig.view.canvas import Canvas
from rig.view.frame_state import frame_between
from rig.view.hud import Hud
from rig.view.lap_board import TRACE_EVERY_TICKS, LapBoard
from rig.view.menu import Menus
from rig.view.menu_items import Editor
from rig.view.menus import results
from rig.view.menus.race_rows import tyre_items
from rig.view.menus.scenarios import scenario_from
from tests.rig.simulation.driving import held, record, scenario


class Reader(Canvas):
    """A canvas that keeps its words."""

    def text(self, x, y, words, *arguments, **options):
        self.words.append(words)
        super().text(x, y, words, *arguments, **options)

    def read(self, draw):
        self.words = []
        self.begin((1280, 720))
        draw(self)
        imgui.end_frame()
        return "|".join(self.words)


def frame_at(run, tick, **changes):
    pair, field = Playhead(run).at(tick / 1000)
    for name, value in changes.items():
        pair[name] = value
    return frame_between(pair, 0.0, field)


def hud_of(plan, run):
    canvas, board = Reader(), LapBoard(plan)
    board.add(run.outline(TRACE_EVERY_TICKS))
    hud = Hud(canvas, plan, board)

    def words(tick, **changes):
        frame = frame_at(run, tick, **changes)
        return canvas.read(lambda _: hud.draw(frame, Settings(), True))

    return words, board.outlook


def test_nothing_is_shown_that_is_not_in_play():
    plan = scenario("oval", autopilot=True)
    words = hud_of(plan, record(plan, held(2)))[0](1500)
    assert "km/h" in words
    assert not [word for word in ("FUEL", "%", "PIT", "RAIN", "SAFETY") if word in words]


def test_the_hud_follows_a_stop_and_the_results_tell_of_it(monkeypatch):
    rules = {"mode": "race", "grand_prix": True, "wear": 20.0, "opponents": 1, "grid": 1}
    plan = scenario("oval", autopilot=True, laps=5, plan="SOFT:3,HARD:2", **rules)
    run = record(plan, held(200))
    (words, outlook), first = hud_of(plan, run), lambda is_so: int(np.argmax(is_so))
    box_m, lap = run.channel("pit_box_m"), run.channel("lap")

    row = run.rows(tick := first(lap == 2) + 5000, tick + 1)[0]
    assert f"FUEL|{row.fuel_kg:.1f} kg|+" in words(tick)
    assert f"|{1 - row.tyre_wear_rear_right:.0%}|" in words(tick)
    assert "|PIT|lap 3" in words(tick)
    assert "|TYRES|hard|FUEL|none" in words(tick)
    opens, closes = outlook.pit_window(row)
    assert 2 <= opens <= 3 <= closes <= 4
    second, third = (run.rows(at := first(lap == number), at + 1)[0] for number in (2, 3))
    laps = third.fuel_kg / (second.fuel_kg - third.fuel_kg)
    assert outlook.fuel_laps(third) == pytest.approx(laps, rel=0.1)
    assert outlook.spare_laps(third) == pytest.approx(outlook.fuel_laps(third) - 3, abs=0.01)

    is_near = (run.channel("pit_called") > 0) & (run.channel("pit_entry_m") < 200)
    assert "PIT ENTRY IN 200 m" in words(first(is_near))
    assert "km/h|Your box: 30 m" in words(first((box_m > 0) & (box_m < 30)))
    assert "WAIT  1.5" in words(first(run.channel("pit_service_s") > 0) + 1000)
    assert "NO PASSING|−0.4|slow down" in words(tick, vsc=1, vsc_delta_s=-0.4)
    assert "SAFETY CAR: TIME PENALTY" in words(tick, penalty_s=5)
    assert "SPEEDING: TIME PENALTY" in words(tick, penalty_s=10, in_pit_lane=1)
    assert "BRAKE FOR" in words(tick, pit_called=1, pit_entry_m=50)
    assert "RAIN" in words(tick, rain=0.3)
    assert "REPAIR" in words(tick, damage_front_wing=0.6)

    monkeypatch.setattr(results, "present_run", lambda _: run)
    monkeypatch.setattr(results, "coaching_item", lambda _: [])
    session, frame = SimpleNamespace(scenario=plan), frame_at(run, len(run) - 2)
    page = results.results_page(
        SimpleNamespace(session=session, frame=frame, restart=0, menus=Menus())
    )
    canvas = Reader()
    for view, shown in (
        ("standings", "winner"),
        ("stints", "soft 3|hard 2"),
        ("lap chart", "  You"),
    ):
        assert page.items()[1].value == view
        assert shown in canvas.read(page.aside)
        page.items()[1].adjust(1)


def test_the_menu_remembers_scaled_wear_and_the_starting_tyres():
    save_settings(Settings(driving=DrivingSettings(track="oval", mode="race", race_laps=20)))
    editor = Editor(
        load_settings(), lambda *change: save_settings(with_value(load_settings(), *change))
    )
    for item in tyre_items(editor, scenario_from(load_settings().driving)):
        item.adjust(1)
    race = scenario_from(load_settings().driving)
    assert race.wear * race.laps * race.circuit.length_m == pytest.approx(305e3, rel=0.1)
    assert (race.tyres, race.world().cars[0].condition.compound) == ("soft", 1)
    practice = scenario_from(with_value(load_settings().driving, "mode", "practice"))
    assert (practice.wear, practice.tyres) == (0, None)


def test_a_races_difficulty_is_suggested_by_a_dry_lap_without_wear():
    driving = DrivingSettings(track="oval", mode="race", opponents=1, rain=0.5, tyres="hard")
    alone = scenario_from(DrivingSettings(track="oval", mode="time-trial"))
    time_s = alone.field.good_lap_s / 0.91
    best = BestLap(track="", car="", time_s=time_s, sectors_s=(1, 1, 1), trace=((0,) * 6,))
    write_best(best_path(alone), best)
    assert scenario_from(driving).difficulty == 91
