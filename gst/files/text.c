/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/text.h"

#include <gst/tag/tag.h>
#include <math.h>
#include <string.h>

#include "files/load.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define SPACES " \t\n\v\f\r"

/* Ends every line in LF, in place. */
static gboolean
unify_lines (char *text, GError **error)
{
  char *out = text;
  guint line = 1;

  for (const char *in = text; *in; in++) {
    if ((guchar) *in < ' ' && !strchr (SPACES, *in))
      return cts_file_refuse (error, line,
          "the byte 0x%02x is not text; save the file as UTF-8", *in);
    if (in[0] == '\r' && in[1] == '\n')
      continue;
    *out = *in == '\r' ? '\n' : *in;
    line += *out++ == '\n';
  }
  *out = '\0';
  return TRUE;
}

char *
cts_text_decode (const void *data, gsize size, GError **error)
{
  g_autofree char *bytes = cts_file_allocate (size + 2, error);
  if (!bytes)
    return NULL;
  /* With no byte after it, the last character of UTF-16LE would be dropped. */
  memcpy (bytes, data, size);
  memcpy (bytes + size, "\n", 2);

  /* The text would end at a zero, and the rest be lost unseen. */
  if (strlen (bytes) < size && (guchar) bytes[0] < 0xfe) {
    cts_file_refuse (
        error, 0, "the byte 0x00 is not text; save the file as UTF-8");
    return NULL;
  }
  const gsize mark =
      g_str_has_prefix (bytes, UTF8_MARK) ? strlen (UTF8_MARK) : 0;
  g_autofree char *text = gst_tag_freeform_string_to_utf8 (
      bytes + mark, (int) (size + 1 - mark), NULL);
  if (!text)
    text = g_strdup ("");
  return unify_lines (text, error) ? g_steal_pointer (&text) : NULL;
}

static char *
cut (char **rest, const char *separators)
{
  char *piece = *rest;

  if (!*piece)
    return NULL;
  *rest += strcspn (piece, separators);
  if (**rest)
    *(*rest)++ = '\0';
  return piece;
}

char *
cts_text_next_line (char **rest)
{
  return cut (rest, "\n");
}

char *
cts_text_next_word (char **rest)
{
  *rest += strspn (*rest, SPACES);
  return cut (rest, SPACES);
}

gboolean
cts_text_parse_number (
    const char *word, guint line, double *value, GError **error)
{
  char *end;

  *value = g_ascii_strtod (word, &end);
  if (*end == ',')
    return cts_file_refuse (error, line,
        "\"%.40s\" has a comma; use decimal points, and spaces between numbers",
        word);
  /* strtod() also takes hexadecimal, "nan" and "inf". */
  if (end == word || *end || word[strspn (word, "0123456789+-.eE")])
    return cts_file_refuse (error, line, "\"%.40s\" is not a number", word);
  if (!isfinite (*value))
    return cts_file_refuse (error, line, "%.40s is too large", word);
  return TRUE;
}
