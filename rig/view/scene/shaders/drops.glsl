// Falling rain: a block of drops that repeats through the world, each drawn out along its path.
#ifdef VERTEX
layout(location = 0) in vec4 corner;    // and the rain at which this drop joins in
layout(location = 1) in vec3 met_mps;   // the drops' velocity, as the camera meets them
out vec2 within;
out vec4 tint;

#ifdef FINE
const vec3 BLOCK_M = vec3(30.0, 30.0, 14.0);
#else
const vec3 BLOCK_M = vec3(14.0, 14.0, 6.0);  // its few drops are kept where they show
#endif
const float SHUTTER_S = 0.016, WIDTH_M = 0.002, SHELTER_M = 2.2;  // none falls in a cockpit

void main() {
    vec3 drawn = draws(int(corner.z * 65536.0));
    float pace = 0.8 + 0.4 * fract(57.0 * drawn.x);
    drawn.z += fract(time_s * pace * met_mps.z / BLOCK_M.z);
    vec3 middle = (fract(drawn - eye / BLOCK_M) - 0.5) * BLOCK_M;
    vec3 along = 0.5 * SHUTTER_S * pace * met_mps, aside = normalize(cross(along, middle) + 1e-6);
    // A drop that is thinner than a pixel is drawn as wide as one, and fainter.
    float distance_m = length(middle), width_m = max(WIDTH_M, 0.9 * lens.z * distance_m);
    bool shows = corner.z < rain && distance_m > SHELTER_M + length(along);
    vec3 world = eye + middle + corner.y * along + corner.x * width_m * aside;
    gl_Position = shows ? view_projection * vec4(world, 1.0) : vec4(0, 0, 2, 1);
    within = corner.xy;
    tint = vec4(shade_mist(vec3(1.0), eye + middle), 0.55 * sqrt(WIDTH_M / width_m));
}
#else
in vec2 within;
in vec4 tint;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = vec4(tint.rgb, tint.a * (1.0 - abs(within.x)) * (1.0 - square(within.y)));
#ifdef FINE
    pixel.a *= unhidden(0.05);
#endif
}
#endif
