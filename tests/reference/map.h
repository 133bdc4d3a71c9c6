/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where each output position comes from. Positions are in pixels from a frame's
 * top-left edge, and arrays of two are x, then y. */
#pragma once

#include "view.h"

/* Positions this close count as equal. That settles ties as exact arithmetic
 * does: fractions over a frame's size lie much further apart. */
#define REF_TIE 1e-9

typedef struct RefMap {
  double low[2], high[2]; /* the picture, in the input */
  CtsRegion placed; /* the same, or all of a region that overhangs */
  CtsAddress address[2]; /* along the input's axes */
  RefView view; /* if there is one, the matrices take it for the input */
  RefMatrix back, forth; /* output to input, and back; w > 0 where drawn */

  /* The output shows something outside dest-corners, and src-corners or a
   * view is set. */
  gboolean masked;
  RefMatrix to_square, from_square; /* output to the corners' square to input */

  gboolean separable;
  gboolean transposed; /* separable, with the input's x from the output's y */
} RefMap;

/* The job's settings must be good. */
RefMap ref_map_of (const RefJob *job);

/* These are FALSE where the map ends. Warps know the map only through
 * ref_map_back(), so it need not be linear. ref_map_forth() stops at a view. */
gboolean ref_map_back (const RefMap *map, const double out[2], double in[2]);
gboolean ref_map_forth (const RefMap *map, const double in[2], double out[2]);

/* jacobian[i][o] is the change of input axis i along output axis o. */
gboolean ref_map_jacobian (
    const RefMap *map, const double out[2], double jacobian[2][2]);

/* What taps outside the picture follow. A view may overrule the setting. */
CtsAddress ref_map_tap_address (const RefMap *map, int axis);

/* How far wrap and mirror bring @position back along @axis of the input. */
double ref_map_periods (const RefMap *map, int axis, double position);

/* ref_map_back(), after the address modes have acted in the corners' square.
 * It stops at a view. */
gboolean ref_map_back_addressed (
    const RefMap *map, const double out[2], double in[2]);

/* The picture's share of a warp's sample at @out, from 0 to 1. Under a view,
 * only the mask counts. */
double ref_map_coverage (const RefMap *map, const double out[2], gboolean hard);

/* The bounds, not rounded, of what the output shows of @in. */
gboolean ref_map_rect (
    const RefJob *job, const CtsRect *in, double low[2], double high[2]);

/* Views */

/* The output position that shows, inside the mask, what @out shows. */
gboolean ref_map_address (
    const RefMap *map, const double out[2], double inside[2]);

double ref_map_rear_share (const RefMap *map, const double out[2]);

/* Whether @in lies where `auto` draws the border. */
gboolean ref_map_is_outside (const RefMap *map, const double in[2]);

/* Whether a curved edge, a rim, a hole or a jump lies within @distance. */
gboolean ref_map_is_near_edge (
    const RefMap *map, const double out[2], double distance);

/* Whether @out lies past a map file's outermost points, where nothing is
 * promised of the position. */
gboolean ref_map_is_open (const RefMap *map, const double out[2]);

/* On a cube, keeps positions in the plane of the face that @out shows. */
void ref_map_keep_cell (RefMap *map, const double out[2]);
/* Whether rounding could give @out another face. */
gboolean ref_map_is_on_seam (const RefMap *map, const double out[2]);
