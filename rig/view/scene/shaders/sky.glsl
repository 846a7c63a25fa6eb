// A dome at the far plane, with the sun and clouds. REFLECTED is the sky that surfaces mirror: it
// is in linear light, and has land for a horizon, but no sun.
#ifdef VERTEX
layout(location = 0) in vec3 position;
out vec3 direction;

void main() {
    gl_Position = (view_projection * vec4(position, 0.0)).xyww;
    direction = position;
}
#else
in vec3 direction;
layout(location = 0) out vec4 pixel;

#ifdef FINE
const float BASE_KM = 1.3, THICK_KM = 0.75, TILE_KM = 26.0;
const int SLICES = 20;

// How dense a heap of cloud is, from 0 at its base to 1 at the highest tops.
float heaped(vec2 at_km, float height, float level, float blur) {
    vec2 at = (at_km + vec2(0.006 * time_s, 0.0)) / TILE_KM;
    float billows = textureLod(noise, 4.3 * at + height * vec2(0.035, 0.05), blur + 0.5).g;
    float heap = textureLod(noise, at, max(blur - 2.0, 0.0)).r + 0.24 * (billows - 0.5);
    return heap - level - 0.15 * height * height - 0.05 * square(max(1.0 - 7.0 * height, 0.0));
}

// Marches up through the layer of fair-weather clouds, and lays them over the sky behind.
vec3 with_heaps(vec3 behind, vec3 way) {
    float slant = 1.0 / (way.z + 0.045), towards_sun = dot(way, sun);  // the layer curves with the earth
    float level = 0.585 - 0.3 * overcast + 0.2 * smoothstep(0.97, 1.0, towards_sun) * (1.0 - overcast);
    float blur = max(log2(45.0 * slant * sqrt(slant) * lens.z), 0.0), clear = 1.0;
    vec3 sunshine = sunlight.rgb * (0.85 + 0.1 / (1.1 - towards_sun));
    vec3 shaded = 0.85 * from_sky(UP) + 0.13 * sunlight.rgb, light = vec3(0.0);
    float offset = fract(52.98292 * fract(dot(gl_FragCoord.xy, vec2(0.06711, 0.005837))));
    for (int slice = 0; slice < SLICES && clear > 0.02; slice++) {
        float height = (float(slice) + mix(0.5, offset, 0.6)) / float(SLICES);
        vec2 at_km = way.xy * slant * (BASE_KM + THICK_KM * height);
        float density = heaped(at_km, height, level, blur);
        if (density <= 0.0) continue;
        float over = heaped(at_km + 0.22 * sun.xy, height + 0.22 * sun.z / THICK_KM, level, blur);
        float cover = 1.0 - exp(-density * 13.0 * sqrt(slant));
        light += clear * cover * (shaded + sunshine * mix(exp(-22.0 * max(over + 0.01, 0.0)), height, 0.25));
        clear *= 1.0 - cover;
    }
    return mix(behind, light + clear * behind, exp(-0.07 * slant) * smoothstep(0.0, 0.04, way.z));
}

vec3 clouded(vec3 way) {
    vec2 flat_at = way.xy / (max(way.z, 0.0) + 0.12);
    vec2 drift = vec2(0.0004 * time_s, 0.0);
    float wisps = texture(noise, mat2(0.02, 0.07, -0.012, 0.11) * flat_at).a;
    float rolls = 0.6 * texture(noise, 0.06 * flat_at + drift).r + 0.4 * texture(noise, 0.11 * flat_at + 3.0 * drift).b;
    float risen = smoothstep(0.0, 0.22, way.z);
    vec3 light = open_sky(way);
    light = mix(light, from_sky(UP) + 0.5 * sunlight.rgb, 0.3 * risen * smoothstep(0.52, 0.85, wisps) * (1.0 - overcast));
    if (overcast < 1.0 && way.z > 0.0) light = mix(with_heaps(light, way), light, square(overcast));
    return light * mix(1.0, 0.8 + (2.6 - 1.2 * rain) * (0.5 - rolls), square(overcast) * risen);
}

void main() {
    vec3 way = normalize(direction), light = clouded(way);
#ifdef REFLECTED
    float skyline = 0.35 * (textureLod(noise, 0.4 * normalize(way.xy + 1e-6), 0.0).g - 0.32);
    vec3 land = mix(vec3(0.085), vec3(0.07, 0.1, 0.06), smoothstep(-0.2, -0.03, way.z)) * daylight(UP);
    land = hazed(land, way, 250.0 * smoothstep(-0.1, 0.0, way.z));
    pixel = vec4(mix(land, light, smoothstep(-0.01, 0.01, way.z - max(skyline, 0.0))), 1.0);
#else
    float off_sun = distance(way, sun);
    float disc = 60.0 * (1.0 - smoothstep(0.006, 0.008 + lens.z, off_sun));
    light += sunlight.rgb * (disc + 0.0011 / (square(off_sun) + 0.0003));
    pixel = vec4(displayed(light) + (dither() - 0.5) / 255.0, 1.0);
#endif
    sheen = vec4(0.0);
}
#else
void main() {
    vec3 way = normalize(direction);
    vec3 glare = sunlight.rgb * (0.0014 / (1.0003 - dot(way, sun)));
    pixel = vec4(sky_colour(max(way.z, 0.0)) + glare, 1.0);
}
#endif
#endif
