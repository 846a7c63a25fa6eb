// A dome at the far plane, with a sun and a flat layer of cloud.
#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 texel;
out vec3 direction;
flat out float layer;

void main() {
    gl_Position = (view_projection * vec4(position, 0.0)).xyww;
    direction = position;
    layer = texel.z;
}
#else
uniform sampler2DArray textures;
in vec3 direction;
flat in float layer;
out vec4 pixel;

void main() {
    vec3 way = normalize(direction);
    float rise = max(way.z, 0.0);
    vec3 colour = sky_colour(rise);
#ifdef FINE
    vec4 cloud = texture(textures, vec3(way.xy / (rise + 0.16) * 0.17, layer));
    colour = mix(colour, cloud.rgb, cloud.a * smoothstep(0.015, 0.16, rise));
#endif
    float off_sun = 1.0 - dot(way, sun);
    pixel = vec4(colour + vec3(1.0, 0.9, 0.7) * (0.0006 / (off_sun + 0.0003)), 1.0);
}
#endif
