// Cars, and the things that are built like them. These are `Role`, `Pattern` and `Shown` of car_parts.py.
const int BODY = 0, FRONT_WHEEL = 1, REAR_WHEEL = 2, LINK = 3, HEAD = 4, FRONT_PART = 5, REAR_PART = 6;
const int FLAP = 7, STEERING_WHEEL = 8, HAND = 9, ARM = 10;
const int NONE = 0, WORD = 1, NUMBER = 2, RIM = 3, TYRE_WALL = 4, TREAD = 5, GRILLE = 6, LENS = 7;
const int TEXTURE = 8, WINDOW = 9, MIRROR = 10, DISPLAY = 11, DIAL = 12;
const int ABOARD = 1, NO_STEERING_WHEEL = 2, LIVE = 4, LOST_FRONT = 8, LOST_REAR = 16, LOST_WHEELS = 32;
const int BRAKING = 64, REVERSING = 128, HEAD_LAMPS = 256, RAIN_LAMP = 512, NO_HANDS = 1024, NO_DIALS = 2048;

#ifdef VERTEX
#define PASSED out
#else
#define PASSED in
#endif
flat PASSED int pattern;
flat PASSED vec4 first;   // its colour and its gloss
flat PASSED vec4 second;  // the colour of a livery or of a tyre's band; and the opacity
flat PASSED vec2 given;   // the pattern's amount, and the angle over which a wheel is blurred
PASSED vec4 marks;        // u and v; and how far outside the stripe's middle, and under the sweep
flat PASSED float stripe_m;
#ifdef FINE
PASSED vec3 facing, from_eye;
PASSED vec4 glow;         // and the share of the sky that it sees
#else
// It is lit at its vertices, which is far cheaper than at each pixel: as if it were black and as if
// it were white, or with PLAIN in its first and second colours.
PASSED vec3 lit_low, lit_high;
#endif

Material finished(vec3 colour, float gloss, vec3 normal, vec4 light) {
    Material made = material(colour, normal);
    bool is_metal = gloss > 1.0;
    made.metal = float(is_metal);
    made.roughness = is_metal ? 0.65 - 0.55 * (gloss - 1.0) : 0.9 - 0.5 * gloss;
    made.coat = is_metal ? 0.0 : smoothstep(0.4, 1.0, gloss);
    made.emission = light.rgb;
    made.occlusion = light.a;
    return made;
}

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 finish;
layout(location = 3) in vec4 joint;    // and the role
layout(location = 4) in vec4 drawing;  // u, v, the pattern and its amount
layout(location = 5) in float shaded;
layout(location = 6) in vec4 place;    // for each car: x, y, z and yaw
layout(location = 7) in vec4 angles;   // roll, steering, the front wheels' turn, and the rim's
layout(location = 8) in vec4 paint;    // and opacity
layout(location = 9) in vec4 trim;     // and how it is shown
layout(location = 10) in vec4 tilt;    // pitch, roll, its number and its tyres' compound
// A thing with no number, such as a cone, has none of these.
layout(location = 11) in vec4 travel;  // of each wheel
layout(location = 12) in vec4 motion;  // the rear wheels' turn, each axle's blur, and the flap's angle
layout(location = 13) in vec4 column;  // the steering wheel's hub, and its lean
layout(location = 14) in vec4 livery;  // as in liveries.py, but all in metres

const vec3 COMPOUNDS[6] = vec3[](  // unnamed, soft, medium, hard, intermediate and wet
    vec3(0.8), vec3(0.9, 0.1, 0.1), vec3(0.95, 0.8, 0.1), vec3(0.9), vec3(0.15, 0.7, 0.25), vec3(0.1, 0.4, 0.95));
const float MOST_HANDS_RAD = 1.9;  // past which the rim slides through them
#ifdef FINE
const float BRAKE_LIGHT = 2.6;  // well over red paint in the sun
#else
const float BRAKE_LIGHT = 1.0;
#endif

vec3 p, n;

