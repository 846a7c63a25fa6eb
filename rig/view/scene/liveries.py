"""Each car's paint and trim."""

_WHITE, _BLACK, _YELLOW = (0.93, 0.93, 0.9), (0.09, 0.09, 0.1), (0.98, 0.8, 0.1)
_PAINTS = (
    (0.86, 0.07, 0.06), (0.08, 0.3, 0.85), (0.98, 0.75, 0.05), (0.05, 0.55, 0.3), (0.72, 0.75, 0.8),
    (0.98, 0.42, 0.05), (0.1, 0.7, 0.85), (0.5, 0.2, 0.75), (0.95, 0.4, 0.65), (0.14, 0.15, 0.18),
)  # fmt: skip
_TRIMS = (_WHITE, _WHITE, _BLACK, _WHITE, _BLACK, _BLACK, _WHITE, _YELLOW, _WHITE, _YELLOW)

# The second ten swap their trim between light and dark.
LIVERIES = (
    *zip(_PAINTS, _TRIMS),
    *((paint, _WHITE if trim == _BLACK else _BLACK) for paint, trim in zip(_PAINTS, _TRIMS)),
)
LIVERIES = (*LIVERIES[:10], (_WHITE, _PAINTS[1]), *LIVERIES[11:])  # red is the driver's alone
