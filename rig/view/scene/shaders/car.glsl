// The roles are those of `Role` in car_parts.py.
const int FRONT_WHEEL = 1, REAR_WHEEL = 2, STEERING_WHEEL = 3, OUTSIDE_ONLY = 4, MIRROR = 5;
const int FRONT_PART = 6, REAR_PART = 7, DISPLAY = 8;
// And these are the bits of `Shown`.
const int ABOARD = 1, NO_STEERING_WHEEL = 2, LIVE = 4;
const int LOST_FRONT = 8, LOST_REAR = 16, LOST_WHEELS = 32, BRAKING = 64;

#if defined(FINE) == defined(FRAGMENT)
vec3 lit(vec4 surface, vec3 facing, vec3 from_eye) {
    Material paint = material(surface.rgb, faceforward(normalize(facing), from_eye, facing));
    paint.roughness = 0.8 - 0.4 * surface.a;
    paint.coat = surface.a * surface.a;
    return shade(paint, eye + from_eye);
}
#endif

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 finish;  // a colour and its gloss; a negative red asks for paint or a lamp
layout(location = 3) in vec4 joint;   // the pivot, or a mirror's u and v; and the role
layout(location = 4) in vec4 place;   // for each car: x, y, z and yaw
layout(location = 5) in vec4 angles;  // roll, steering, the wheels' turn, and the rim's
layout(location = 6) in vec4 paint;   // and opacity
layout(location = 7) in vec4 trim;    // and how it is shown
layout(location = 8) in vec2 tilt;    // the pitch and roll that the road gives it
#ifdef FINE
out vec3 facing, from_eye;
#else
vec3 facing, from_eye;  // it is lit here, which is far cheaper than at each pixel
#endif
out vec4 surface;
out vec4 glass;  // u, v, 1 on a live mirror, 2 on a live display or -1 on a lit lamp, and opacity

