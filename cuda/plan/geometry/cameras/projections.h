/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The maps that are not homographies. A position in the view becomes a ray, is
 * turned, and lands on a sensor; or it is looked up in a table. */
#pragma once

#include "plan/geometry/cameras/cube.h"

typedef enum {
  CTS_SENSOR_NONE,
  CTS_SENSOR_TABLE,
  CTS_SENSOR_PINHOLE,
  CTS_SENSOR_FISHEYE,
  CTS_SENSOR_DUAL_FISHEYE,
  CTS_SENSOR_EQUIRECT,
  CTS_SENSOR_CUBE,
} CtsSensor;

typedef struct {
  CtsSensor sensor;
  CtsOutputProjection view;
  CtsHomography turn; /* from the view's rays to the camera's */
  float distortion[12]; /* in OpenCV's order */
  /* How far the lens sees: a radius on the plane z = 1 for a pinhole, and an
   * angle for a fisheye. */
  float limit;
  bool is_hard; /* no sample mixes two lenses, or a lens and the border */
  /* Of two fisheyes, the rear one first: x and y of the centre, and the pixels
   * to a radian. */
  float circles[2][3];
  CtsCube cube;
  CtsHomography to_picture; /* from the sensor's own units */

  /* Positions in the view count in nodes from the first. */
  const float *table; /* x, y of each, by rows */
  int table_size[2];
} CtsCamera;

CTS_INLINE CtsRay
cts_camera_ray (
    const CtsCamera *camera, CtsOutputProjection view, CtsPosition *pos)
{
  const float x = pos->at[0], y = pos->at[1];
  /* The ray, and its Jacobian along the view's x and y. */
  float v[3] = { x, y, 1.f }, dx[3] = { 1.f, 0.f, 0.f },
        dy[3] = { 0.f, 1.f, 0.f };

  if (view == CTS_OUTPUT_STEREOGRAPHIC) {
    v[2] = .5f * (1.f - x * x - y * y);
    dx[2] = -x;
    dy[2] = -y;
  } else if (view == CTS_OUTPUT_FISHEYE) {
    /* The radius is the angle from the axis, in half turns. */
    const float radius = cts_sqrt (x * x + y * y + 1e-24f);
    const float per_radius = cts_reciprocal (radius);
    const float gain = cts_sinpi (radius) * per_radius;
    v[0] = gain * x;
    v[1] = gain * y;
    v[2] = cts_sinpi (.5f - radius);
    const float bend = ((float) CTS_PI * v[2] - gain) * per_radius * per_radius;
    dx[0] = gain + bend * x * x;
    dx[1] = dy[0] = bend * x * y;
    dy[1] = gain + bend * y * y;
    dx[2] = (float) -CTS_PI * v[0];
    dy[2] = (float) -CTS_PI * v[1];
    cts_position_require (pos, radius <= 1.f);
  } else if (view != CTS_OUTPUT_FLAT) {
    /* x is the longitude, in half turns. */
    const float sine = cts_sinpi (x), cosine = cts_sinpi (.5f - fabsf (x));
    float level = 1.f;
    if (view == CTS_OUTPUT_EQUIRECT) {
      cts_position_require (pos, fabsf (y) <= .5f);
      v[1] = cts_sinpi (y);
      level = cts_sinpi (.5f - fabsf (y));
      dy[0] = (float) -CTS_PI * v[1] * sine;
      dy[1] = (float) CTS_PI * level;
      dy[2] = (float) -CTS_PI * v[1] * cosine;
    }
    v[0] = level * sine;
    v[2] = level * cosine;
    dx[0] = (float) CTS_PI * v[2];
    dx[2] = (float) -CTS_PI * v[0];
  }

  CtsRay ray;
  CTS_UNROLL
  for (int i = 0; i < 3; i++) {
    const float *m = camera->turn.m[i];
    const bool flat = view == CTS_OUTPUT_FLAT;
    const float along_x =
        flat ? m[0] : m[0] * dx[0] + m[1] * dx[1] + m[2] * dx[2];
    const float along_y =
        flat ? m[1] : m[0] * dy[0] + m[1] * dy[1] + m[2] * dy[2];
    ray.v[i] = m[0] * v[0] + (m[1] * v[1] + m[2] * v[2]);
    CTS_UNROLL
    for (int b = 0; b < 2; b++)
      ray.jacobian[b][i] =
          along_x * pos->jacobian[0][b] + along_y * pos->jacobian[1][b];
  }
  return ray;
}

