/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row's positions from plan/geometry/warp-map.h, in loops left to the
 * compiler's vectoriser. For its sake each works on a copy of the map, in which
 * the choices that it was picked for are constants. */
#include <immintrin.h>
#include <string.h>

/* First, so that plan/geometry/cameras/projections.h calls these. */
#define CTS_VECTOR_MATH

#include "host/warp/row.h"

/* Where @height rows from this one lie. A homography keeps lines straight, so
 * the corners speak for them all. While the depth changes by less than a factor
 * of 2, no slope in between is over twice the corners' greatest. */
static CtsWarpPlace
place_rows (const CtsWarpRow *row, int height)
{
  const CtsWarp *warp = &row->step->warp;
  const CtsGrid *grid = &row->pass->grid;
  float lo[2] = { INFINITY, INFINITY }, hi[2] = { -INFINITY, -INFINITY };
  float margin[2] = { 0.f, 0.f };
  if (!cts_warp_is_plain (warp))
    return CTS_WARP_UNKNOWN;

  for (int k = 0; k < (height > 1 ? 4 : 2); k++) {
    const float x =
        cts_grid_position (grid, 0, row->x + k % 2 * (CTS_WARP_WIDTH - 1));
    const float y = cts_grid_position (grid, 1, row->y + k / 2 * (height - 1));
    const CtsPosition pos = cts_position_project (&warp->first, x, y);
    const float bend = fabsf (pos.bend[0]) * grid->step[0] * CTS_WARP_WIDTH +
        fabsf (pos.bend[1]) * grid->step[1] * CTS_WARP_HEIGHT;
    if (pos.coverage == 0.f || !(bend < .5f))
      return CTS_WARP_UNKNOWN;
    for (int a = 0; a < 2; a++) {
      lo[a] = MIN (lo[a], pos.at[a]);
      hi[a] = MAX (hi[a], pos.at[a]);
      margin[a] += fabsf (pos.jacobian[a][0]) + fabsf (pos.jacobian[a][1]);
    }
  }

  CtsWarpPlace place = CTS_WARP_WITHIN;
  for (int a = 0; a < 2; a++) {
    const float half = warp->half_size[a];
    /* Chroma's edges are judged up to a pixel away. */
    if (warp->address[a] == CTS_ADDRESS_AUTO &&
        MAX (lo[a], -hi[a]) > half + 3.f * margin[a])
      return CTS_WARP_BEYOND;
    if (!(MAX (-lo[a], hi[a]) + margin[a] <= half))
      place = CTS_WARP_UNKNOWN;
  }
  return place;
}

CTS_INLINE void
locate_within (CtsWarpRow *row, bool with_jacobian)
{
  const CtsHomography map = row->step->warp.first;
  const CtsGrid grid = row->pass->grid;
  const int left = row->x;
  const float y = cts_grid_position (&grid, 1, row->y);
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const CtsPosition pos =
        cts_position_project (&map, cts_grid_position (&grid, 0, left + i), y);
    if (with_jacobian)
      cts_warp_row_set (row, i, pos);
    row->at[0][i] = pos.at[0];
    row->at[1][i] = pos.at[1];
    row->edge[i] = 1.f;
  }
}

/* These take a row through cts_warp_locate_on() in stages. Each stage has a
 * loop for each of its own choices, so any of them go together. */

/* Each position's `bend`, which a row does not keep and address modes need. */
typedef float Bends[2][CTS_WARP_WIDTH];

CTS_INLINE CtsPosition
get_position (const CtsWarpRow *row, Bends bends, int i)
{
  CtsPosition pos = cts_warp_row_get (row, i);
  pos.other_lens = row->other_lens[i];
  pos.lens_ramp = -CTS_FAR;
  pos.bend[0] = bends[0][i];
  pos.bend[1] = bends[1][i];
  return pos;
}

CTS_INLINE void
set_position (CtsWarpRow *row, Bends bends, int i, CtsPosition pos)
{
  cts_warp_row_set (row, i, pos);
  bends[0][i] = pos.bend[0];
  bends[1][i] = pos.bend[1];
}

static void
project_first (CtsWarpRow *row, Bends bends)
{
  const CtsHomography map = row->step->warp.first;
  const CtsGrid grid = row->pass->grid;
  const int left = row->x;
  const float y = cts_grid_position (&grid, 1, row->y);
  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++)
    set_position (row, bends, i,
        cts_position_project (&map, cts_grid_position (&grid, 0, left + i), y));
}

