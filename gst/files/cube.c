/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/cube.h"

#include <math.h>
#include <string.h>

#include "files/load.h"
#include "files/text.h"

/* Far past any colour, and small enough that sums of floats stay finite. */
#define MAX_MAGNITUDE 1e30
#define MIN_DOMAIN 1e-6
/* "0 0 0", and the end of the line before. */
#define MIN_ROW_BYTES 6

/* The keywords for one table are in the order of CtsLutId. */
typedef enum {
  KEY_1D_SIZE,
  KEY_3D_SIZE,
  KEY_1D_RANGE,
  KEY_3D_RANGE,
  KEY_DOMAIN_MIN,
  KEY_DOMAIN_MAX,
  KEY_IN_VIDEO_RANGE,
  KEY_OUT_VIDEO_RANGE,
  N_KEYS,
} Key;

static const struct {
  const char *name;
  int n_numbers;
} keywords[N_KEYS] = {
  [KEY_1D_SIZE] = { "LUT_1D_SIZE", 1 },
  [KEY_3D_SIZE] = { "LUT_3D_SIZE", 1 },
  [KEY_1D_RANGE] = { "LUT_1D_INPUT_RANGE", 2 },
  [KEY_3D_RANGE] = { "LUT_3D_INPUT_RANGE", 2 },
  [KEY_DOMAIN_MIN] = { "DOMAIN_MIN", 3 },
  [KEY_DOMAIN_MAX] = { "DOMAIN_MAX", 3 },
  [KEY_IN_VIDEO_RANGE] = { "LUT_IN_VIDEO_RANGE", 0 },
  [KEY_OUT_VIDEO_RANGE] = { "LUT_OUT_VIDEO_RANGE", 0 },
};

typedef struct {
  guint line; /* 0: the file lacks this keyword */
  float numbers[3];
} Setting;

typedef struct {
  gsize text_bytes;
  guint line;
  Setting settings[N_KEYS];
  float *rows; /* of both tables; NULL until the first */
  gsize n_rows;
} Parser;

static int
table_size (const Parser *self, CtsLutId id)
{
  return (int) self->settings[KEY_1D_SIZE + id].numbers[0];
}

static gsize
table_rows (const Parser *self, CtsLutId id)
{
  gsize size = table_size (self, id);

  return id == CTS_LUT_1D ? size : size * size * size;
}

static gsize
promised_rows (const Parser *self)
{
  return table_rows (self, CTS_LUT_1D) + table_rows (self, CTS_LUT_3D);
}

/* Lines */

/* @word is the first number, and @rest the line after it. */
static gboolean
parse_numbers (const Parser *self, const char *subject, const char *word,
    char *rest, float *numbers, int wanted, GError **error)
{
  int found = 0;

  for (; word; word = cts_text_next_word (&rest), found++) {
    double value;

    if (!cts_text_parse_number (word, self->line, &value, error))
      return FALSE;
    if (fabs (value) > MAX_MAGNITUDE)
      return cts_file_refuse (error, self->line, "%.40s is too large", word);
    if (found < wanted)
      numbers[found] = (float) value;
  }
  if (found != wanted)
    return cts_file_refuse (error, self->line, "%s takes %d number%s, not %d",
        subject, wanted, wanted == 1 ? "" : "s", found);
  return TRUE;
}

static gboolean
check_size (const Parser *self, Key key, GError **error)
{
  int most = key == KEY_1D_SIZE ? CTS_MAX_LUT_1D : CTS_MAX_LUT_3D;
  double size = self->settings[key].numbers[0];

  if (size < 2 || size > most || size != floor (size))
    return cts_file_refuse (error, self->line,
        "%s must be a whole number from 2 to %d", keywords[key].name, most);
  return TRUE;
}

static gboolean
parse_setting (Parser *self, Key key, char *rest, GError **error)
{
  Setting *setting = &self->settings[key];
  const char *name = keywords[key].name;
  const char *word = cts_text_next_word (&rest);

  if (setting->line)
    return cts_file_refuse (error, self->line,
        "%s was already given on line %u", name, setting->line);
  if (self->rows)
    return cts_file_refuse (
        error, self->line, "%s must come before the first row", name);
  setting->line = self->line;
  return parse_numbers (self, name, word, rest, setting->numbers,
             keywords[key].n_numbers, error) &&
      (key > KEY_3D_SIZE || check_size (self, key, error));
}

static gboolean
parse_row (Parser *self, const char *word, char *rest, GError **error)
{
  gsize promised = promised_rows (self);
  float row[3];

  if (!parse_numbers (self, "a row", word, rest, row, 3, error))
    return FALSE;
  if (promised == 0)
    return cts_file_refuse (
        error, self->line, "a row comes before any LUT_1D_SIZE or LUT_3D_SIZE");
  if (self->n_rows == promised)
    return cts_file_refuse (error, self->line,
        "there are more rows than the %" G_GSIZE_FORMAT " that the size needs",
        promised);

  if (!self->rows) {
    /* A short file cannot claim the memory of a large table. */
    gsize capacity = MIN (promised, self->text_bytes / MIN_ROW_BYTES + 1);

    self->rows = cts_file_allocate (capacity * sizeof row, error);
    if (!self->rows)
      return FALSE;
  }
  memcpy (self->rows + 3 * self->n_rows++, row, sizeof row);
  return TRUE;
}

