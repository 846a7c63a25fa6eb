#version 330 core
layout(std140) uniform Frame {
    mat4 view_projection;
    vec4 eye_and_time;
    vec4 sun_and_fog;  // towards the sun, and fog for each metre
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