static void
project_second (CtsWarpRow *row, Bends bends)
{
  const CtsHomography map = row->step->warp.second;
  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    CtsPosition pos = get_position (row, bends, i);
    cts_position_chain (&pos, &map);
    set_position (row, bends, i, pos);
  }
}

/* The choices that a camera's loop is made for. */
typedef struct {
  CtsSensor sensor;
  bool other_lens, is_hard; /* for two fisheyes */
  bool is_equiangular; /* for a cube */
} Kind;

CTS_INLINE void
apply_view (CtsWarpRow *row, Kind kind, CtsOutputProjection view, Bends bends)
{
  CtsCamera camera = row->step->warp.camera;
  camera.sensor = kind.sensor;
  camera.view = view;
  if (kind.sensor == CTS_SENSOR_DUAL_FISHEYE)
    camera.is_hard = kind.is_hard;
  camera.cube.is_equiangular = kind.is_equiangular;
  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    CtsPosition pos = get_position (row, bends, i);
    cts_camera_apply (&camera, false, kind.other_lens, &pos);
    set_position (row, bends, i, pos);
  }
}

/* Does nothing if the row is not of this @kind. */
CTS_INLINE void
apply_as (CtsWarpRow *row, Kind kind, Bends bends)
{
  const CtsCamera *camera = &row->step->warp.camera;
  if (camera->sensor != kind.sensor || row->is_other_lens != kind.other_lens ||
      (kind.sensor == CTS_SENSOR_DUAL_FISHEYE &&
          camera->is_hard != kind.is_hard) ||
      (kind.sensor == CTS_SENSOR_CUBE &&
          camera->cube.is_equiangular != kind.is_equiangular))
    return;

  if (kind.sensor == CTS_SENSOR_TABLE || camera->view == CTS_OUTPUT_FLAT)
    apply_view (row, kind, CTS_OUTPUT_FLAT, bends);
  else if (camera->view == CTS_OUTPUT_EQUIRECT)
    apply_view (row, kind, CTS_OUTPUT_EQUIRECT, bends);
  else if (camera->view == CTS_OUTPUT_CYLINDRICAL)
    apply_view (row, kind, CTS_OUTPUT_CYLINDRICAL, bends);
  else if (camera->view == CTS_OUTPUT_STEREOGRAPHIC)
    apply_view (row, kind, CTS_OUTPUT_STEREOGRAPHIC, bends);
  else
    apply_view (row, kind, CTS_OUTPUT_FISHEYE, bends);
}

#define KIND(name, ...) ((Kind){ .sensor = CTS_SENSOR_##name, __VA_ARGS__ })

static void
apply_camera (CtsWarpRow *row, Bends bends)
{
  apply_as (row, KIND (TABLE, ), bends);
  apply_as (row, KIND (PINHOLE, ), bends);
  apply_as (row, KIND (FISHEYE, ), bends);
  apply_as (row, KIND (EQUIRECT, ), bends);
  apply_as (row, KIND (DUAL_FISHEYE, .other_lens = false), bends);
  apply_as (row, KIND (DUAL_FISHEYE, .other_lens = true), bends);
  apply_as (row, KIND (DUAL_FISHEYE, .is_hard = true), bends);
  apply_as (row, KIND (CUBE, .is_equiangular = false), bends);
  apply_as (row, KIND (CUBE, .is_equiangular = true), bends);
}

CTS_INLINE void
address_as (CtsWarpRow *row, int a, bool is_mask, CtsAddress address,
    CtsFilter filter, Bends bends)
{
  const CtsWarp warp = { .address = { address, address },
    .mask_address = { address, address },
    .filter = filter };
  const CtsGrid grid = row->pass->grid;
  const float half = is_mask ? 1.f : row->step->warp.half_size[a];
  const int left = row->x, y = row->y;
  CTS_INDEPENDENT
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    const float back[2] = { cts_grid_overhang (&grid, 0, left + i),
      cts_grid_overhang (&grid, 1, y) };
    CtsPosition pos = get_position (row, bends, i);
    if (!cts_position_is_within (&pos, a, half))
      cts_position_address (&pos, &warp, a, half, is_mask, back);
    cts_warp_row_set (row, i, pos);
  }
}

