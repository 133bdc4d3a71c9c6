/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where an output sample of a warp reads, and how much it covers there.
 * Positions are in pixels from the output's centre and from the picture's. */
#pragma once

#include "plan/filter/filters.h"
#include "plan/geometry/cameras/projections.h"

typedef struct {
  /* To the picture, or the camera's view of it; or to a mask from -1 to 1, and
   * by @second on from there. */
  CtsHomography first, second;
  CtsCamera camera;
  bool masked;
  bool sphere; /* a tap that is mirrored over a pole moves half a turn too */
  bool antialias;
  float half_size[2]; /* of the picture */
  CtsAddress address[2], mask_address[2];
  CtsFilter filter;
  float radius; /* the filter's */
  CtsCubic cubic; /* its kernel, unless it is Lanczos */
  int max_anisotropy;
} CtsWarp;

/* A pass's samples: sample i is at origin + step * i. */
typedef struct {
  float origin[2], step[2];
  float last[2]; /* the centre of the frame's last pixel */
} CtsGrid;

/* The picture in one source: position p is at offset + scale * p among its
 * samples, counted from the edge of sample @lo. */
typedef struct {
  int lo[2], size[2];
  int margin[2]; /* samples at each end that repeat others, as their taps would
                  */
  float scale[2], offset[2];
  /* For the corners between samples, by axis. The picture repeats after
   * @period, or never if that is 0; the first period has this @middle, and is a
   * mirror image past @mirror. */
  float period[2], frequency[2], middle[2], mirror[2];
  float corners[2][2]; /* the first and last whose taps need no folding */
} CtsSourceGrid;

/* The samples among which the address mode folds taps. */
CTS_INLINE int
cts_source_period (const CtsSourceGrid *plane, int a)
{
  return plane->size[a] - 2 * plane->margin[a];
}

/* The place in the first period that position @at repeats, along axis @a. */
CTS_INLINE float
cts_source_repeat (const CtsSourceGrid *plane, int a, float at)
{
  const float off = at - plane->middle[a];
  return at - plane->period[a] * floorf (off * plane->frequency[a] + .5f);
}

/* Takes such a place from the picture's mirror image to the picture. */
CTS_INLINE float
cts_source_mirror (const CtsSourceGrid *plane, int a, float at)
{
  return cts_minf (at, 2.f * plane->mirror[a] - at);
}

/* How far tap @i along axis @a is into its period of @period samples. It takes
 * no division, and no branch. */
CTS_INLINE int
cts_source_phase (const CtsSourceGrid *plane, int a, int i, int period)
{
  i -= plane->margin[a];
  i -= period * (int) floorf ((float) i * cts_reciprocal ((float) period));
  return i + (i < 0 ? period : (i >= period ? -period : 0));
}

/* Where the address mode puts tap @i along axis @a, or -1 for the border. */
CTS_INLINE int
cts_source_fold (const CtsWarp *warp, const CtsSourceGrid *plane, int a, int i)
{
  const CtsAddress address = warp->address[a];
  const int n = cts_source_period (plane, a), last = plane->size[a] - 1;
  const int phase =
      cts_source_phase (plane, a, i, address == CTS_ADDRESS_WRAP ? n : 2 * n);
  const int repeated = plane->margin[a] + MIN (phase, 2 * n - 1 - phase);
  const int clamped = address == CTS_ADDRESS_BORDER ? -1 : (i < 0 ? 0 : last);
  return i >= 0 && i <= last
      ? i
      : (cts_address_repeats (address) ? repeated : clamped);
}

/* Takes a tap to where the address modes put it. False if it is border. */
CTS_INLINE bool
cts_source_fold_tap (
    const CtsWarp *warp, const CtsSourceGrid *plane, int *x, int *y)
{
  const bool turns = warp->sphere &
      (cts_source_phase (plane, 1, *y, 2 * plane->size[1]) >= plane->size[1]);
  *x = cts_source_fold (
      warp, plane, 0, *x + (turns ? cts_source_period (plane, 0) / 2 : 0));
  *y = cts_source_fold (warp, plane, 1, *y);
  return (*x >= 0) & (*y >= 0);
}

/* Whether a pixel around @pos surely lies within @half of the centre along
 * axis @a. */
CTS_INLINE bool
cts_position_is_within (const CtsPosition *pos, int a, float half)
{
  /* Over half a pixel, a bend under 1 cannot double the slope. */
  return (fabsf (pos->at[a]) + fabsf (pos->jacobian[a][0]) +
                 fabsf (pos->jacobian[a][1]) <=
             half) &
      (fabsf (pos->bend[0]) + fabsf (pos->bend[1]) < 1.f);
}

/* How far the point @back pixels from @pos is short of the line where axis @a
 * reaches @edge, in output pixels. */
CTS_INLINE float
cts_edge_distance (
    const CtsPosition *pos, int a, float edge, const float back[2])
{
  const float gap = edge - pos->at[a];
  const float x = pos->jacobian[a][0] - gap * pos->bend[0];
  const float y = pos->jacobian[a][1] - gap * pos->bend[1];
  return (gap + x * back[0] + y * back[1]) *
      cts_reciprocal (cts_sqrt (x * x + y * y + 1e-30f));
}

/* The share of a pixel that is within @half of the centre along axis @a: a ramp
 * one output pixel wide at each edge. */
