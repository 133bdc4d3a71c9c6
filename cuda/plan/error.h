/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Refusing settings. */
#pragma once

#include "cts.h"

/* Sets a CTS_ERROR_SETTINGS, and returns FALSE. */
gboolean cts_refuse (GError **error, const char *format, ...)
    G_GNUC_PRINTF (2, 3);
