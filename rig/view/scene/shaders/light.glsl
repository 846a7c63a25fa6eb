// How every surface is lit. Make a `material`, set what it has, and `shade` it.
// With FINE that is done at each pixel, in linear light. Without, it is a cheap likeness in the
// screen's own colours, for the vertex stage.
struct Material {
    vec3 albedo;
    vec3 normal;         // of unit length, on the eye's side
    float roughness;
    float metal;
    float coat;          // of clear lacquer
    vec3 emission;       // `linear`, where 1 is white in the sun
    float occlusion;     // the share of the sky's light that reaches it
    float translucency;  // of leaves
    float flooded;       // the share of it, lying level, that mirrors the scene as well as the sky
};

const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

#ifdef FINE
vec3 linear(vec3 colour) {
    return pow(max(colour, 0.0), vec3(2.2));
}

vec3 encoded(vec3 light) {
    return pow(max(light, 0.0), vec3(1.0 / 2.2));
}

// Maps light to the screen's colours. It keeps hues, and lets only highlights fade to white.
vec3 displayed(vec3 light) {
    const float KNEE = 0.6;
    float grey = dot(light, LUMINANCE);
    light *= 1.2 * (grey + 0.011) / (grey + 0.03);  // film's toe
    float peak = max(max(light.r, light.g), max(light.b, KNEE));
    float kept = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return encoded(mix(vec3(kept), light * kept / peak, 1.0 / (1.0 + 0.1 * (peak - kept))));
}

uniform sampler2D clear_sky;

// The sky without its sun or its separate clouds.
vec3 open_sky(vec2 bearing, float rise) {
    vec2 at = vec2(acos(clamp(dot(bearing, normalize(sun.xy)), -1.0, 1.0)) / PI, sqrt(max(rise, 0.001)));
    return mix(textureLod(clear_sky, at, 0.0).rgb, 0.8 * haze_and_overcast.rgb, overcast);
}

// The share of light that crosses so much air. Clear air takes more of the blue.
vec3 through_air(float distance_m) {
    return exp(-distance_m * sun_and_fog.w * mix(vec3(0.72, 0.95, 1.35), vec3(1.0), overcast));
}

vec3 hazed(vec3 light, vec3 look, float distance_m) {
    return mix(open_sky(look.xy, 0.02), light, through_air(distance_m));
}
#else
vec3 linear(vec3 colour) {
    return colour;
}

vec3 fogged(vec3 colour, float distance_m) {
    float thickness = distance_m * sun_and_fog.w;
    return mix(haze_and_overcast.rgb, colour, 1.0 / (1.0 + thickness + thickness * thickness));
}

vec3 sky_colour(float rise) {
    return mix(haze_and_overcast.rgb, zenith_and_cover.rgb, 1.25 * rise / (rise + 0.3));
}
#endif

// A matt surface, of a colour as the screen would show it.
Material material(vec3 colour, vec3 normal) {
    return Material(linear(colour), normal, 0.8, 0.0, 0.0, vec3(0.0), 1.0, 0.0, 0.0);
}

vec3 from_sky(vec3 normal) {
    return max((skylight * vec4(normal, 1.0)).rgb, 0.0);
}

// The light on a surface in the open.
vec3 daylight(vec3 normal) {
    return from_sky(normal) + sunlight.rgb * max(dot(normal, sun), 0.0);
}

// The screen's colour for smoke or spray, which scatters light onwards more than back.
vec3 shade_mist(vec3 colour, vec3 world) {
    float distance_m = distance(world, eye);
#ifdef FINE
    vec3 look = (world - eye) / distance_m;
    vec3 light = from_sky(0.8 * UP) + sunlight.rgb * (0.35 + 0.2 / (1.2 - dot(look, sun)));
    return displayed(hazed(linear(colour) * light, look, distance_m));
#else
    return fogged(colour * daylight(UP), distance_m);
#endif
}