/* Fades out over the last output pixel before a measure, which has @gap to go
 * and Jacobian of @x and @y, reaches its limit. */
CTS_INLINE void
cts_position_fade (
    const CtsCamera *camera, CtsPosition *pos, float gap, float x, float y)
{
  pos->to_rim = gap * cts_reciprocal (cts_sqrt (x * x + y * y + 1e-30f));
  pos->coverage *= camera->is_hard ? 1.f : cts_saturate (pos->to_rim);
  cts_position_require (pos, gap > 0.f);
}

CTS_INLINE float
cts_pinhole_denominator (const float k[12], float r2)
{
  return 1.f + r2 * (k[5] + r2 * (k[6] + r2 * k[7]));
}

/* OpenCV's radial factor at the squared radius @r2, and its slope in that. */
CTS_INLINE float
cts_pinhole_radial (const float k[12], float r2, float *jacobian)
{
  const float above = 1.f + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));
  const float below = cts_reciprocal (cts_pinhole_denominator (k, r2));
  const float factor = above * below;
  *jacobian = (k[0] + r2 * (2.f * k[1] + r2 * 3.f * k[4]) -
                  factor * (k[5] + r2 * (2.f * k[6] + r2 * 3.f * k[7]))) *
      below;
  return factor;
}

CTS_INLINE void
cts_sense_pinhole (const CtsCamera *camera, const CtsRay *ray, CtsPosition *pos)
{
  const float *k = camera->distortion;
  const float scale = cts_reciprocal (ray->v[2]);
  const float x = ray->v[0] * scale, y = ray->v[1] * scale, r2 = x * x + y * y;
  CTS_UNROLL
  for (int b = 0; b < 2; b++) {
    pos->jacobian[0][b] =
        (ray->jacobian[b][0] - x * ray->jacobian[b][2]) * scale;
    pos->jacobian[1][b] =
        (ray->jacobian[b][1] - y * ray->jacobian[b][2]) * scale;
  }
  cts_position_fade (camera, pos, .5f * (camera->limit * camera->limit - r2),
      x * pos->jacobian[0][0] + y * pos->jacobian[1][0],
      x * pos->jacobian[0][1] + y * pos->jacobian[1][1]);
  cts_position_require (pos, ray->v[2] > 0.f);

  float rise;
  const float radial = cts_pinhole_radial (k, r2, &rise);
  /* Both axes share the factor; what is left depends on r2 alone. */
  const float factor = radial + 2.f * (k[2] * y + k[3] * x);
  const float at[2] = { x * factor + r2 * (k[3] + k[8] + r2 * k[9]),
    y * factor + r2 * (k[2] + k[10] + r2 * k[11]) };
  const float gx = 2.f * (x * rise + k[3] + k[8] + 2.f * r2 * k[9]);
  const float gy = 2.f * (y * rise + k[2] + k[10] + 2.f * r2 * k[11]);
  const float jacobian[2][2] = { { factor + x * (2.f * k[3] + gx),
                                     2.f * k[2] * x + y * gx },
    { 2.f * k[3] * y + x * gy, factor + y * (2.f * k[2] + gy) } };
  cts_position_move (pos, at, jacobian);
}

/* The radius at which a fisheye shows the angle @theta, and its slope. */
CTS_INLINE float
cts_fisheye_radius (const float k[12], float theta, float *jacobian)
{
  const float t = theta * theta;
  *jacobian = 1.f +
      t * (3.f * k[0] + t * (5.f * k[1] + t * (7.f * k[2] + t * 9.f * k[3])));
  return theta * (1.f + t * (k[0] + t * (k[1] + t * (k[2] + t * k[3]))));
}

