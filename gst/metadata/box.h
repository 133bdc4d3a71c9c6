/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rectangles that keep their own shape through a map, and are not clipped. */
#pragma once

#include "cts.h"

typedef struct {
  CtsRect rect;
  double angle; /* clockwise about its centre, in radians */
} CtsBox;

/* Moves @box to the output: its centre, and the two lines that join the middles
 * of opposite sides. FALSE where the map has no such points. */
gboolean cts_box_map (CtsBox *box, const CtsPlan *plan);
