// Whatever never moves. Its light is already in its colour.
#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 texel;  // u, v and the layer
layout(location = 2) in vec4 colour;
uniform vec2 shift;  // keeps the grass under the camera
out vec3 world, at_texel;
out vec4 tint;

void main() {
    world = position + vec3(shift, 0.0);
    gl_Position = view_projection * vec4(world, 1.0);
    at_texel = texel;
    tint = colour;
}
#else
uniform sampler2DArray textures;
in vec3 world, at_texel;
in vec4 tint;
out vec4 pixel;

void main() {
#ifdef FINE
    vec4 surface = tint * texture(textures, at_texel, -0.8);  // keeps boards legible edge-on
    vec3 normal = normalize(cross(dFdx(world), dFdy(world)) + vec3(0.0, 0.0, 1e-12));
    float direct = 0.6 * max(dot(normal, sun), 0.0);  // the part of that light which a shadow takes
    surface.rgb *= 1.0 - (1.0 - sunlit(world, normal)) * direct / (0.55 + direct) * vec3(1.0, 0.96, 0.82);
#else
    vec4 surface = tint * texture(textures, at_texel);
#endif
    pixel = vec4(fogged(surface.rgb, 1.0 / gl_FragCoord.w), surface.a);
}
#endif
