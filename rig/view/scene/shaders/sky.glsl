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
uniform sampler3D billows;

const float BASE_KM = 1.4, THICK_KM = 0.8, TILE_KM = 30.0;
const int SLICES = 26;

// Above 0 inside a smooth heap of cloud. Its z is from the clouds' base.
float heaped(vec3 at_km, float level) {
    float height = at_km.z / THICK_KM, heap = textureLod(noise, at_km.xy / TILE_KM, 0.6).r - level;
    return heap - 0.2 * height * height - 0.06 * square(max(1.0 - 9.0 * height, 0.0));
}

float billowed(vec3 at_km, float level, float blur) {
    return heaped(at_km, level) + 0.2 * (textureLod(billows, at_km / 2.3, blur).r - 0.5);
}

// Marches up through the layer of fair-weather clouds, and lays them over the sky behind.
vec3 with_heaps(vec3 behind, vec3 way) {
    float slant = 1.0 / (way.z + 0.04), towards_sun = dot(way, sun);  // the layer curves with the earth
    float level = 0.6 - 0.3 * overcast + 0.2 * smoothstep(0.96, 1.0, towards_sun) * (1.0 - overcast);
    level += 0.085 * (textureLod(billows, 5.0 * way, 0.0).r - 0.5);  // frays the edges
    float blur = max(log2(0.5 * slant), 0.0), clear = 1.0, before = -0.03, slice = 1.0;
    vec3 sunshine = sunlight.rgb * (0.62 + 0.06 / (1.12 - towards_sun));
    vec3 shaded = 0.8 * from_sky(UP) + 0.11 * sunlight.rgb, light = vec3(0.0);
    vec3 base_km = vec3(way.xy * slant * BASE_KM, 0.0), step_km = vec3(way.xy * slant, 1.0) * THICK_KM / SLICES;
    base_km.x += 0.006 * time_s;
    for (; slice <= SLICES && clear > 0.03; slice++) {
        while (before < 0.0 && slice < SLICES && heaped(base_km + slice * step_km, level) < -0.06) slice++;
        float now = billowed(base_km + slice * step_km, level, blur);
        float most = max(now, before), least = min(now, before), rising = sign(now - before);
        before = now;
        if (most <= 0.0) continue;
        // Only the part of the step that is inside counts, so no slices show and nothing is dithered.
        float inside = min(most / max(most - least, 1e-5), 1.0);
        float cover = 1.0 - exp(-100.0 * length(step_km) * inside * (most + max(least, 0.0)));
        vec3 at_km = base_km + (slice - 0.5 + 0.5 * rising * (1.0 - inside)) * step_km;
        float over = max(billowed(at_km + 0.1 * sun, level, blur) + 0.02, 0.0)
            + max(heaped(at_km + 0.35 * sun, level) + 0.02, 0.0);
        light += clear * cover * (shaded + sunshine * mix(exp(-16.0 * over), at_km.z / THICK_KM, 0.25 - 0.15 * towards_sun));
        clear *= 1.0 - cover;
    }
    return mix(behind, light + clear * behind, exp(-0.075 * slant) * smoothstep(0.0, 0.05, way.z));
}

vec3 clouded(vec3 way) {
    vec2 flat_at = way.xy / (max(way.z, 0.0) + 0.12);
    vec2 drift = vec2(0.0004 * time_s, 0.0);
    float wisps = texture(noise, mat2(0.03, 0.06, -0.025, 0.09) * flat_at).a;
    float rolls = 0.6 * texture(noise, 0.06 * flat_at + drift).r + 0.4 * texture(noise, 0.11 * flat_at + 3.0 * drift).b;
    float risen = smoothstep(0.0, 0.22, way.z);
    vec3 light = open_sky(normalize(way.xy + 1e-6), way.z);
    light = mix(light, from_sky(UP) + 0.5 * sunlight.rgb, 0.2 * risen * smoothstep(0.52, 0.85, wisps) * (1.0 - overcast));
    if (overcast < 1.0 && way.z > 0.0) light = mix(with_heaps(light, way), light, square(overcast));
    return light * mix(1.0, 0.8 + (2.6 - 1.2 * rain) * (0.5 - rolls), square(overcast) * risen);
}

void main() {
    vec3 way = normalize(direction), light = clouded(way);
#ifdef REFLECTED
    float skyline = 0.35 * (textureLod(noise, 0.4 * normalize(way.xy + 1e-6), 0.0).g - 0.32);
    vec3 land = mix(vec3(0.085), vec3(0.07, 0.1, 0.06), smoothstep(-0.2, -0.03, way.z)) * daylight(UP);
    land = hazed(land, way, 250.0 * smoothstep(-0.1, 0.0, way.z));
    light /= 1.0 + 0.6 * max(dot(light, LUMINANCE) - 0.6, 0.0);  // nothing shades this from the glow round the sun
    pixel = vec4(mix(land, light, smoothstep(-0.01, 0.01, way.z - max(skyline, 0.0))), 1.0);
#else
    float off_sun = distance(way, sun);
    float disc = 60.0 * (1.0 - smoothstep(0.006, 0.008 + lens.z, off_sun));
    light += sunlight.rgb * (disc + 0.0011 / (square(off_sun) + 0.0003));
    pixel = vec4(displayed(light) + (dither() - 0.5) / 255.0, 1.0);
#endif
    sheen = vec4(0.0, glare(0.5 * light), 0.0, 0.0);
}
#else
void main() {
    vec3 way = normalize(direction);
    vec3 glare = sunlight.rgb * (0.0014 / (1.0003 - dot(way, sun)));
    pixel = vec4(sky_colour(max(way.z, 0.0)) + glare, 1.0);
}
#endif
#endif
