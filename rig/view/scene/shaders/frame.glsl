layout(std140) uniform Frame {
    mat4 view_projection;
    vec4 eye_and_time;
    vec4 sun_and_fog;  // towards the sun, and fog for each metre
    vec4 display;      // the gear, the speed, the revs as a share, and the delta
    mat4 to_shadow_map[2];
};
#define eye eye_and_time.xyz
#define time_s eye_and_time.w
#define sun sun_and_fog.xyz

const vec3 HAZE = vec3(0.76, 0.84, 0.92);
const vec3 ZENITH = vec3(0.20, 0.43, 0.82);

vec3 fogged(vec3 colour, float distance_m) {
    float thickness = distance_m * sun_and_fog.w;
    return mix(HAZE, colour, 1.0 / (1.0 + thickness + thickness * thickness));
}

vec3 sky_colour(float rise) {
    return mix(HAZE, ZENITH, 1.25 * rise / (rise + 0.3));
}

#if defined(FINE) && defined(FRAGMENT)
uniform sampler2DArrayShadow shadow_maps;

float lit_in_map(vec3 at, float layer) {
    float total = 0.0, texel = 0.7 / float(textureSize(shadow_maps, 0).x);
    for (int corner = 0; corner < 4; corner++) {
        vec2 aside = texel * vec2(corner % 2 * 2 - 1, corner / 2 * 2 - 1);
        total += texture(shadow_maps, vec4(at.xy * 0.5 + 0.5 + aside, layer, at.z * 0.5 + 0.5));
    }
    return total / 4.0;
}

// 1 in full sun. Each map fades into the next towards its edge.
float sunlit(vec3 world, vec3 normal) {
    vec3 near = (to_shadow_map[0] * vec4(world + 0.06 * normal, 1.0)).xyz;
    vec3 far = (to_shadow_map[1] * vec4(world + 0.5 * normal, 1.0)).xyz;
    float near_share = 1.0 - smoothstep(0.85, 0.98, max(abs(near.x), abs(near.y)));
    float far_share = 1.0 - smoothstep(0.8, 0.98, max(abs(far.x), abs(far.y)));
    float beyond = near_share < 1.0 && far_share > 0.0 ? mix(1.0, lit_in_map(far, 1.0), far_share) : 1.0;
    return near_share > 0.0 ? mix(beyond, lit_in_map(near, 0.0), near_share) : beyond;
}
#endif
