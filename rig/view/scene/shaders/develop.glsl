// Finishes the picture with what `nearby.glsl` found, smoothed within each surface.
#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    gl_Position = vec4(corner, 0.0, 1.0);
}
#else
uniform sampler2D film_colour, film_sheen, film_nearby, film_glow;
layout(location = 0) out vec4 pixel;

// What a lens spreads from the brightest lights, none of it from another view of the film.
vec3 glow() {
    vec2 pixels = 2.0 * vec2(textureSize(film_glow, 0));
    vec3 total = vec3(0.0);
    for (int tap = 0; tap < 12; tap++) {
        float blur = max(float(tap / 4) * 1.3 + log2(viewport.w / 400.0), 0.0), wide = exp2(blur + 1.0);
        vec2 at = gl_FragCoord.xy + 1.2 * wide * (vec2(tap % 2, tap / 2 % 2) - 0.5);
        vec2 inside = 0.5 * viewport.zw - abs(at - viewport.xy - 0.5 * viewport.zw);
        float share = min(min(inside.x, inside.y) / wide - 3.0, 1.0);
        if (share > 0.0) total += share * textureLod(film_glow, at / pixels, blur).rgb;
    }
    return total * (0.014 + 0.02 * rain);
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy), low = ivec2(viewport.xy), high = low + ivec2(viewport.zw) - 1;
    vec4 gloss = texelFetch(film_sheen, at, 0);
    // The inverse of distance is linear across a plane, so a road seen edge-on is one surface.
    float nearness = 1.0 / ahead_at(at);
    vec2 after = 1.0 / vec2(ahead_at(min(at + ivec2(1, 0), high)), ahead_at(min(at + ivec2(0, 1), high))) - nearness;
    vec2 before = nearness - 1.0 / vec2(ahead_at(max(at - ivec2(1, 0), low)), ahead_at(max(at - ivec2(0, 1), low)));
    vec2 slope = mix(after, before, lessThan(abs(before), abs(after)));
    vec2 open = vec2(1e-4);
    vec4 mirrored = 1e-4 * vec4(0.5 * from_sky(UP), 1.0);
    for (int tap = 0; tap < 16 && gloss.x + gloss.z > 0.0; tap++) {
        ivec2 there = clamp(((at + 1) / 2 + ivec2(tap % 4, tap / 4) - 2) * 2, low, high);
        float off = abs(1.0 / ahead_at(there) - nearness - dot(slope, vec2(there - at))) / nearness;
        float weight = 1.0 / (1.0 + square(square(off / 0.025)));
        vec4 found = texelFetch(film_nearby, there / 2, 0);
        open += weight * vec2(found.a, 1.0);
        if (found.r >= 0.0) mirrored += weight * vec4(found.rgb, 1.0);
    }
    float closed = 1.0 - open.x / open.y;
    // Some sunlight goes too, as it does in the corners that a shadow map is too coarse for.
    vec3 light = linear(texelFetch(film_colour, at, 0).rgb);
    light *= 1.0 - closed * (gloss.z + 0.3 * min(8.0 * gloss.z, 1.0 - gloss.z));
    light += gloss.x * mirrored.rgb / mirrored.a * (1.0 - 0.5 * closed);
    pixel = vec4(encoded(1.0 - max(1.0 - light, 0.0) * exp(-glow())), 1.0);
}
#endif
