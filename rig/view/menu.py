"""A stack of pages. Each lists its items afresh for every frame, so none holds stale state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rig.base.shell import with_own_command
from rig.view.canvas import AMBER, GREY, RED, SHADE, SHEET, WHITE, Canvas
from rig.view.window import Events

LEFT, WIDTH, ROW = 44.0, 450.0, 38.0
ASIDE = LEFT + WIDTH + 70  # where a page's picture may begin
_VALUE_WIDTH = 215.0
KEY_COMMANDS = {"up": "up", "down": "down", "left": "left", "right": "right", "escape": "back"}
KEY_COMMANDS |= dict.fromkeys(("return", "keypad enter", "space"), "choose")
_WHILE_EDITING = {"up": "left", "down": "right"}
_TESTING_HELP = (
    "Arrows or the mouse; or paddles to move, and the throttle to edit a value with them."
)
_HELP = (
    "Arrows, Enter and Esc; the mouse; or paddles to move, "
    "steering to change, throttle to choose and brake to go back."
)


class Item(NamedTuple):
    label: str
    choose: Callable[[], object] | None = None
    value: str = ""
    adjust: Callable[[int], object] | None = None  # given −1 or 1
    hint: str = ""
    share: float = 0.0  # of a slider
    slide: Callable[[float], object] | None = None


@dataclass
class Page:
    title: str
    items: Callable[[], Sequence[Item]]
    note: str = ""
    aside: Callable[[Canvas], object] | None = None
    back: Callable[[], object] | None = None  # in place of closing the page
    typed: Callable[[Events], object] | None = None  # such a page ignores the wheel
    tests_controls: bool = False  # so the steering and the brake must not work the page
    selected: int = 0
    editing: bool = False  # on such a page, the paddles then change the selected value


class Menus:
    def __init__(self) -> None:
        self._pages: list[Page] = []
        self._top, self._first, self._shown = 0.0, 0, 0

    @property
    def page(self) -> Page | None:
        return self._pages[-1] if self._pages else None

    def open(self, page: Page) -> None:
        self._pages.append(page)

    def back(self) -> None:
        del self._pages[-1:]

    def close(self) -> None:
        self._pages.clear()

    def handle(self, events: Events, buttons: list[str], axes: list[str], canvas: Canvas) -> None:
        """Works the page by the keys, the mouse and the wheel's `buttons` and `axes`."""
        assert self.page
        from_wheel = buttons + axes
        if self.page.tests_controls:
            from_wheel = self._while_testing(self.page, buttons, axes)
        if self.page.typed:
            self.page.typed(events)
            from_wheel = []
        held = [key for key in events.repeats if key in ("up", "down", "left", "right")]
        commands = [KEY_COMMANDS[key] for key in events.keys + held if key in KEY_COMMANDS]
        commands += from_wheel
        commands += ["up" if events.scrolled > 0 else "down"] * abs(events.scrolled)
        if events.pointer:
            commands += self._point(*canvas.from_pixels(events.pointer), events)
        for command in commands:
            if self.page:
                self._obey(self.page, command)

    def draw(self, canvas: Canvas) -> None:
        if not (page := self.page):
            return
        if page.aside:
            canvas.box(ASIDE - 26, 0, canvas.width - ASIDE + 26, canvas.height, SHADE)
            page.aside(canvas)
        canvas.box(0, 0, ASIDE - 26, canvas.height, SHEET)
        canvas.text(LEFT, 30, page.title.upper(), 44, heavy=True)
        canvas.box(LEFT, 82, 64, 4, RED)
        note = with_own_command(page.note)
        canvas.text(LEFT, 98, note, 20, AMBER, wrap=WIDTH)
        self._top = 108 + (canvas.measure(note, 20, wrap=WIDTH)[1] if note else 0)
        items = page.items()
        page.selected = min(page.selected, max(len(items) - 1, 0))
        self._shown = max(min(int((canvas.height - 110 - self._top) / ROW), len(items)), 0)
        self._first = min(max(self._first, page.selected + 1 - self._shown), page.selected)
        self._first = min(self._first, len(items) - self._shown)
        for row, item in enumerate(items[self._first : self._first + self._shown]):
            _draw_item(canvas, item, self._top + ROW * row, self._first + row == page.selected)
        if self._shown < len(items):
            each = ROW * self._shown / len(items)
            canvas.box(
                LEFT + WIDTH + 20, self._top + each * self._first, 4, each * self._shown, GREY
            )
        hint = with_own_command(items[page.selected].hint) if items else ""
        usual = "" if page.typed else _TESTING_HELP if page.tests_controls else _HELP
        footer = "Paddles change it, and the throttle ends." if page.editing else hint or usual
        ink = WHITE if hint or page.editing else GREY
        canvas.text(LEFT, canvas.height - 92, footer, 18, ink, wrap=WIDTH)

    def _while_testing(self, page: Page, buttons: list[str], axes: list[str]) -> list[str]:
        """Returns the wheel's commands on a page where the wheel is being tried out.

        A value changes only once it has been chosen. On the first row, the throttle too is only
        being tried.
        """
        commands, items = [], page.items()
        item = items[min(page.selected, len(items) - 1)]
        throttle_chooses = "choose" in axes and page.selected > 0
        for command in [*buttons, "choose"] if throttle_chooses else buttons:
            if command == "choose" and item.adjust:
                page.editing = not page.editing
            else:
                commands.append(_WHILE_EDITING.get(command, command) if page.editing else command)
        return commands

    def _point(self, x: float, y: float, events: Events) -> list[str]:
        assert self.page
        row = int((y - self._top) // ROW)
        if not (0 <= row < self._shown and x < ASIDE - 26):
            return []
        self.page.editing &= self.page.selected == self._first + row
        self.page.selected = self._first + row
        items = self.page.items()[self.page.selected :]
        along = (x - (LEFT + WIDTH - _VALUE_WIDTH)) / _VALUE_WIDTH
        if items and items[0].slide:
            if (events.clicked or events.dragged) and along > -0.1:
                items[0].slide(min(max(along, 0.0), 1.0))
            return []
        if not events.clicked:
            return []
        on_left_arrow = abs(along) < 0.12 and items and items[0].adjust
        return ["left" if on_left_arrow else "choose"]

    def _obey(self, page: Page, command: str) -> None:
        if command == "back":
            (page.back or self.back)()
        elif items := page.items():
            item = items[min(page.selected, len(items) - 1)]
            if command in ("up", "down"):
                page.editing = False
                page.selected = (page.selected + (1 if command == "down" else -1)) % len(items)
            elif command == "choose" and item.choose:
                item.choose()
            elif item.adjust:
                item.adjust(-1 if command == "left" else 1)


def _draw_item(canvas: Canvas, item: Item, y: float, selected: bool) -> None:
    right = LEFT + WIDTH
    if selected:
        canvas.box(LEFT - 12, y, WIDTH + 24, ROW - 3, RED, 5)
    canvas.text(LEFT, y + 5, item.label, 24)
    size = 22 * min(1, (_VALUE_WIDTH - 36) / max(canvas.measure(item.value, 22)[0], 1))
    middle = right - _VALUE_WIDTH / 2
    ink = WHITE if selected else GREY
    canvas.text(middle, y + 17 - size / 2, item.value, size, ink, 0.5)
    if item.slide:
        canvas.bar(right - _VALUE_WIDTH, y + 29, _VALUE_WIDTH, 3, item.share, WHITE)
        canvas.dot(right - _VALUE_WIDTH * (1 - min(max(item.share, 0), 1)), y + 30.5, 5, WHITE)
    elif selected and item.adjust:
        for tip, way in ((right - _VALUE_WIDTH, 1), (right, -1)):
            canvas.line([(tip + 7 * way, y + 10), (tip, y + 17), (tip + 7 * way, y + 24)], WHITE)