#if defined(FINE) && defined(FRAGMENT)
uniform sampler2DArrayShadow shadow_maps;
uniform samplerCube surroundings;
// For `develop.glsl`: how much it mirrors the scene, its glare, the share of its light that came
// from the sky, and its roughness.
layout(location = 1) out vec4 sheen;

const float MOST_GLARE = 10.0;

// How far a light is beyond what the screen can show, from 0 to 1.
float glare(vec3 light) {
    return (max(max(light.r, light.g), light.b) - 1.6) / MOST_GLARE;
}

// 1 where these maps have no shadow. Each fades into the next towards its edge.
float lit_in(int first, int last, vec3 world, vec3 normal) {
    float texel = 1.0 / float(textureSize(shadow_maps, 0).x), shaded = 0.0, left = 1.0;
    for (int layer = first; layer <= last && left > 0.0; layer++) {
        mat4 map = to_shadow_map[layer];
        float texel_m = 2.0 * texel / length(vec2(map[0].x, map[1].x));
        vec3 at = (map * vec4(world + 1.7 * texel_m * normal, 1.0)).xyz;
        float share = left * (1.0 - smoothstep(0.8, 0.98, max(max(abs(at.x), abs(at.y)), abs(at.z))));
        at = at * 0.5 + 0.5;
        for (int tap = 0; tap < 6 && share > 0.0; tap++) {
            float angle = 2.39996 * float(tap);
            vec2 aside = 0.62 * texel * sqrt(float(tap) + 0.5) * vec2(cos(angle), sin(angle));
            shaded += share / 6.0 * (1.0 - texture(shadow_maps, vec4(at.xy + aside, layer, at.z)));
        }
        left -= share;
    }
    return 1.0 - shaded;
}

vec3 sunshine_at(vec3 world, vec3 normal) {
    return overcast < 1.0 ? sunlight.rgb * lit_in(0, 1, world, normal) * lit_in(2, 4, world, normal) : vec3(0.0);
}

// The sun's glint, as a share of `sunlight`: GGX's facets, which hide each other as Smith has it.
vec3 glint(vec3 straight_on, float roughness, vec3 normal, vec3 look) {
    vec3 halfway = normalize(sun - look);
    float spread = max(square(roughness), 0.006), facing = max(-dot(normal, look), 1e-3);
    float sunward = max(dot(normal, sun), 0.0), along = dot(normal, halfway);
    float facets = square(spread / (square(along) * (square(spread) - 1.0) + 1.0));
    float seen = 0.5 / max(mix(2.0 * sunward * facing, sunward + facing, spread), 1e-4);
    float grazing = pow(clamp(1.0 - dot(halfway, sun), 0.0, 1.0), 5.0);
    // What is very rough, such as grass, shades its own glints.
    return mix(straight_on, vec3(1.0), grazing) * facets * seen * sunward * min(2.2 - 2.2 * roughness, 1.0);
}

// How much of its surroundings a surface reflects: Fresnel's rise, which roughness takes away.
vec3 reflectance(vec3 straight_on, float roughness, float facing) {
    float smoothness = square(1.0 - roughness);
    return mix(straight_on, max(straight_on, smoothness), pow(1.0 - facing, 5.0));
}

vec3 reflected(vec3 way, float roughness) {
    vec3 sharp = textureLod(surroundings, way, 7.0 * roughness).rgb;
    return mix(sharp, from_sky(way), smoothstep(0.4, 0.9, roughness));
}

// Adds the spread of normals within a pixel to a roughness, or fine curves would sparkle.
float steadied(float roughness, vec3 normal) {
    vec3 across = dFdx(normal), up = dFdy(normal);
    float spread = min(0.25 * (dot(across, across) + dot(up, up)), 0.1);
    return min(sqrt(sqrt(square(square(roughness)) + spread)), 1.0);
}

