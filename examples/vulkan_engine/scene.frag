#version 460
// Balls in the corner of a yard, lit as a simple game lights them: a sun, a flat ambient term, and no shadows.
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
layout(push_constant) uniform Camera {
  vec2 slopes;  // the tangents of half the field of view
  float near;
  float sideways;
};

vec3 eye = vec3(sideways, 1.2, 0), ray = vec3(place * slopes * vec2(1, -1), 1);
float ahead = 1e30;
vec3 normal, paint;

void plane(vec3 facing, float offset, vec3 its_paint) {
  const float t = (offset - dot(eye, facing)) / dot(ray, facing);
  if (t > 0 && t < ahead && eye.y + t * ray.y < 2.6) ahead = t, normal = facing, paint = its_paint;
}

void ball(vec2 at, float radius, vec3 its_paint) {
  const vec3 to = vec3(at.x, radius, at.y) - eye;
  const float along = dot(to, ray), room = along * along - dot(ray, ray) * (dot(to, to) - radius * radius);
  const float t = (along - sqrt(max(room, 0))) / dot(ray, ray);
  if (room > 0 && t < ahead) ahead = t, normal = (t * ray - to) / radius, paint = its_paint;
}

void main() {
  plane(vec3(0, 1, 0), 0, vec3(0.6));
  plane(vec3(0, 0, -1), -6.5, vec3(0.7, 0.65, 0.55));
  plane(vec3(1, 0, 0), -2.6, vec3(0.7, 0.15, 0.1));
  ball(vec2(-1.6, 5.4), 0.9, vec3(0.75));
  ball(vec2(0.3, 4.4), 0.55, vec3(0.15, 0.3, 0.7));
  ball(vec2(1.7, 5.7), 0.75, vec3(0.2, 0.6, 0.2));
  const vec3 lit = paint * (0.45 + 0.55 * max(dot(normal, normalize(vec3(0.5, 0.8, -0.4))), 0));
  colour = vec4(ahead < 1e30 ? lit : vec3(0.4, 0.6, 0.9), 1);
  gl_FragDepth = ahead < 1e30 ? near / ahead : 0;
}
