// What each surface sees of the others in the picture, at half its size: the colour that a wet road
// mirrors (or a negative one), and the share of the sky that is open. `develop.glsl` smooths both.
// Its second output is the light that is too bright to show, which that spreads as a glow.
#ifdef VERTEX
layout(location = 0) in vec2 corner;
flat out mat3 to_screen, from_screen;  // between metres from the eye, and x, y and 1 times how far ahead

void main() {
    gl_Position = vec4(corner, 0.0, 1.0);
    to_screen = mat3(view_projection[0].xyw, view_projection[1].xyw, view_projection[2].xyw);
    from_screen = inverse(to_screen);
}
#else
uniform sampler2D film_colour, film_sheen;
flat in mat3 to_screen, from_screen;
layout(location = 0) out vec4 pixel;

const int TAPS = 10, STEPS = 22;
const float SKY_M = 8000.0;

// Squaring gives a lamp back the colour that it lost on the way to the screen.
vec3 glow_at(ivec2 at) {
    vec3 seen = linear(texelFetch(film_colour, at, 0).rgb);
    return seen * seen * MOST_GLARE * texelFetch(film_sheen, at, 0).y;
}

ivec2 within(vec2 at) {
    return ivec2(clamp(at, viewport.xy, viewport.xy + viewport.zw - 1.0));
}

vec3 place_of(vec2 at) {
    ivec2 whole = within(at);
    return from_screen * vec3(2.0 * (vec2(whole) + 0.5 - viewport.xy) / viewport.zw - 1.0, 1.0) * ahead_at(whole);
}

// The step to the next pixel of the same surface: an edge lies on the side where that is longer.
vec3 step_along(vec2 at, vec3 place, vec2 way) {
    vec3 forwards = place_of(at + way) - place, backwards = place - place_of(at - way);
    float one = dot(forwards, forwards), other = dot(backwards, backwards);
    return one > 0.0 && (one < other || other == 0.0) ? forwards : backwards;
}

float open_share(vec2 at, vec3 place, vec3 normal, float ahead_m) {
    // The reach grows with distance, from a cockpit's creases to the foot of a wall.
    float reach_m = min(0.17 * ahead_m, 1.1 + 0.012 * ahead_m), closed = 0.0;
    float reach = reach_m / (ahead_m * lens.z), turn = dither();
    for (int tap = 0; tap < TAPS; tap++) {
        float angle = 2.39996 * float(tap) + 2.0 * PI * turn;
        float out_share = (float(tap) + fract(4.0 * turn)) / float(TAPS);
        vec3 apart = place_of(at + (1.5 + reach * out_share * sqrt(out_share)) * vec2(cos(angle), sin(angle))) - place;
        float apart_m = length(apart) + 1e-5;
        closed += max(dot(apart, normal) / apart_m - 0.12, 0.0) * (1.0 - smoothstep(reach_m, 2.2 * reach_m, apart_m));
    }
    return max(1.0 - 2.7 * closed / float(TAPS), 0.08);
}

// Follows a ray across the picture, towards where it vanishes, until it passes behind something.
vec3 mirrored(vec2 at, vec3 way, float ahead_m, float roughness) {
    vec3 beyond = linear(displayed(reflected(way, 0.5 * roughness))), vanishing = to_screen * way;
    if (vanishing.z < 0.05) return beyond;
    vec2 span = viewport.xy + viewport.zw * (0.5 + 0.5 * vanishing.xy / vanishing.z) - at;
    float before_m = ahead_m, first = min(1.5 / max(abs(span.y), 1e-3), 0.5);  // or it would meet its own pixel
    for (int count = 1; count <= STEPS; count++) {
        float share = count == STEPS ? 1.0 : pow((float(count) - fract(4.0 * dither())) / float(STEPS), 1.5);
        share = mix(first, 1.0, share);
        vec2 there = at + share * span, inside = 0.5 - abs((there - viewport.xy) / viewport.zw - 0.5);
        if (min(inside.x, inside.y) < 0.0) break;
        float ray_m = ahead_m / max(1.0 - share, 1e-6), surface_m = ahead_at(ivec2(there));
        if (surface_m < ray_m && surface_m > max(0.8 * before_m - 1.0, 0.97 * ahead_m)) {
            vec3 seen = linear(texelFetch(film_colour, ivec2(there), 0).rgb) + glow_at(ivec2(there));
            return mix(beyond, seen, smoothstep(0.0, 0.06, inside.y));
        }
        before_m = min(ray_m, 8.0 * ahead_m);
    }
    return beyond;
}

void main() {
    vec2 at = vec2(within(2.0 * floor(gl_FragCoord.xy))) + 0.5;
    float ahead_m = ahead_at(ivec2(at));
    pixel = vec4(-1.0, 0.0, 0.0, 1.0);
    sheen = vec4(0.0);
    for (int corner = 0; corner < 4; corner++) sheen.rgb += glow_at(within(at + vec2(corner % 2, corner / 2))) / 4.0;
    if (ahead_m > SKY_M) return;
    vec3 place = place_of(at);
    vec3 normal = normalize(cross(step_along(at, place, vec2(1, 0)), step_along(at, place, vec2(0, 1))) + 1e-20);
    normal = faceforward(normal, place, normal);
    pixel.a = open_share(at, place, normal, ahead_m);
    vec4 gloss = texelFetch(film_sheen, ivec2(at), 0);
    if (gloss.x > 0.0) {
        // A rough road tips the ray up and down far more than sideways, and so draws streaks.
        vec3 way = reflect(normalize(place), normal.z > 0.9 ? normal : UP);
        float rise = dot(way, normal);
        way += normal * max(rise, 0.03) * 3.0 * min(gloss.w, 0.3) * (dither() - 0.5);
        pixel.rgb = mirrored(at, normalize(way), ahead_m, gloss.w);
    }
}
#endif