/* Returns the angle from the axis. With @bounded, fades out at the limit. */
CTS_INLINE float
cts_sense_fisheye (
    const CtsCamera *camera, const CtsRay *ray, bool bounded, CtsPosition *pos)
{
  const float *v = ray->v;
  const float off_axis = cts_sqrt (v[0] * v[0] + v[1] * v[1] + 1e-24f);
  const float per_off_axis = cts_reciprocal (off_axis);
  const float per_length2 = cts_reciprocal (off_axis * off_axis + v[2] * v[2]);
  const float outward[2] = { v[0] * per_off_axis, v[1] * per_off_axis };
  const float theta = cts_atan2 (off_axis, v[2]);
  float rise, theta_slope[2];
  const float radius = cts_fisheye_radius (camera->distortion, theta, &rise);

  CTS_UNROLL
  for (int b = 0; b < 2; b++) {
    const float *d = ray->jacobian[b];
    const float away = outward[0] * d[0] + outward[1] * d[1];
    theta_slope[b] = (v[2] * away - off_axis * d[2]) * per_length2;
    pos->at[b] = radius * outward[b];
    CTS_UNROLL
    for (int a = 0; a < 2; a++)
      pos->jacobian[a][b] = outward[a] * rise * theta_slope[b] +
          radius * per_off_axis * (d[a] - outward[a] * away);
  }
  if (bounded)
    cts_position_fade (
        camera, pos, camera->limit - theta, theta_slope[0], theta_slope[1]);
  return theta;
}

/* A ray goes to the lens that faces it, or with @other to the one that does
 * not. */
CTS_INLINE void
cts_sense_dual_fisheye (
    const CtsCamera *camera, CtsRay ray, bool other, CtsPosition *pos)
{
  const float quarter = (float) (CTS_PI / 2), overlap = camera->limit - quarter;
  const bool forward = (ray.v[2] >= 0.f) != other;
  const float side = forward ? 1.f : -1.f;
  CTS_UNROLL
  for (int i = 0; i < 3; i += 2) {
    ray.v[i] *= side;
    ray.jacobian[0][i] *= side;
    ray.jacobian[1][i] *= side;
  }
  const float theta = cts_sense_fisheye (camera, &ray, overlap < -1e-6f, pos);
  float circle[3];
  CTS_UNROLL
  for (int i = 0; i < 3; i++) {
    const float rear = camera->circles[0][i], front = camera->circles[1][i];
    circle[i] = forward ? front : rear;
  }
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    pos->at[a] = circle[a] + circle[2] * pos->at[a];
    pos->jacobian[a][0] *= circle[2];
    pos->jacobian[a][1] *= circle[2];
  }
  pos->face = forward;
  if (overlap > 1e-6f && !camera->is_hard)
    pos->lens_ramp = .5f + .5f * (theta - quarter) * cts_reciprocal (overlap);
  pos->other_lens = cts_saturate (pos->lens_ramp);
}

/* Longitude, and latitude downwards. */
CTS_INLINE void
cts_sense_equirect (const CtsRay *ray, CtsPosition *pos)
{
  const float *v = ray->v;
  const float level2 = v[0] * v[0] + v[2] * v[2] + 1e-24f,
              level = cts_sqrt (level2);
  const float per_level2 = cts_reciprocal (level2);
  const float per_length2 = cts_reciprocal (level2 + v[1] * v[1]);
  pos->at[0] = cts_atan2 (v[0], v[2]);
  pos->at[1] = cts_atan2 (v[1], level);
  CTS_UNROLL
  for (int b = 0; b < 2; b++) {
    const float *d = ray->jacobian[b];
    const float away = (v[0] * d[0] + v[2] * d[2]) * level * per_level2;
    /* At a pole a pixel spans every longitude, and no more. */
    pos->jacobian[0][b] = cts_clampf ((v[2] * d[0] - v[0] * d[2]) * per_level2,
        (float) -CTS_PI, (float) CTS_PI);
    pos->jacobian[1][b] = (level * d[1] - v[1] * away) * per_length2;
  }
}

/* The step from @node towards its neighbour along axis @a, as a slope. Returns
 * its size, or infinity where there is no neighbour. */
CTS_INLINE float
cts_table_step (const CtsCamera *camera, const int node[2], int a,
    int direction, float step[2])
{
  const int next = node[a] + direction, width = camera->table_size[0];
  const float *here = camera->table + 2 * ((int64_t) node[1] * width + node[0]);
  const bool there = next >= 0 && next < camera->table_size[a];
  const float *neighbour =
      there ? here + 2 * direction * (a ? width : 1) : here;
  step[0] = (neighbour[0] - here[0]) * (float) direction;
  step[1] = (neighbour[1] - here[1]) * (float) direction;
  const float size = fabsf (step[0]) + fabsf (step[1]);
  return there && size < CTS_FAR ? size : INFINITY;
}

