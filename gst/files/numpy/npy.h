/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arrays as numpy.save() writes them: either byte order, C or Fortran order,
 * and format versions 1 to 3. */
#pragma once

#include <glib.h>

#define CTS_ARRAY_MAX_DIMS 8

/* It borrows its data. */
typedef struct {
  char kind; /* NumPy's: f, i, u, b, U, O and so on; V for a record */
  gsize item_bytes;
  gboolean big_endian;
  int n_dims;
  gsize shape[CTS_ARRAY_MAX_DIMS], count;
  gsize steps[CTS_ARRAY_MAX_DIMS]; /* in items */
  const guint8 *data; /* is whole only for numbers and for U */
} CtsArray;

gboolean cts_npy_parse (
    const void *file, gsize size, CtsArray *array, GError **error);

gboolean cts_array_has_numbers (const CtsArray *array);

/* Where the item lies that is number @index by rows. */
gsize cts_array_find_place (const CtsArray *array, gsize index);
double cts_array_get (const CtsArray *array, gsize place);

/* The ASCII characters of the first string. */
char *cts_array_get_text (const CtsArray *array);