/* The picture leaves `border` to its taps, as it does `clamp`. */
CTS_INLINE void
address_axis (CtsWarpRow *row, int a, bool is_mask, Bends bends)
{
  const CtsWarp *warp = &row->step->warp;
  const CtsAddress address = (is_mask ? warp->mask_address : warp->address)[a];
  if (address == CTS_ADDRESS_WRAP)
    address_as (row, a, is_mask, CTS_ADDRESS_WRAP, CTS_FILTER_LINEAR, bends);
  else if (address == CTS_ADDRESS_MIRROR)
    address_as (row, a, is_mask, CTS_ADDRESS_MIRROR, CTS_FILTER_LINEAR, bends);
  else if (address == CTS_ADDRESS_CLAMP ||
      (address == CTS_ADDRESS_BORDER && !is_mask))
    address_as (row, a, is_mask, CTS_ADDRESS_CLAMP, CTS_FILTER_LINEAR, bends);
  else if (warp->filter == CTS_FILTER_POINT)
    address_as (row, a, is_mask, CTS_ADDRESS_AUTO, CTS_FILTER_POINT, bends);
  else
    address_as (row, a, is_mask, CTS_ADDRESS_AUTO, CTS_FILTER_LINEAR, bends);
}

/* Edges cost as much as a lens does, and most rows meet none. So a flat view is
 * first tried with no address mode; returns whether that was right. */
CTS_INLINE bool
locate_without_edges (CtsWarpRow *row, CtsSensor sensor)
{
  CtsWarp warp = row->step->warp;
  const CtsGrid grid = row->pass->grid;
  const int left = row->x;
  const float y = cts_grid_position (&grid, 1, row->y);
  if (warp.camera.sensor != sensor || warp.camera.view != CTS_OUTPUT_FLAT ||
      warp.masked)
    return false;

  warp.camera.sensor = sensor;
  warp.camera.view = CTS_OUTPUT_FLAT;
  int n_within = 0;
  for (int i = 0; i < CTS_WARP_WIDTH; i++) {
    CtsPosition pos = cts_position_project (
        &warp.first, cts_grid_position (&grid, 0, left + i), y);
    cts_camera_apply (&warp.camera, false, false, &pos);
    cts_warp_row_set (row, i, pos);
    n_within += cts_position_is_within (&pos, 0, warp.half_size[0]) &
        cts_position_is_within (&pos, 1, warp.half_size[1]);
  }
  return n_within == CTS_WARP_WIDTH;
}

static void
locate_anywhere (CtsWarpRow *row)
{
  if (locate_without_edges (row, CTS_SENSOR_PINHOLE) ||
      locate_without_edges (row, CTS_SENSOR_FISHEYE) ||
      locate_without_edges (row, CTS_SENSOR_EQUIRECT))
    return;

  Bends bends;
  project_first (row, bends);
  if (row->step->warp.masked) {
    address_axis (row, 0, true, bends);
    address_axis (row, 1, true, bends);
    project_second (row, bends);
  }
  apply_camera (row, bends);
  address_axis (row, 0, false, bends);
  address_axis (row, 1, false, bends);
}

void
cts_warp_place_tile_avx2 (CtsWarpRow *row)
{
  row->tile_place = place_rows (row, CTS_WARP_HEIGHT);
}

guint64
cts_warp_locate_avx2 (CtsWarpRow *row)
{
  const CtsWarp *warp = &row->step->warp;
  const CtsWarpPlace place = row->tile_place == CTS_WARP_UNKNOWN
      ? place_rows (row, 1)
      : row->tile_place;
  row->has_border = place == CTS_WARP_BEYOND;
  if (place == CTS_WARP_BEYOND) {
    memset (row->edge, 0, sizeof row->edge);
    return 0;
  }
  if (place == CTS_WARP_WITHIN) {
    if (warp->antialias || warp->filter == CTS_FILTER_AREA)
      locate_within (row, true);
    else
      locate_within (row, false);
    return G_MAXUINT64;
  }

  locate_anywhere (row);
  guint64 shown = 0;
  for (int i = 0; i < CTS_WARP_WIDTH; i += 8) {
    const __m256 edge = _mm256_load_ps (row->edge + i);
    shown |= (guint64) _mm256_movemask_ps ((__m256) (edge > 0.f)) << i;
    row->has_border |= _mm256_movemask_ps ((__m256) (edge != 1.f)) != 0;
  }
  return shown;
}
