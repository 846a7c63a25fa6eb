// The roles are those of `Role` in car_parts.py.
const int FRONT_WHEEL = 1, REAR_WHEEL = 2, STEERING_WHEEL = 3, OUTSIDE_ONLY = 4, MIRROR = 5;

vec3 lit(vec4 surface, vec3 facing, vec3 from_eye) {
    float distance_m = length(from_eye);
    vec3 look = from_eye / distance_m, n = normalize(facing);
    n = faceforward(n, look, n);
    vec3 colour = surface.rgb * (0.52 + 0.16 * n.z + 0.5 * max(dot(n, sun), 0.0));
    vec3 bounce = reflect(look, n);
    float grazing = 1.0 + dot(n, look), off_sun = 1.0 - dot(bounce, sun);
    vec3 around = bounce.z > 0.0 ? sky_colour(bounce.z) : vec3(0.16);
    grazing *= grazing;
    colour = mix(colour, around, surface.a * (0.04 + 0.3 * grazing * grazing));
    return fogged(colour + surface.a * 0.008 / (off_sun + 0.012), distance_m);
}

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 finish;  // a colour and its gloss; a negative red asks for paint
layout(location = 3) in vec4 joint;   // the pivot, or a mirror's u and v; and the role
layout(location = 4) in vec4 place;   // for each car: x, y, z and yaw
layout(location = 5) in vec4 angles;  // roll, steering, the wheels' turn, and the rim's
layout(location = 6) in vec4 paint;   // and opacity
layout(location = 7) in vec4 trim;    // and 1 if the camera is aboard
layout(location = 8) in vec2 tilt;    // the pitch and roll that the road gives it
#ifdef FINE
out vec3 facing, from_eye;
#else
vec3 facing, from_eye;  // it is lit here, which is far cheaper than at each pixel
#endif
out vec4 surface;
out vec4 glass;  // u, v, 1 on a live mirror, and opacity

mat2 turn(float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

void main() {
    int role = int(joint.w);
    bool aboard = trim.w > 0.0;
    vec3 p = position, n = normal;
    if (role >= FRONT_WHEEL && role <= STEERING_WHEEL) {
        p -= joint.xyz;
        if (role == STEERING_WHEEL) {
            p.yz = turn(-angles.w) * p.yz;
            n.yz = turn(-angles.w) * n.yz;
        } else {
            mat2 steering = turn(role == FRONT_WHEEL ? angles.y : 0.0);
            p.zx = turn(angles.z) * p.zx;
            n.zx = turn(angles.z) * n.zx;
            p.xy = steering * p.xy;
            n.xy = steering * n.xy;
        }
        p += joint.xyz;
    }
    p.yz = turn(angles.x) * (p.yz - vec2(0.0, 0.5)) + vec2(0.0, 0.5 + 0.7 * abs(sin(angles.x)));
    n.yz = turn(angles.x) * n.yz;
    p.yz = turn(tilt.y) * p.yz;
    n.yz = turn(tilt.y) * n.yz;
    p.zx = turn(tilt.x) * p.zx;
    n.zx = turn(tilt.x) * n.zx;
    vec3 world = place.xyz + vec3(turn(place.w) * p.xy, p.z);
    gl_Position = aboard && role == OUTSIDE_ONLY ? vec4(0, 0, 2, 1) : view_projection * vec4(world, 1);
    facing = vec3(turn(place.w) * n.xy, n.z);
    from_eye = world - eye;
    surface = vec4(finish.r >= 0.0 ? finish.rgb : finish.r > -1.5 ? paint.rgb : trim.rgb, finish.a);
    glass = vec4(joint.xy, aboard && role == MIRROR, paint.a);
#ifndef FINE
    surface.rgb = lit(surface, facing, from_eye);
#endif
}
#else
uniform sampler2D rear_view;
#ifdef FINE
in vec3 facing, from_eye;
#endif
in vec4 surface;
in vec4 glass;
out vec4 pixel;

void main() {
    pixel = vec4(surface.rgb, glass.w);
#ifdef FINE
    pixel.rgb = lit(surface, facing, from_eye);
#endif
    if (glass.z > 0.5) pixel.rgb = texelFetch(rear_view, ivec2(glass.xy * vec2(textureSize(rear_view, 0) - 1)), 0).rgb;
}
#endif
