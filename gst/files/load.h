/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How every reader gets at a user's file. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Reads a regular file of at most @max_bytes. Anything else, such as a folder
 * or a FIFO, is refused without waiting. Errors name the file. */
GBytes *cts_file_load (const char *path, gsize max_bytes, GError **error);

gboolean cts_file_starts_with (const void *data, gsize size, const char *start);

/* Puts the file's name before a parser's message. */
void cts_file_prefix_error (GError **error, const char *path);

/* Sets a CTS_ERROR_SETTINGS, and returns FALSE. The message may quote bytes of
 * any encoding. @line counts from 1; 0 stands for the whole file. */
gboolean cts_file_refuse (GError **error, guint line, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Like g_try_malloc(), with a CTS_ERROR_MEMORY. @bytes is above 0. */
gpointer cts_file_allocate (gsize bytes, GError **error);

G_END_DECLS