CTS_INLINE float
cts_edge_coverage (
    const CtsPosition *pos, int a, float half, const float back[2], bool hard)
{
  const float to_end = cts_edge_distance (pos, a, half, back);
  const float to_start = cts_edge_distance (pos, a, -half, back);
  if (hard)
    return to_start <= 0.f && to_end > 0.f ? 1.f : 0.f;
  return cts_saturate (
      cts_saturate (to_end + .5f) - cts_saturate (to_start + .5f));
}

/* Applies the address mode of axis @a to the position. At the picture's edge,
 * the taps do the rest; a mask has no taps of its own, so it all happens here.
 * Edges are judged @back pixels from the sample, which keeps the last chroma
 * sample of an odd side inside the frame. */
CTS_INLINE void
cts_position_address (CtsPosition *pos, const CtsWarp *warp, int a, float half,
    bool is_mask, const float back[2])
{
  const CtsAddress address = (is_mask ? warp->mask_address : warp->address)[a];
  float *jacobian = pos->jacobian[a], at = pos->at[a], gain = 1.f;

  if (address == CTS_ADDRESS_WRAP) {
    at -= 2.f * half * floorf ((at + half) * cts_reciprocal (2.f * half));
  } else if (address == CTS_ADDRESS_MIRROR) {
    at -= 4.f * half * floorf ((at + 3.f * half) * cts_reciprocal (4.f * half));
    if (is_mask && at < -half) {
      at = -2.f * half - at;
      gain = -1.f;
    }
  } else if (address == CTS_ADDRESS_CLAMP) {
    if (is_mask && fabsf (at) > half) {
      at = copysignf (half, at);
      gain = 0.f;
    }
  } else if (address == CTS_ADDRESS_AUTO || is_mask) {
    pos->coverage *= cts_edge_coverage (
        pos, a, half, back, warp->filter == CTS_FILTER_POINT);
  }
  pos->at[a] = cts_clampf (at, -CTS_FAR, CTS_FAR);
  jacobian[0] = cts_clampf (jacobian[0] * gain, -CTS_FAR, CTS_FAR);
  jacobian[1] = cts_clampf (jacobian[1] * gain, -CTS_FAR, CTS_FAR);
}

/* Whether the map is a single homography. */
CTS_INLINE bool
cts_warp_is_plain (const CtsWarp *warp)
{
  return !warp->masked && warp->camera.sensor == CTS_SENSOR_NONE;
}

/* Where sample @i lies along axis @a. */
CTS_INLINE float
cts_grid_position (const CtsGrid *grid, int a, int i)
{
  return grid->origin[a] + grid->step[a] * (float) i;
}

/* How far that is past the centre of the frame's last pixel. */
CTS_INLINE float
cts_grid_overhang (const CtsGrid *grid, int a, int i)
{
  return cts_maxf (cts_grid_position (grid, a, i) - grid->last[a], 0.f);
}

/* Where the output's position @px, @py lies in the camera's view, or with no
 * camera in the picture. The other arguments are as below. */
CTS_INLINE CtsPosition
cts_warp_view (
    const CtsWarp *warp, bool plain, float px, float py, const float back[2])
{
  CtsPosition pos = cts_position_project (&warp->first, px, py);

  if (!plain && warp->masked) {
    CTS_UNROLL
    for (int a = 0; a < 2; a++)
      if (!cts_position_is_within (&pos, a, 1.f))
        cts_position_address (&pos, warp, a, 1.f, true, back);
    cts_position_chain (&pos, &warp->second);
  }
  return pos;
}

/* Where it reads, before the picture's own address modes apply. */
CTS_INLINE CtsPosition
cts_warp_project (const CtsWarp *warp, bool plain, bool other_lens, float px,
    float py, const float back[2])
{
  CtsPosition pos = cts_warp_view (warp, plain, px, py, back);

  if (!plain && warp->camera.sensor != CTS_SENSOR_NONE)
    cts_camera_apply (&warp->camera, false, other_lens, &pos);
  return pos;
}

/* The position of sample @x, @y of a pass. Unless its coverage is 0, its
 * numbers are within CTS_FAR. @plain is cts_warp_is_plain(), or false. With
 * @other_lens, it is the second position of a sample whose first has a share
 * for one. */
CTS_INLINE CtsPosition
cts_warp_locate_on (const CtsWarp *warp, const CtsGrid *grid, bool plain,
    bool other_lens, int x, int y)
{
  const float px = cts_grid_position (grid, 0, x);
  const float py = cts_grid_position (grid, 1, y);
  const float back[2] = { cts_grid_overhang (grid, 0, x),
    cts_grid_overhang (grid, 1, y) };
  CtsPosition pos = cts_warp_project (warp, plain, other_lens, px, py, back);

  if (!cts_position_is_within (&pos, 0, warp->half_size[0]) ||
      !cts_position_is_within (&pos, 1, warp->half_size[1])) {
    CTS_UNROLL
    for (int a = 0; a < 2; a++)
      cts_position_address (&pos, warp, a, warp->half_size[a], false, back);
  }
  return pos;
}

CTS_INLINE CtsPosition
cts_warp_locate (
    const CtsWarp *warp, const CtsGrid *grid, bool plain, int x, int y)
{
  return cts_warp_locate_on (warp, grid, plain, false, x, y);
}
