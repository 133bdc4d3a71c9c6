/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU's side of the interface in a build without CUDA. */
#include "cts.h"

static gpointer
refuse (GError **error)
{
  g_set_error_literal (
      error, CTS_ERROR, CTS_ERROR_NO_DEVICE, "This build has no CUDA support");
  return NULL;
}

CtsBackend *
cts_backend_new_cuda (GError **error)
{
  return refuse (error);
}

gpointer
cts_pinned_alloc (gsize size, GError **error)
{
  return refuse (error);
}

void
cts_pinned_free (gpointer data)
{
  g_warn_if_fail (data == NULL);
}
