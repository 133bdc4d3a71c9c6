/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An .npz archive as one map. No node has a line. */
#include "files/calibration/keys.h"
#include "files/calibration/syntaxes/parsers.h"
#include "files/numpy/npz.h"

static CtsNode *
add_number (CtsDocument *self, double value, GError **error)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return cts_document_add_text (
      self, g_ascii_dtostr (text, sizeof text, value), -1, 0, error);
}

/* An array that cannot be a camera's is an error only if its key is used. */
static CtsNode *
add_array (CtsDocument *self, const CtsArray *array, GError **error)
{
  const char *fault = array->kind == 'O' ? "a pickle, which is never loaded"
                                         : "an array of another type";

  if (array->kind == 'U' && array->count == 1) {
    g_autofree char *text = cts_array_get_text (array);
    return cts_document_add_text (self, text, -1, 0, error);
  }
  if (cts_array_has_numbers (array) && array->n_dims == 0)
    return add_number (self, cts_array_get (array, 0), error);

  CtsNode *list = cts_document_open (self, CTS_NODE_LIST, 0, error);
  gboolean ok = list &&
      (cts_array_has_numbers (array) ||
          cts_document_add_text (self, fault, -1, 0, error));
  for (gsize i = 0; cts_array_has_numbers (array) &&
       i < MIN (array->count, CTS_MAX_VALUES + 1);
       i++)
    ok = ok &&
        add_number (self,
            cts_array_get (array, cts_array_find_place (array, i)), error);
  return ok ? cts_document_close (self) : NULL;
}

gboolean
cts_document_read_npz (CtsDocument *self, const void *data, gsize size,
    gsize max_bytes, GError **error)
{
  g_autoptr (GPtrArray) members = cts_npz_unpack (data, size, max_bytes, error);

  if (!members || !cts_document_open (self, CTS_NODE_MAP, 0, error))
    return FALSE;
  for (guint i = 0; i < members->len; i++) {
    const CtsNpzMember *member = members->pdata[i];
    CtsNode *node = add_array (self, &member->array, error);

    if (!node)
      return FALSE;
    cts_document_set_key (self, node, member->name);
  }
  return TRUE;
}