mat2 turn(float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

void roll(float angle) {
    p.yz = turn(angle) * p.yz;
    n.yz = turn(angle) * n.yz;
}

void pitch(float angle) {
    p.zx = turn(angle) * p.zx;
    n.zx = turn(angle) * n.zx;
}

void yaw(float angle) {
    p.xy = turn(angle) * p.xy;
    n.xy = turn(angle) * n.xy;
}

bool has(int bits) {
    return (int(trim.w) & bits) != 0;
}

bool is_hidden(int role) {
    return role == HEAD && has(ABOARD)
        || role >= STEERING_WHEEL && has(NO_STEERING_WHEEL) || role >= HAND && has(NO_HANDS)
        || role == FRONT_PART && has(LOST_FRONT) || (role == REAR_PART || role == FLAP) && has(LOST_REAR)
        || role == (joint.y > 0.0 ? FRONT_WHEEL : REAR_WHEEL) && has(LOST_WHEELS);
}

// Moves a vertex within its car. All that moves turns about a pivot, by the same three steps.
void articulate(int role) {
    bool is_wheel = role == FRONT_WHEEL || role == REAR_WHEEL, steers = role >= STEERING_WHEEL;
    float hands = clamp(angles.w, -MOST_HANDS_RAD, MOST_HANDS_RAD);
    if (role == BODY && has(joint.x < 0.0 ? LOST_FRONT : LOST_REAR)) {
        p += joint.xyz;
        n += 9.0 * vec3(0.0, joint.yz);
    }
    if (role == ARM) p.yz += joint.x * (turn(-hands) * joint.yz - joint.yz);
    vec3 pivot = is_wheel || role == FLAP ? joint.xyz : vec3(0.0);
    p -= pivot;
    roll(role == STEERING_WHEEL ? -angles.w : role == HAND ? -hands : 0.0);
    pitch(steers ? column.w : role == FRONT_WHEEL ? angles.z : role == REAR_WHEEL ? motion.x : role == FLAP ? -motion.w : 0.0);
    yaw(role == FRONT_WHEEL ? angles.y : 0.0);
    p += steers ? column.xyz : pivot;
    vec2 axle = position.x > 0.0 ? travel.xy : travel.zw;
    if (is_wheel || role == LINK) p.z += (is_wheel ? 1.0 : joint.x) * (position.y > 0.0 ? axle.x : axle.y);
}

// The colour of a lamp's lens, and in w how brightly it shines.
vec4 lamp(int kind) {
    float dipped = float(has(HEAD_LAMPS));
    if (kind == 3) return vec4(1.0, 0.12, 0.07, has(BRAKING) ? BRAKE_LIGHT : 0.18 * dipped);
    if (kind == 4) return vec4(1.0, 1.0, 1.0, 3.0 * float(has(REVERSING)));
    if (kind == 5) return vec4(0.95, 0.97, 1.0, 0.25 + 5.0 * dipped);
    return vec4(1.0, 0.1, 0.06, 1.1 * float(has(RAIN_LAMP)));
}

void main() {
    int role = int(joint.w), kind = int(0.5 - finish.r);
    p = position;
    n = normal;
    articulate(role);
    p.yz = turn(angles.x) * (p.yz - vec2(0.0, 0.5)) + vec2(0.0, 0.5 + 0.7 * abs(sin(angles.x)));
    n.yz = turn(angles.x) * n.yz;
    roll(tilt.y);
    pitch(tilt.x);
    yaw(place.w);
    vec3 world = place.xyz + p;
    gl_Position = is_hidden(role) ? vec4(0, 0, 2, 1) : view_projection * vec4(world, 1);

    pattern = int(drawing.z + 0.5);
    first = vec4(kind == 1 ? paint.rgb : kind == 2 ? trim.rgb : finish.rgb, finish.a);
    second = vec4(kind == 1 ? trim.rgb : kind == 2 ? paint.rgb : vec3(0.04), paint.a);
    if (kind == 1 && finish.a < 0.1) first.rgb *= 0.8;  // cloth is duller than paint
    given = vec2(drawing.w, role == FRONT_WHEEL ? motion.y : role == REAR_WHEEL ? motion.z : 0.0);
    bool is_liveried = kind == 1 && finish.a == 1.0 && tilt.z > 0.0;
    float sweep_m = livery.z + livery.w * position.x * (0.5 + 0.25 * abs(position.x)) - position.z;
    marks = vec4(drawing.xy, is_liveried ? vec2(abs(position.y) - livery.x, sweep_m) : vec2(1.0, -1.0));
    stripe_m = is_liveried ? livery.y : 0.0;
    if (pattern == WORD) given.x = drawing.w == 2.0 ? 0.0 : mod(3.0 * drawing.w + tilt.z - 1.0, 8.0);
    if (pattern == NUMBER) given.x = tilt.z - 1.0;
    if (pattern == TYRE_WALL) second.rgb = COMPOUNDS[int(tilt.w)];
    if (pattern == RIM) second.rgb = paint.rgb;
    if (pattern == TREAD && tilt.w > 3.5) given.x = 7.0;
    if (pattern == WINDOW && has(ABOARD)) given.x = 0.0;
    if (pattern >= MIRROR && !has(LIVE) || pattern > MIRROR && has(NO_DIALS)) pattern = NONE;

    // Little of the sky reaches the underside, or the road that would light it.
    vec4 light = vec4(vec3(0.0), (1.0 - shaded) * (role < STEERING_WHEEL ? min(0.6 + position.z, 1.0) : 1.0));
    if (has(ABOARD) && shaded > 0.0) light.a *= 2.2;  // eyes adapt to a cabin
    if (kind == 7) {
        first.rgb = has(ABOARD) ? vec3(0.6) : paint.rgb;
    } else if (kind > 2) {
        vec4 lens = lamp(kind);
        first.rgb = lens.rgb * (lens.g > 0.5 ? 0.7 : 0.42);
        light.rgb = linear(lens.rgb) * lens.a;
    }
#ifdef FINE
    facing = n;
    from_eye = world - eye;
    glow = light;
#elif !defined(DEPTH_ONLY)
    n = faceforward(normalize(n), world - eye, n);
    light = vec4(1.5 * light.rgb, sqrt(light.a));
#ifdef PLAIN
    lit_low = shade(finished(first.rgb, finish.a, n, light), world);
    lit_high = shade(finished(second.rgb, finish.a, n, light), world);
    marks.xy = vec2(pattern == TREAD && given.x > 0.0 ? 0.5 * (marks.x + 1.0) * given.x + 0.61 : 0.5, stripe_m);
#else
    lit_low = shade(finished(vec3(0.0), finish.a, n, light), world);
    lit_high = 2.0 * shade(finished(vec3(0.5), finish.a, n, light), world) - lit_low;
#endif
#endif
}
#else
uniform sampler2D rear_view;
uniform sampler2DArray skins;  // as signs.py lays it out, or else a model's textures
layout(location = 0) out vec4 pixel;

vec2 across, up;  // how u and v change from pixel to pixel

// How much of a pixel is inside an edge, given how far inside it is.
float inside(float depth, float blur) {
    return clamp(depth / blur + 0.5, 0.0, 1.0);
}

// How much of a window `blur` wide is covered by bars, which take that share of each unit.
float bars(float at, float share, float blur) {
    vec2 ends = at + 0.5 * share + vec2(-0.5, 0.5) * max(blur, 1e-3);
    vec2 sums = floor(ends) * share + min(fract(ends), share);
    return (sums.y - sums.x) / max(blur, 1e-3);
}

// The ink at a place within a cell of `skins`, which is given by its corner and its size.
float ink(vec2 uv, vec2 corner, vec2 size, float blur) {
    vec2 at = corner + size * clamp(vec2(uv.x, 1.0 - uv.y), 0.0, 1.0);
    float texels = blur * size.y * 512.0;
    float cover = textureLod(skins, vec3(at, 0.0), min(log2(texels), 3.5)).r;
    return inside(cover - 0.5, clamp(texels, 0.3, 1.0));
}

float word(vec2 uv, float which, float blur) {
    return ink(uv, vec2(mod(which, 4.0) / 4.0, floor(which / 4.0) / 8.0), vec2(0.25, 0.125), blur);
}

// Lettering reads forwards from either side of a sheet.
float lettering() {
    vec2 uv = vec2(across.x * up.y > across.y * up.x ? marks.x : 1.0 - marks.x, marks.y);
    float blur = length(vec2(across.y, up.y));
    if (pattern == WORD) return word(uv, given.x, blur);
    return ink(uv, vec2(mod(given.x, 10.0) / 10.0, 0.25 + floor(given.x / 10.0) / 8.0), vec2(0.1, 0.125), blur);
}

// Spokes with a brake's disc behind them, or else a cover.
vec4 on_rim(float radius, float turns, float blur) {
    float smear = given.y / (2.0 * PI) + blur / (2.0 * PI * radius + 0.1), spokes = given.x;
    float ring = inside(radius - 0.88, blur), hub = inside(0.26 - radius, blur);
    if (spokes == 0.0) {
        float flash = bars(2.0 * turns, 0.3, 2.0 * smear) * inside(0.035 - abs(radius - 0.74), blur);
        return mix(first, vec4(second.rgb, 0.6), max(flash, inside(0.05 - abs(radius - 0.13), blur)));
    }
    float solid = bars(spokes * turns, min(0.2 + 0.11 / radius, 1.0), spokes * smear);
    solid = max(max(ring, hub), solid) * inside(radius - 0.08, blur);
    vec3 behind = vec3(0.02 + 0.17 * inside(0.17 - abs(radius - 0.55), blur));
    return vec4(mix(behind, first.rgb, solid), solid > 0.3 ? first.a : 0.0);
}

// A word on each side, and between them a band of the compound's colour.
vec4 on_tyre_wall(float radius, float turns, float blur) {
    float rim = abs(given.x), out_of_rim = (radius - rim) / (0.97 - rim), smear = given.y / PI + 0.3 * blur;
    float band = inside(0.09 - abs(out_of_rim - 0.5), blur / (0.97 - rim)) * bars(2.0 * turns + 0.5, 0.5, smear);
    float along = (fract(2.0 * turns + 0.5) - 0.5) * (across.x * up.y > across.y * up.x ? -2.4 : 2.4);
    float letters = word(vec2(along + 0.5, 1.3 * out_of_rim - 0.15), 0.0, 5.0 * blur);
    float smeared = 0.5 * bars(2.0 * turns, 0.36, smear) * inside(0.22 - abs(out_of_rim - 0.5), 0.1);
    float cover = band + mix(letters, smeared, smoothstep(0.02, 0.1, smear));
    return vec4(mix(first.rgb, second.rgb, cover * (given.x > 0.0 ? 1.0 : 0.08)), first.a);
}

// How much of a pixel a seven-segment sign covers. It fills a box from (0, 0) to (1, 2).
float segments(int bits, vec2 at, float blur) {
    const vec3 BARS[7] = vec3[](  // each one's middle, and 1 if it lies flat
        vec3(0.5, 2, 1), vec3(1, 1.5, 0), vec3(1, 0.5, 0), vec3(0.5, 0, 1),
        vec3(0, 0.5, 0), vec3(0, 1.5, 0), vec3(0.5, 1, 1));
    float nearest = 9.0;
    for (int bar = 0; bar < 7; bar++) {
        vec2 off = abs(at - BARS[bar].xy) - 0.42 * vec2(BARS[bar].z, 1.0 - BARS[bar].z);
        nearest = min(nearest, (bits >> bar & 1) != 0 ? length(max(off, 0.0)) : 9.0);
    }
    return clamp((0.15 - nearest) / blur + 0.5, 0.0, 1.0);
}

// The revs run along its top. Under them are the speed, the gear and the delta, in three places each.
vec3 on_display(vec2 uv, float blur) {
    const int SIGNS[12] = int[](80, 84, 6, 91, 79, 102, 109, 125, 7, 127, 111, 63);  // r, n, 1 to 9 and 0
    vec2 at = uv * vec2(23.0, 10.0);
    vec3 dark = vec3(0.02, 0.03, 0.04);
    if (at.y > 7.4) {
        float lamp = floor(uv.x * 12.0), on = float(lamp < (display.z - 0.7) / 0.28 * 12.0);
        vec3 colour = lamp < 4.0 ? vec3(0.2, 1, 0.3) : lamp < 8.0 ? vec3(1, 0.2, 0.15) : vec3(0.3, 0.55, 1);
        float depth = 0.68 - length(vec2(fract(uv.x * 12.0) * 1.92 - 0.96, at.y - 8.6));
        return mix(dark, colour * (0.14 + 0.86 * on), inside(depth, blur));
    }
    bool is_speed = at.x < 8.6, is_delta = at.x > 14.2, is_gear = !is_speed && !is_delta;
    vec3 field = is_speed ? vec3(1.1, 2.0, 1.6) : is_delta ? vec3(15.6, 2.0, 1.5) : vec3(2.14, 1.1, 2.6);
    float value = floor(is_speed ? display.y : is_delta ? abs(display.w) * 100.0 : display.x);
    at = (at - field.xy) / field.z;
    float place = is_gear ? 2.0 : clamp(floor((at.x + 0.27) / 1.55), 0.0, 2.0);
    float above = floor((value + 0.5) * (place == 0.0 ? 0.01 : place == 1.0 ? 0.1 : 1.0));
    float which = is_gear && value < 1.0 ? value + 1.0 : mod(above + 9.5, 10.0) + 2.0;
    bool is_blank = is_delta ? value >= 1000.0 : above == 0.0 && place < 2.0;
    float cover = segments(SIGNS[int(which)], at - vec2(1.55 * place, 0.0), blur / field.z);
    cover = max(cover, float(is_delta && distance(at, vec2(1.28, -0.12)) < 0.17));
    vec3 delta = display.w > 0.0 ? vec3(1.0, 0.25, 0.2) : vec3(0.25, 0.9, 0.4);
    return dark + (is_blank ? 0.0 : cover) * (is_speed ? vec3(1.0) : is_gear ? vec3(1.0, 0.78, 0.16) : delta);
}

// The needle sweeps three quarters of a turn: to 240, or to a little past the red line.
vec3 on_dial(vec2 uv, float blur) {
    vec2 at = 2.0 * uv - 1.0;
    float reading = given.x > 0.5 ? 0.85 * display.z : display.y / 240.0;
    float angle = (min(reading, 1.02) - 0.5) * 1.5 * PI;
    vec2 way = vec2(sin(angle), cos(angle));
    float needle = inside(0.035 - distance(at, way * clamp(dot(at, way), -0.15, 0.85)), 2.0 * blur);
    bool is_red = given.x > 0.5 && at.x > 0.0 && at.y < -0.078 * at.x;
    vec3 face = 0.03 + ink(uv, vec2(0.25 * given.x, 0.5), vec2(0.25, 0.5), blur) * (is_red ? vec3(0.95, 0.15, 0.1) : vec3(0.85));
    return mix(mix(face, vec3(1.0, 0.3, 0.1), needle), vec3(0.12), inside(0.13 - length(at), 2.0 * blur));
}

// How much of a pixel has the livery's second colour.
float trimmed() {
    vec2 edges = fwidth(marks.zw) + 1e-6;
    float cover = max(inside(stripe_m - abs(marks.z), edges.x) * float(stripe_m > 0.0), inside(marks.w, edges.y));
#ifdef FINE
    float pin_stripe = inside(0.006 - abs(marks.w + 0.026), edges.y) * min(0.012 / edges.y, 1.0);
    if (pattern == NONE) cover = max(cover, pin_stripe);
#endif
    return cover;
}

#ifdef PLAIN
void main() {
    bool is_second = fract(marks.x) < 0.22 || abs(marks.z) < marks.y || marks.w > 0.0;
    pixel = vec4(is_second ? lit_high : lit_low, 1.0);
}
#else
void main() {
    across = dFdx(marks.xy);
    up = dFdy(marks.xy);
    float blur = max(length(across), length(up)) + 1e-6, bright = 1.0;
    float cover = trimmed();
    if (pattern == WORD || pattern == NUMBER) cover = abs(cover - lettering());
    vec4 surface = vec4(mix(first.rgb, second.rgb, cover), first.a);
    if (pattern == RIM || pattern == TYRE_WALL) {
        float radius = length(marks.xy), turns = atan(marks.y, marks.x) / (2.0 * PI);
        surface = pattern == RIM ? on_rim(radius, turns, blur) : on_tyre_wall(radius, turns, blur);
    } else if (pattern == TREAD) {
        float at = 0.5 * (marks.x + 1.0) * given.x + 0.5;
        surface *= 1.15 - 0.85 * bars(at, 0.22, 0.5 * given.x * blur) * min(given.x, 1.0);
    } else if (pattern == TEXTURE) {
        vec4 texel = textureGrad(skins, vec3(marks.xy, given.x), across, up);
        surface.rgb *= texel.rgb;
    }
#ifdef FINE
    if (pattern == GRILLE) surface *= 0.15 + max(bars(marks.y + 0.5, 0.3, blur), 0.7 * bars(0.5 * marks.x + 0.5, 0.1, blur));
    if (pattern == LENS && given.x > 0.5) {
        float radius = length(vec2(abs(marks.x) - 0.065, marks.y - 0.1 * marks.x));
        bright = 0.04 + inside(0.006 - abs(radius - 0.036), blur) * 5.0 + inside(0.024 - radius, blur);
        surface.rgb *= 0.3 + 0.7 * inside(0.044 - radius, blur);
    } else if (pattern == LENS) {
        bright = 0.3 + bars(22.0 * marks.y, 0.5, 22.0 * blur);
        surface.rgb *= 0.4 + 0.6 * bright;
    }
    vec3 normal = faceforward(normalize(facing), from_eye, facing);
    if (pattern == WINDOW) {
        pixel = shade_glass(first.rgb, given.x, normal, eye + from_eye);
        pixel.a *= given.x > 0.0 ? second.a : 0.15;  // from inside, it reflects the dark cabin
        return;
    }
    Material made = finished(surface.rgb, surface.a, normal, vec4(bright * glow.rgb, glow.a));
    pixel = vec4(shade(made, eye + from_eye), second.a);
#else
    pixel = vec4(mix(lit_low, lit_high, surface.rgb), second.a * (pattern == WINDOW ? 1.2 * given.x : 1.0));
#endif
    if (pattern == MIRROR) pixel.rgb = textureLod(rear_view, marks.xy, 0.0).rgb;
    else if (pattern == DISPLAY) pixel.rgb = on_display(marks.xy, 23.0 * length(vec2(across.x, up.x)));
    else if (pattern == DIAL) pixel.rgb = on_dial(marks.xy, blur);
}
#endif
#endif