// The screen's colour for a surface. Call it where neighbouring pixels do too.
vec3 shade(Material surface, vec3 world) {
    float distance_m = distance(world, eye);
    vec3 look = (world - eye) / distance_m, normal = surface.normal, bounce = reflect(look, normal);
    float facing = clamp(-dot(normal, look), 0.0, 1.0), sunward = dot(normal, sun);
    float roughness = steadied(surface.roughness, normal), lacquer = steadied(0.05, normal);
    // Leaves stand for a whole crown, so the cards that carry them must not shade each other.
    vec3 tested = world + 13.0 * surface.translucency * sun;
    vec3 sunshine = sunshine_at(tested, normal);

    vec3 straight_on = mix(vec3(0.04), surface.albedo, surface.metal);
    vec3 mirrors = reflectance(straight_on, roughness, facing);
    vec3 matt = surface.albedo * (1.0 - surface.metal) * (1.0 - mirrors);
    float wrapped = (sunward + surface.translucency) / (1.0 + surface.translucency);
    float through = surface.translucency * (0.25 + pow(max(dot(look, sun), 0.0), 4.0));
    vec3 direct = matt * (max(wrapped, 0.0) + through) + glint(straight_on, roughness, normal, look);
    float left_to_film = surface.flooded * is_filmed;
    vec3 ambient = matt * from_sky(normal) + (1.0 - left_to_film) * mirrors * reflected(bounce, roughness);
    if (surface.coat > 0.0) {
        float coated = surface.coat * reflectance(vec3(0.045), 0.0, facing).r;
        direct = direct * (1.0 - coated) + surface.coat * glint(vec3(0.045), lacquer, normal, look);
        ambient = mix(ambient, reflected(bounce, lacquer), coated);
    }
    ambient *= surface.occlusion;
    vec3 light = hazed(sunshine * direct + ambient + surface.emission, look, distance_m);

    float clear = through_air(distance_m).g;
    float from_the_sky = clear * dot(ambient, LUMINANCE) / max(dot(light, LUMINANCE), 1e-5);
    vec3 dazzling = light + 3.5 * clear * surface.emission;  // a real lamp is far brighter than it is drawn
    sheen = vec4(left_to_film * clear * mirrors.g, glare(dazzling), from_the_sky, roughness);
    return displayed(light);
}

// The colour and the alpha of a pane, to be blended over what is behind it.
vec4 shade_glass(vec3 tint, float opacity, vec3 normal, vec3 world) {
    float distance_m = distance(world, eye), roughness = steadied(0.03, normal);
    vec3 look = (world - eye) / distance_m;
    float mirrors = reflectance(vec3(0.08), 0.0, clamp(-dot(normal, look), 0.0, 1.0)).r;  // of two faces
    vec3 sunshine = sunshine_at(world, normal);
    vec3 light = mirrors * reflected(reflect(look, normal), roughness)
        + sunshine * glint(vec3(0.08), roughness, normal, look)
        + opacity * (1.0 - mirrors) * linear(tint) * from_sky(normal);
    float alpha = clamp(max(mix(opacity, 1.0, mirrors), dot(light, LUMINANCE)), 1e-3, 1.0);
    sheen = vec4(0.0);
    return vec4(displayed(hazed(light / alpha, look, distance_m)), alpha);
}
#elif !defined(FINE)
vec3 shade(Material surface, vec3 world) {
    float distance_m = distance(world, eye);
    vec3 look = (world - eye) / distance_m, bounce = reflect(look, surface.normal);
    vec3 colour = surface.albedo * surface.occlusion * daylight(surface.normal);
    vec3 around = bounce.z > 0.0 ? sky_colour(bounce.z) : vec3(0.16);
    float gloss = max(surface.coat, square(1.0 - surface.roughness));
    float grazing = square(square(1.0 - abs(dot(surface.normal, look))));
    colour = mix(colour, around, gloss * (0.04 + 0.3 * grazing));
    colour += sunlight.rgb * gloss * 0.018 / (1.012 - dot(bounce, sun));
    return fogged(min(colour + surface.emission, 1.0), distance_m);
}

vec4 shade_glass(vec3 tint, float opacity, vec3 normal, vec3 world) {
    Material pane = material(tint, normal);
    pane.coat = 1.0;
    return vec4(shade(pane, world), opacity);
}
#endif
