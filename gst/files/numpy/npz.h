/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Archives as numpy.savez() and savez_compressed() write them. */
#pragma once

#include "files/numpy/npy.h"

typedef struct {
  char *name; /* without its .npy */
  guint8 *bytes;
  CtsArray array;
} CtsNpzMember;

gboolean cts_npz_recognize (const void *data, gsize size);

/* Returns the CtsNpzMembers. If they come to more than @max_bytes, none is
 * unpacked. */
GPtrArray *cts_npz_unpack (
    const void *data, gsize size, gsize max_bytes, GError **error);
