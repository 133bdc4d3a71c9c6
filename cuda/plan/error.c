/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/error.h"

/* clang-format off */
G_DEFINE_QUARK (cts-error-quark, cts_error)
/* clang-format on */

gboolean
cts_refuse (GError **error, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_propagate_error (error,
      g_error_new_valist (CTS_ERROR, CTS_ERROR_SETTINGS, format, arguments));
  va_end (arguments);
  return FALSE;
}
