// Whatever never moves. With CUT_OUT it has holes, with WET it has been rained on, and with EXACT
// it keeps its own colour. The kinds are those of `SurfaceKind` in finishes.py.
const float SOLID = 0.0, PAVED = 1.0, SOIL = 2.0, GLAZED = 3.0, GLOWING = 4.0, LEAVES = 6.0;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 texel;  // u, v and the layer
layout(location = 2) in vec4 colour;
layout(location = 3) in vec4 normal_and_line;
uniform vec2 shift;          // keeps the grass under the camera
uniform vec4 finishes[128];  // each layer's kind, roughness, metal and relief
#define passed out
#else
#define passed in
#endif

passed vec3 at_texel;
passed vec4 tint;
#ifdef FINE
passed vec3 world;
passed vec4 facing;  // and how wet it is
flat passed vec4 finish;
#elif defined(WET)
passed vec4 soaked;  // x, y, how wet the paving is, and the eye's height above it
#endif

#ifdef VERTEX
void main() {
    vec3 placed = position + vec3(shift, 0.0);
    vec4 of_layer = finishes[int(texel.z + 0.5)];
    gl_Position = view_projection * vec4(placed, 1.0);
    at_texel = texel;
    tint = colour;
    float wet = mix(water.z, water.y, normal_and_line.w);
#ifdef FINE
    world = placed;
    facing = vec4(normal_and_line.xyz, wet);
    finish = of_layer;
#elif defined(WET)
    bool is_paved = of_layer.x == PAVED;
    soaked = vec4(placed.xy, is_paved ? wet : 0.0, dot(eye - placed, normal_and_line.xyz));
    tint.rgb *= 1.0 - min(3.0 * wet, 1.0) * (is_paved ? 0.42 : 0.13);
#endif
#if !defined(FINE) && !defined(EXACT)
    if (of_layer.x != GLOWING) tint.rgb *= daylight(normal_and_line.xyz);
#endif
}
#else
uniform sampler2DArray textures;
layout(location = 0) out vec4 pixel;

const float PUDDLES_M = 47.0;  // after which they repeat

// How much of a pixel is under standing water, where the road dips by so much.
float puddle(float dip, float wet) {
    return clamp(16.0 * (dip + 0.2 * wet * wet - 0.76), 0.0, 1.0) * clamp(4.0 * wet - 0.6, 0.0, 1.0);
}

#if defined(DEPTH_ONLY)
void main() {
    if (texture(textures, at_texel).a < 0.45) discard;
}
#elif defined(EXACT)
void main() {
    pixel = vec4(tint.rgb, tint.a * exp(-0.5 * sun_and_fog.w / gl_FragCoord.w));
#ifdef FINE
    sheen = vec4(0.0, 0.0, 0.0, pixel.a);  // so that no reflection is laid over it
#endif
}
#elif defined(FINE)
// Samples along the pixel's footprint, so that a road or a board stays sharp when seen edge-on.
vec4 sharp_texel(vec2 across, vec2 up) {
    bool is_wide = dot(across, across) > dot(up, up);
    vec2 along = (is_wide ? across : up) / 4.0, aside = is_wide ? up : across;
    vec4 total = vec4(0.0);
    for (float tap = -1.5; tap < 2.0; tap++)
        total += textureGrad(textures, vec3(at_texel.xy + tap * along, at_texel.z), along, 0.8 * aside);
    return total / 4.0;
}

// Tilts a normal as if the texture's light parts stood out.
vec3 embossed(vec3 normal, float relief_m, vec2 across, vec2 up, vec3 across_m, vec3 up_m) {
    float here = textureGrad(textures, at_texel, across, up).g;
    vec2 rise = vec2(
        textureGrad(textures, at_texel + vec3(across, 0.0), across, up).g,
        textureGrad(textures, at_texel + vec3(up, 0.0), across, up).g) - here;
    vec3 first = cross(up_m, normal), second = cross(normal, across_m);
    float area = dot(across_m, first);
    return normalize((abs(area) + 1e-12) * normal - sign(area) * relief_m * (rise.x * first + rise.y * second));
}

