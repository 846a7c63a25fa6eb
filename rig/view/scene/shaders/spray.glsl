// The plume behind a car: puffs that leave its rear tyres, swell, rise and fall back along its path.
#ifdef VERTEX
layout(location = 0) in vec4 corner;  // and how far through its life this puff begins, and its side
layout(location = 1) in vec4 car;     // x, y, z, and the plume's strength
layout(location = 2) in vec4 motion;  // its course, its speed, its rate of yaw, and its number
layout(location = 3) in vec2 slope;
out vec4 within;  // the puff, and then the noise
out vec4 tint;
out float over_road;  // as a share of its radius

#ifdef FINE
const float LIFE_S = 1.3, THICKNESS = 0.42;
#else
const float LIFE_S = 0.8, THICKNESS = 1.0;
#endif

void main() {
    float lives = time_s / LIFE_S + corner.z + 0.37 * motion.w, age = fract(lives);
    vec3 drawn = draws(int(lives) * 977 + int(corner.z * 4096.0)) - 0.5;
    // The car's wake carries a puff along at first, and then lets it go.
    float lag_s = LIFE_S * age * (0.04 + 0.5 * age), swollen = pow(age, 0.8);
    float course = motion.x - 0.5 * motion.z * lag_s, side = corner.w;
    vec2 ahead = vec2(cos(course), sin(course)), left = vec2(-ahead.y, ahead.x);
    vec2 out_m = -ahead * (2.0 + motion.y * lag_s) + left * (0.72 * side + 2.2 * swollen * drawn.y);
    float radius_m = 0.28 + swollen * (0.9 + 1.7 * car.w);
    float up_m = 0.25 + swollen * car.w * (1.3 + 1.8 * drawn.z);
    vec3 middle = car.xyz + vec3(out_m, dot(out_m, slope) + up_m);
    vec3 look = middle - eye, across = normalize(cross(UP, look) + 1e-4);
    // A puff that fills the picture would only hide the road.
    float seen = smoothstep(1.3, 3.2, length(look) / radius_m);
    vec3 world = middle + radius_m * (corner.x * across + corner.y * normalize(cross(look, across)));
    gl_Position = seen > 0.0 ? view_projection * vec4(world, 1.0) : vec4(0, 0, 2, 1);
    within = vec4(corner.xy, 0.09 * corner.xy + drawn.yz + vec2(0.0, -0.1 * age));
    over_road = up_m / radius_m + corner.y;
    float thickness = THICKNESS * car.w * seen * smoothstep(0.0, 0.05, age) * pow(1.0 - age, 1.4);
    tint = vec4(shade_mist(vec3(0.9 + 0.1 * drawn.z), middle), thickness);
}
#else
in vec4 within;
in vec4 tint;
in float over_road;
layout(location = 0) out vec4 pixel;

void main() {
    float depth = square(max(1.0 - dot(within.xy, within.xy), 0.0));
#ifdef FINE
    depth *= max(3.2 * texture(noise, within.zw).g - 0.6, 0.0) * unhidden(0.7);
#else
    depth *= clamp(1.5 * over_road, 0.0, 1.0);  // or the road would cut an edge in it
#endif
    pixel = vec4(tint.rgb, tint.a * depth);
}
#endif
