// Shadows and skid marks, which lie on the ground, and smoke and lamps, which are IN_AIR and face the eye.
#ifdef VERTEX
layout(location = 0) in vec3 centre;
layout(location = 1) in vec4 shape;  // half its length and width, its heading, and its layer
layout(location = 2) in vec4 colour;
layout(location = 3) in vec4 life;   // birth, span (0 for ever), growth, and 1 if it is upright
#define slope life.xz                // east and north, of what lies on the ground for ever
out vec3 at_texel;
out vec4 tint;

const vec2 CORNERS[6] = vec2[](
    vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(-1, 1));

void main() {
    vec2 corner = CORNERS[gl_VertexID % 6];
    float age = life.y > 0.0 ? (time_s - life.x) / life.y : 0.0;
    vec2 half_size = age >= 0.0 && age < 1.0 ? shape.xy + life.z * sqrt(age) : vec2(0.0);
    vec3 along = vec3(cos(shape.z), sin(shape.z), 0.0), across = vec3(-along.y, along.x, 0.0);
    vec3 middle = centre;
    float distance_m = distance(centre, eye), strength = 1.0 - age;
    if (life.w > 0.0) {
        along = normalize(cross(vec3(0, 0, 1), eye - centre + 1e-3));
        across = vec3(0, 0, 1);
        middle.z += 0.8 * (half_size.y - shape.y);
        // A puff that fills the picture would only hide the road.
        half_size *= step(1.2 * half_size.x, distance_m);
        strength *= smoothstep(1.2, 3.0, distance_m / max(half_size.x, 0.01));
    } else {
        along.z = dot(along.xy, slope);
        across.z = dot(across.xy, slope);
    }
    vec3 world = middle + along * corner.x * half_size.x + across * corner.y * half_size.y;
    gl_Position = view_projection * vec4(world, 1.0);
    at_texel = vec3(corner * 0.49 + 0.5, shape.w);
    bool is_lamp = life.w > 0.0 && life.y == 0.0;
    tint = vec4(is_lamp ? colour.rgb : shade_mist(colour.rgb, middle), colour.a * strength);
}
#else
uniform sampler2DArray textures;
in vec3 at_texel;
in vec4 tint;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = tint * texture(textures, at_texel);
#if defined(FINE) && defined(IN_AIR)
    pixel.a *= unhidden(0.25);
#elif defined(FINE)
    sheen = vec4(0.0, 0.0, 0.0, pixel.a);  // under a car, a wet road has no sky to mirror
#endif
}
#endif