/* Bilinear between nodes. Maps mark holes with NaN or a far position, and may
 * jump; there a node goes on as it came, and does not slide across the jump. */
CTS_INLINE void
cts_sense_table (const CtsCamera *camera, CtsPosition *pos)
{
  const int width = camera->table_size[0];
  int node[2], towards[2];
  float offset[2], at[2], jacobian[2][2];
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    const float last = (float) (camera->table_size[a] - 1);
    const float position = cts_clampf (pos->at[a], -.5f, last + .5f);
    node[a] = (int) cts_clampf (floorf (position + .5f), 0.f, last);
    offset[a] = position - (float) node[a];
    towards[a] = offset[a] < 0.f ? -1 : 1;
  }
  const float *here = camera->table + 2 * ((int64_t) node[1] * width + node[0]);

  bool smooth = true;
  float tolerance = 2.f;
  CTS_UNROLL
  for (int b = 0; b < 2; b++) {
    float ahead[2], behind[2];
    const float size_ahead =
        cts_table_step (camera, node, b, towards[b], ahead);
    const float size_behind =
        cts_table_step (camera, node, b, -towards[b], behind);
    const bool jumps =
        size_ahead == INFINITY || size_ahead > 4.f * size_behind + 2.f;
    smooth &= !jumps;
    tolerance += size_ahead;
    CTS_UNROLL
    for (int a = 0; a < 2; a++)
      jacobian[a][b] =
          !jumps ? ahead[a] : (size_behind < INFINITY ? behind[a] : 0.f);
  }

  const float *across =
      smooth ? here + 2 * (towards[1] * width + towards[0]) : here;
  CTS_UNROLL
  for (int a = 0; a < 2; a++) {
    const float twist = across[a] - here[a] -
        jacobian[a][0] * (float) towards[0] -
        jacobian[a][1] * (float) towards[1];
    at[a] = here[a] + jacobian[a][0] * offset[0] + jacobian[a][1] * offset[1] +
        (smooth && fabsf (twist) < tolerance
                ? twist * fabsf (offset[0] * offset[1])
                : 0.f);
  }
  cts_position_move (pos, at, (const float (*)[2]) jacobian);
  cts_position_require (pos, fabsf (at[0]) + fabsf (at[1]) < CTS_FAR);
}

/* Whether positions alone are cheap, and change smoothly with the view's. */
CTS_INLINE bool
cts_camera_is_lens (const CtsCamera *camera)
{
  return camera->view == CTS_OUTPUT_FLAT &&
      (camera->sensor == CTS_SENSOR_PINHOLE ||
          camera->sensor == CTS_SENSOR_FISHEYE);
}

/* Whether the sensor leaves no direction unseen, and yet touches the picture's
 * edges. */
CTS_INLINE bool
cts_camera_has_faces (const CtsCamera *camera)
{
  return camera->sensor == CTS_SENSOR_DUAL_FISHEYE ||
      camera->sensor == CTS_SENSOR_CUBE;
}

/* Takes @pos from the view to the picture. @is_lens is cts_camera_is_lens(),
 * or false. */
CTS_INLINE void
cts_camera_apply (
    const CtsCamera *camera, bool is_lens, bool other_lens, CtsPosition *pos)
{
  if (!is_lens && camera->sensor == CTS_SENSOR_TABLE) {
    cts_sense_table (camera, pos);
  } else {
    const CtsRay ray =
        cts_camera_ray (camera, is_lens ? CTS_OUTPUT_FLAT : camera->view, pos);
    if (camera->sensor == CTS_SENSOR_PINHOLE)
      cts_sense_pinhole (camera, &ray, pos);
    else if (is_lens || camera->sensor == CTS_SENSOR_FISHEYE)
      cts_sense_fisheye (camera, &ray, true, pos);
    else if (camera->sensor == CTS_SENSOR_DUAL_FISHEYE)
      cts_sense_dual_fisheye (camera, ray, other_lens, pos);
    else if (camera->sensor == CTS_SENSOR_CUBE)
      cts_sense_cube (&camera->cube, &ray, pos);
    else
      cts_sense_equirect (&ray, pos);
  }
  /* Edges are curved from here on; only their nearest part is found. */
  pos->bend[0] = pos->bend[1] = 0.f;
  cts_position_chain (pos, &camera->to_picture);
}
