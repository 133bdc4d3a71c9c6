/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A warp given point by point. */
#pragma once

#include "cts.h"

struct CtsRemapTable {
  int width, height;
  float *positions;
};
