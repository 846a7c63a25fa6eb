// What every shader knows of the moment. `outdoors.py` fills it.
layout(std140) uniform Frame {
    mat4 view_projection;
    vec4 viewport;           // in pixels: left, bottom, width and height
    vec4 eye_and_time;
    vec4 sun_and_fog;        // towards the sun, and fog for each metre
    vec4 display;            // the gear, the speed, the revs as a share, and the delta
    vec4 haze_and_overcast;  // the colour of the distance, or with FINE of a closed sky
    vec4 zenith_and_cover;   // the sky overhead, and the least alpha of a cut-out that is drawn
    vec4 sunlight;           // on a white surface that faces the sun
    vec4 water;              // the rain, and how wet the road is on the racing line and off it
    vec4 lens;               // x + y / distance is a depth from -1 to 1; z is a pixel's angle
    mat4 skylight;           // times a normal and 1, it is the light from all but the sun
    mat4 to_shadow_map[5];   // two of the cars, and three of the scenery
};
#define eye eye_and_time.xyz
#define time_s eye_and_time.w
#define sun sun_and_fog.xyz
#define overcast haze_and_overcast.w
#define is_filmed lens.w  // 1 if `develop.glsl` will finish the picture
#define rain water.x

const float PI = 3.14159265;
const vec3 UP = vec3(0.0, 0.0, 1.0);

uniform sampler2D noise;  // four fields that tile, each about 1/2 and deviating by 1/8

float square(float value) {
    return value * value;
}

// Three numbers from 0 to 1 that look random.
vec3 draws(int seed) {
    uvec3 bits = (uint(seed) + uvec3(1u, 7919u, 104729u)) * uvec3(2654435761u, 2246822519u, 3266489917u);
    bits = (bits ^ bits >> 15u) * 668265263u;
    bits = (bits ^ bits >> 13u) * 374761393u;
    return vec3((bits ^ bits >> 16u) >> 8u) / 16777216.0;
}

#if defined(FINE) && defined(FRAGMENT)
uniform sampler2D film_depth;

// How far ahead the surface at a pixel is. It can be asked once the film is resolved.
float ahead_at(ivec2 at) {
    return lens.y / (2.0 * texelFetch(film_depth, at, 0).r - 1.0 - lens.x);
}

// How much shows of mist, which thins over `depth_m` as it meets a surface.
float unhidden(float depth_m) {
    // The film keeps one depth for each pixel, so its neighbours must smooth an edge.
    const ivec2 ASIDE[4] = ivec2[](ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(-1, 1));
    ivec2 low = ivec2(viewport.xy), high = low + ivec2(viewport.zw) - 1;
    vec4 ahead_m;
    for (int tap = 0; tap < 4; tap++) ahead_m[tap] = ahead_at(clamp(ivec2(gl_FragCoord.xy) + ASIDE[tap], low, high));
    return dot(clamp((ahead_m - 1.0 / gl_FragCoord.w) / depth_m, 0.0, 1.0), vec4(0.45, 0.2, 0.25, 0.1));
}

// One of 16 shares, all of which any square of 4 by 4 pixels has.
float dither() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    int both = at.x ^ at.y;
    return (float((both & 1) << 3 | (at.y & 1) << 2 | (both & 2) | (at.y & 2) >> 1) + 0.5) / 16.0;
}
#endif
