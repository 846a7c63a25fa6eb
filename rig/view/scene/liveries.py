"""Each car's paint and trim. No two share a paint, and red is the driver's alone."""

_WHITE, _BLACK, _YELLOW = (0.93, 0.93, 0.9), (0.09, 0.09, 0.1), (0.98, 0.8, 0.1)
_NAVY, _ORANGE, _SKY = (0.05, 0.1, 0.38), (0.98, 0.42, 0.05), (0.55, 0.78, 0.98)

LIVERIES = (
    ((0.86, 0.07, 0.06), _WHITE),
    ((0.08, 0.3, 0.85), _WHITE),
    ((0.98, 0.75, 0.05), _BLACK),
    ((0.05, 0.55, 0.3), _WHITE),
    ((0.62, 0.65, 0.7), _BLACK),
    (_ORANGE, _BLACK),
    ((0.1, 0.7, 0.85), _WHITE),
    ((0.5, 0.2, 0.75), _YELLOW),
    ((0.95, 0.4, 0.65), _WHITE),
    ((0.14, 0.15, 0.18), _YELLOW),
    (_WHITE, _NAVY),
    (_NAVY, _ORANGE),
    ((0.6, 0.88, 0.1), _BLACK),
    ((0.02, 0.27, 0.16), _YELLOW),
    (_SKY, _ORANGE),
    ((0.42, 0.24, 0.12), _WHITE),
    ((0.02, 0.42, 0.48), _ORANGE),
    ((0.78, 0.05, 0.55), _BLACK),
    ((0.8, 0.68, 0.42), _NAVY),
    ((0.55, 0.95, 0.75), _NAVY),
)

# Where the trim goes: a stripe along each side of the centre line, and all that is below a sweep.
# Each is the stripe's middle and half-width in metres, and the sweep's height and slope in waists.
DESIGNS = (
    (0.0, 0.035, 0.42, -0.3),
    (0.085, 0.04, 0.3, 0.0),
    (0.0, 0.0, 0.35, -1.3),
    (0.0, 0.09, 0.3, 0.45),
    (0.0, 0.0, 0.25, 1.5),
    (0.06, 0.018, 0.62, -0.25),
    (0.0, 0.0, 0.95, 0.25),
)
