"""What the synthesisers are told, once a block."""

METAL, CONCRETE, WOOD, CAR, CONE = range(1, 6)


class HeardAxle:
    combined_slip: float  # 1 at the limit of grip
    slip_ratio: float
    loose: bool  # the surface is one on which tyres do not squeal
    ridges: float  # how loud each of the surface's own sounds is
    swish: float
    stones: float
    paving_left: int  # its place in `audio.rolling.PAVINGS`
    paving_right: int
    wetness: float


class HeardCar:
    x_m: float
    y_m: float
    east_mps: float
    north_mps: float
    rpm: float
    throttle: float
    gear: int
    shifting: bool
    held_back: bool
    blipping: bool  # an aid opens the throttle
    stalled: bool
    cranking: bool
    grinding: bool
    handbrake: float
    front: HeardAxle
    rear: HeardAxle
    impacts: int
    impact_mps: float
    impact_material: int
    impact_bearing_rad: float
    scrape_mps: float
    cones_hit: int
    # Of the first car alone
    rain: float
    spray: float  # that the cars ahead throw at it, from 0 to 1
    wind_east_mps: float
    wind_north_mps: float


class Listener:
    x_m: float
    y_m: float
    yaw_rad: float
    aboard: bool  # in the first car; otherwise standing still
    cars: int
    audible: bool
    passing_left: float  # how much scenery is close by, from 0 to about 1
    passing_right: float
    overhead: float  # 1 under a bridge
