/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warp maps as numpy.save() writes them: float32 of shape (height, width, 2),
 * in either byte order, C or Fortran order, and format versions 1 to 3.
 * Errors are CTS_ERROR_SETTINGS, unless memory runs out. */
#pragma once

#include "cts.h"

/* Errors name the file. */
CtsRemapTable *cts_npy_read_map (const char *path, GError **error);

CtsRemapTable *cts_npy_parse_map (const void *data, gsize size, GError **error);