void main() {
    vec2 across = dFdx(at_texel.xy), up = dFdy(at_texel.xy);
    vec3 across_m = dFdx(world), up_m = dFdy(world), normal = normalize(facing.xyz);
    vec4 texel = sharp_texel(across, up);
    float kind = finish.x, cover = tint.a * (kind == GLAZED ? 1.0 : texel.a);
#ifdef CUT_OUT
    if (kind == LEAVES) {  // they must not thin out as the texture shrinks
        float shrunk = log2(float(textureSize(textures, 0).x) * min(length(across), length(up)) + 1e-6);
        cover *= 1.0 + 0.12 * max(shrunk, 0.0);
        vec3 to_eye = normalize(eye - world);
        cover *= smoothstep(0.05, 0.3, abs(dot(normalize(cross(across_m, up_m)), to_eye)));  // edge-on
        normal = normalize(normal + 0.8 * to_eye);  // the side of a crown that is seen faces the eye
        cover = clamp((cover - 0.45) / max(fwidth(cover), 0.05) + 0.5, 0.0, 1.0);
    } else if (!gl_FrontFacing) {
        normal.xy = -normal.xy;
    }
#endif
    Material surface = material(tint.rgb * texel.rgb, normal);
    surface.roughness = finish.y;
    surface.metal = finish.z;
    float grain = texture(noise, world.xy / 173.0).a;  // which hides the texture's repeats
    if (kind == PAVED) surface.albedo *= 0.75 + 0.5 * grain;
    if (kind == SOIL) surface.albedo *= 1.0 + (grain - 0.5) * vec3(1.5, 1.0, 0.8);
    if (kind == GLOWING) surface.emission = 0.6 * surface.albedo;
    if (kind == LEAVES) surface.translucency = 0.45;
    if (kind == GLAZED) {
        surface.roughness = mix(0.06, finish.y, texel.a);
        surface.metal = mix(0.55, finish.z, texel.a);
    }
    float relief_m = finish.w;
#ifdef WET
    float damp = smoothstep(0.0, 0.35, facing.w), pool = puddle(texture(noise, world.xy / PUDDLES_M).b, facing.w);
    pool *= smoothstep(0.985, 0.997, normal.z);  // none stands on a slope
    surface.albedo *= 1.0 - damp * (kind == PAVED ? 0.58 : kind == SOIL ? 0.35 : 0.15);
    if (kind == PAVED) {
        float film = surface.flooded = max(smoothstep(0.08, 0.7, facing.w + 0.9 * (grain - 0.5) * damp), pool);
        float stones = dot(texel.rgb / textureLod(textures, at_texel, 6.0).rgb, LUMINANCE) - 1.0;
        surface.roughness = mix(finish.y, mix(clamp(0.22 + 0.5 * stones, 0.1, 0.4), 0.03, pool), film);
        relief_m *= (1.0 - 0.7 * film) * (1.0 - pool);
    } else if (kind == SOLID) {
        surface.roughness *= 1.0 - 0.35 * damp;
    }
#endif
    if (finish.w > 0.0) surface.normal = embossed(normal, relief_m, across, up, across_m, up_m);
    pixel = vec4(shade(surface, world), cover);
#ifdef CUT_OUT
    if (cover < zenith_and_cover.w) discard;
#endif
}
#else
void main() {
    vec4 texel = texture(textures, at_texel);
    vec3 colour = tint.rgb * texel.rgb;
    float distance_m = 1.0 / gl_FragCoord.w;
#ifdef CUT_OUT
    // Shrinking a texture blurs its alpha, which would thin out far trees.
    if (texel.a < max(0.5 - distance_m / 1000.0, 0.3)) discard;
#endif
#ifdef WET
    float pool = puddle(textureLod(noise, soaked.xy / PUDDLES_M, 0.0).b, soaked.z);
    float grazing = square(square(1.0 - clamp(soaked.w * gl_FragCoord.w, 0.0, 1.0)));
    float mirrors = grazing * (min(0.7 * soaked.z, 0.5) + pool * 12.0 / (distance_m + 30.0));
    colour = mix(colour, haze_and_overcast.rgb, mirrors);
#endif
    pixel = vec4(fogged(colour, distance_m), tint.a * texel.a);
}
#endif
#endif