mat2 turn(float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

void main() {
    int role = int(joint.w);
    int shown = int(trim.w);
    bool aboard = (shown & ABOARD) != 0, live = (shown & LIVE) != 0;
    bool steers = role == STEERING_WHEEL || role == DISPLAY;
    bool hidden = aboard && role == OUTSIDE_ONLY || steers && (shown & NO_STEERING_WHEEL) != 0
        || role == FRONT_PART && (shown & LOST_FRONT) != 0
        || role == REAR_PART && (shown & LOST_REAR) != 0
        || role == (joint.y > 0.0 ? FRONT_WHEEL : REAR_WHEEL) && (shown & LOST_WHEELS) != 0;
    vec3 p = position, n = normal;
    if (role == 0 && (shown & (joint.x < 0.0 ? LOST_FRONT : LOST_REAR)) != 0) {
        p += joint.xyz;
        n += 9.0 * vec3(0.0, joint.yz);
    } else if (steers || role == FRONT_WHEEL || role == REAR_WHEEL) {
        p -= joint.xyz;
        if (steers) {
            p.yz = turn(-angles.w) * p.yz;
            n.yz = turn(-angles.w) * n.yz;
        } else {
            mat2 steering = turn(role == FRONT_WHEEL ? angles.y : 0.0);
            p.zx = turn(angles.z) * p.zx;
            n.zx = turn(angles.z) * n.zx;
            p.xy = steering * p.xy;
            n.xy = steering * n.xy;
        }
        p += joint.xyz;
    }
    p.yz = turn(angles.x) * (p.yz - vec2(0.0, 0.5)) + vec2(0.0, 0.5 + 0.7 * abs(sin(angles.x)));
    n.yz = turn(angles.x) * n.yz;
    p.yz = turn(tilt.y) * p.yz;
    n.yz = turn(tilt.y) * n.yz;
    p.zx = turn(tilt.x) * p.zx;
    n.zx = turn(tilt.x) * n.zx;
    vec3 world = place.xyz + vec3(turn(place.w) * p.xy, p.z);
    gl_Position = hidden ? vec4(0, 0, 2, 1) : view_projection * vec4(world, 1);
    facing = vec3(turn(place.w) * n.xy, n.z);
    from_eye = world - eye;
    surface = vec4(finish.r >= 0.0 ? finish.rgb : finish.r > -1.5 ? paint.rgb : trim.rgb, finish.a);
    glass = vec4(joint.xy, live && role == MIRROR, paint.a);
    if (finish.r < -2.5) {
        surface.rgb = vec3(0.3, 0.02, 0.02);
        glass.z = -float((shown & BRAKING) != 0);
    }
    if (role == DISPLAY) {
        glass.xyz = vec3(finish.gb, live ? 2.0 : 0.0);
        surface.rgb = vec3(0.03);
    }
#ifndef FINE
    surface.rgb = lit(surface, facing, from_eye);
#endif
}
#else
uniform sampler2D rear_view;
#ifdef FINE
in vec3 facing, from_eye;
#endif
in vec4 surface;
in vec4 glass;
layout(location = 0) out vec4 pixel;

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

// Three places, each 1.55 wide. Leading zeros are left out, unless it is `padded`.
float number(int value, vec2 at, bool padded, float blur) {
    const int DIGITS[10] = int[](63, 6, 91, 79, 102, 109, 125, 7, 127, 111);
    int place = clamp(int((at.x + 0.27) / 1.55), 0, 2), power = place == 0 ? 100 : place == 1 ? 10 : 1;
    bool blank = !padded && value < power && place < 2;
    return blank ? 0.0 : segments(DIGITS[value / power % 10], at - vec2(1.55 * place, 0.0), blur);
}

// The revs run along its top. Under them are the speed, the gear and the delta.
vec3 on_display(vec2 uv, float blur) {
    vec2 at = uv * vec2(23.0, 10.0);
    vec3 colour = vec3(0.02, 0.03, 0.04);
    if (at.y > 7.4) {
        float lamp = floor(uv.x * 12.0), on = float(lamp < (display.z - 0.7) / 0.28 * 12.0);
        vec3 ink = lamp < 4.0 ? vec3(0.2, 1, 0.3) : lamp < 8.0 ? vec3(1, 0.2, 0.15) : vec3(0.3, 0.55, 1);
        float inside = 0.68 - length(vec2(fract(uv.x * 12.0) * 1.92 - 0.96, at.y - 8.6));
        return mix(colour, ink * (0.14 + 0.86 * on), clamp(inside / blur + 0.5, 0.0, 1.0));
    }
    if (at.x < 8.6) return colour + number(int(display.y), (at - vec2(1.1, 2.0)) / 1.6, false, blur / 1.6);
    if (at.x < 14.2) {
        int gear = int(display.x);
        vec2 within = (at - vec2(10.2, 1.1)) / 2.6;
        float cover = gear < 0 ? segments(80, within, blur / 2.6)  // an r
            : gear == 0 ? segments(84, within, blur / 2.6)  // an n
            : number(gear % 10, within + vec2(3.1, 0.0), false, blur / 2.6);
        return colour + cover * vec3(1.0, 0.78, 0.16);
    }
    if (abs(display.w) >= 10.0) return colour;
    vec2 within = (at - vec2(15.6, 2.0)) / 1.5;
    float cover = number(int(abs(display.w) * 100.0), within, true, blur / 1.5);
    cover = max(cover, float(distance(within, vec2(1.28, -0.12)) < 0.17));
    return colour + cover * (display.w > 0.0 ? vec3(1.0, 0.25, 0.2) : vec3(0.25, 0.9, 0.4));
}

void main() {
    pixel = vec4(surface.rgb, glass.w);
    float blur = 23.0 * fwidth(glass.x);
#ifdef FINE
    pixel.rgb = lit(surface, facing, from_eye);
#endif
    if (glass.z > 1.5) pixel.rgb = on_display(glass.xy, blur);
    else if (glass.z > 0.5) pixel.rgb = textureLod(rear_view, glass.xy, 0.0).rgb;
    else if (glass.z < -0.5) pixel.rgb = vec3(1.0, 0.22, 0.12);
}
#endif