static gboolean
parse_line (Parser *self, char *line, GError **error)
{
  line[strcspn (line, "#")] = '\0';
  const char *word = cts_text_next_word (&line);

  if (!word || g_ascii_strcasecmp (word, "TITLE") == 0)
    return TRUE;
  if (!g_ascii_isalpha (word[0]))
    return parse_row (self, word, line, error);
  for (Key key = 0; key < N_KEYS; key++)
    if (g_ascii_strcasecmp (word, keywords[key].name) == 0)
      return parse_setting (self, key, line, error);
  return cts_file_refuse (error, self->line,
      "\"%.40s\" is neither a number nor a keyword of .cube files", word);
}

/* Tables */

static gboolean
check_rows (const Parser *self, GError **error)
{
  if (promised_rows (self) == 0)
    return cts_file_refuse (
        error, self->line, "the file ends with no LUT_1D_SIZE or LUT_3D_SIZE");
  if (self->n_rows < promised_rows (self))
    return cts_file_refuse (error, self->line,
        "the file ends after %" G_GSIZE_FORMAT " of its %" G_GSIZE_FORMAT
        " rows",
        self->n_rows, promised_rows (self));
  return TRUE;
}

/* DOMAIN_MIN and DOMAIN_MAX describe the file's input, so the first table's. */
static gboolean
find_domain (const Parser *self, CtsLutId id, gboolean is_first,
    CtsLutTable *table, GError **error)
{
  const Setting *range = &self->settings[KEY_1D_RANGE + id];
  float *ends[2] = { table->lo, table->hi };
  guint line = range->line;

  for (int end = 0; end < 2; end++) {
    const Setting *domain = &self->settings[KEY_DOMAIN_MIN + end];

    for (int c = 0; c < 3; c++) {
      ends[end][c] = range->line ? range->numbers[end] : (float) end;
      if (!is_first || !domain->line)
        continue;
      if (range->line && domain->numbers[c] != ends[end][c])
        return cts_file_refuse (error, domain->line,
            "%s disagrees with %s on line %u; keep one",
            keywords[KEY_DOMAIN_MIN + end].name,
            keywords[KEY_1D_RANGE + id].name, range->line);
      ends[end][c] = domain->numbers[c];
      line = MAX (line, domain->line);
    }
  }
  for (int c = 0; c < 3; c++)
    if (table->hi[c] - table->lo[c] < MIN_DOMAIN)
      return cts_file_refuse (
          error, line, "the domain's maximum must be above its minimum");
  return TRUE;
}

/* Video range has black at 64 and white at 940, of 1023. */
static void
expand_video_range (float *values, gsize count)
{
  for (gsize i = 0; i < count; i++)
    values[i] = (float) ((values[i] * 1023.0 - 64) / (940 - 64));
}

static CtsLut *
make_lut (const Parser *self, GError **error)
{
  CtsLutTable tables[CTS_N_LUTS] = { 0 };
  CtsLutId first = table_size (self, CTS_LUT_1D) ? CTS_LUT_1D : CTS_LUT_3D;
  CtsLutId last = table_size (self, CTS_LUT_3D) ? CTS_LUT_3D : CTS_LUT_1D;
  float *rows = self->rows;

  g_assert (rows);
  for (CtsLutId id = first; id <= last; id++) {
    tables[id].size = table_size (self, id);
    tables[id].entries = rows;
    rows += 3 * table_rows (self, id);
    if (!find_domain (self, id, id == first, &tables[id], error))
      return NULL;
  }
  if (self->settings[KEY_IN_VIDEO_RANGE].line) {
    expand_video_range (tables[first].lo, 3);
    expand_video_range (tables[first].hi, 3);
  }
  if (self->settings[KEY_OUT_VIDEO_RANGE].line)
    expand_video_range (tables[last].entries, 3 * table_rows (self, last));
  return cts_lut_new (tables, error);
}

CtsLut *
cts_cube_parse (const void *data, gsize size, GError **error)
{
  g_autofree char *text = cts_text_decode (data, size, error);
  char *rest = text, *line;
  gboolean ok = TRUE;

  if (!text)
    return NULL;
  Parser parser = { .text_bytes = strlen (text) };
  while (ok && (line = cts_text_next_line (&rest))) {
    parser.line++;
    ok = parse_line (&parser, line, error);
  }

  CtsLut *lut =
      ok && check_rows (&parser, error) ? make_lut (&parser, error) : NULL;
  g_free (parser.rows);
  return lut;
}

CtsLut *
cts_cube_read (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = cts_file_load (path, CTS_CUBE_MAX_BYTES, error);

  if (!bytes)
    return NULL;
  CtsLut *lut = cts_cube_parse (
      g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
  if (!lut)
    cts_file_prefix_error (error, path);
  return lut;
}
