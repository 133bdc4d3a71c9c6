/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text as people save it. Nothing here depends on the process's locale. */
#pragma once

#include <glib.h>

/* Returns UTF-8 with no byte-order mark, whose lines end in LF whether they did
 * in LF, CRLF or CR. Binary data is refused. */
char *cts_text_decode (const void *data, gsize size, GError **error);

/* These two cut the next piece out of a string, in place, and move *@rest past
 * it. They return NULL at the end. Words lie between ASCII white space. */
char *cts_text_next_line (char **rest);
char *cts_text_next_word (char **rest);

/* Takes the whole of @word as a finite decimal number. The error names @line.
 */
gboolean cts_text_parse_number (
    const char *word, guint line, double *value, GError **error);
