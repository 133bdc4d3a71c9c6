/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rules are under "HDR metadata" in docs/properties.md. */
#include "caps/hdr.h"

#include "messages.h"

/* The least that SMPTE ST 2086 allows. A peak under it is in the wrong unit. */
#define LEAST_PEAK 5
#define MAX_NUMBERS 10

/* Whole numbers between colons. The last two are levels of light: a peak, then
 * a lower one. */
typedef struct {
  const char *name;
  guint n_numbers;
  double units_per_nit;
} Field;

/* In the order in which they are believed. */
static const Field fields[] = {
  { "content-light-level", 2, 1 },
  { "mastering-display-info", MAX_NUMBERS, 10000 },
};

void
cts_hdr_remove_fields (GstStructure *structure)
{
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    gst_structure_remove_field (structure, fields[i].name);
}

gboolean
cts_hdr_has_fields (const GstStructure *structure)
{
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (gst_structure_has_field (structure, fields[i].name))
      return TRUE;
  return FALSE;
}

GstCaps *
cts_hdr_strip_caps (const GstCaps *caps)
{
  GstCaps *copy = gst_caps_copy (caps);
  cts_hdr_remove_fields (gst_caps_get_structure (copy, 0));
  return copy;
}

/* GStreamer's own parsers let 66536 wrap round to 1000, and read words as 0. */
static gboolean
parse (const Field *field, const char *text, guint64 numbers[MAX_NUMBERS])
{
  g_auto (GStrv) words = g_strsplit (text ? text : "", ":", MAX_NUMBERS + 1);
  gboolean ok = g_strv_length (words) == field->n_numbers;
  for (guint i = 0; ok && i < field->n_numbers; i++)
    ok = g_ascii_string_to_unsigned (
        words[i], 10, 0, G_MAXUINT32, &numbers[i], NULL);
  return ok;
}

/* 0 if @text, which may be NULL, is malformed or absurd. */
static double
peak_in (const Field *field, const char *text)
{
  guint64 numbers[MAX_NUMBERS] = { 0 };
  if (!parse (field, text, numbers))
    return 0;
  const double nits =
      (double) numbers[field->n_numbers - 2] / field->units_per_nit;
  return nits >= LEAST_PEAK && nits <= CTS_PQ_PEAK ? nits : 0;
}

double
cts_hdr_get_input_peak (
    const GstStructure *in, CtsTransfer transfer, gpointer element)
{
  if (!cts_transfer_is_hdr (transfer))
    return 0;
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    const char *name = fields[i].name;
    const char *text = gst_structure_get_string (in, name);
    const double peak = peak_in (&fields[i], text);
    if (peak > 0)
      return peak;
    if (gst_structure_has_field (in, name))
      GST_WARNING_OBJECT (element,
          "Ignoring %s=%s, which states no peak from %d to %d nits", name,
          GST_STR_NULL (text), LEAST_PEAK, CTS_PQ_PEAK);
  }
  return 0;
}

/* Returns @text with no level above @peak, or NULL if it is malformed. */
static char *
lower (const Field *field, const char *text, double peak)
{
  guint64 numbers[MAX_NUMBERS] = { 0 };
  if (!parse (field, text, numbers))
    return NULL;

  const guint64 most = (guint64) (peak * field->units_per_nit + .5);
  GString *lowered = g_string_new (NULL);
  for (guint i = 0; i < field->n_numbers; i++)
    g_string_append_printf (lowered, "%s%" G_GUINT64_FORMAT, i ? ":" : "",
        i + 2 < field->n_numbers ? numbers[i] : MIN (numbers[i], most));
  return g_string_free (lowered, FALSE);
}

/* What @in's field becomes in an output that demands @peak, or 0 for none.
 * NULL if it is dropped. */
static char *
follow (const Field *field, const GstStructure *in, CtsTransfer from,
    CtsTransfer to, double peak)
{
  const char *text = gst_structure_get_string (in, field->name);
  if (!cts_transfer_is_hdr (from) || !cts_transfer_is_hdr (to))
    return NULL;
  /* From HLG or to it, no light is above HLG's peak. */
  if (from != to && (peak == 0 || peak > CTS_HLG_PEAK))
    peak = CTS_HLG_PEAK;
  return peak > 0 ? lower (field, text, peak) : g_strdup (text);
}

double
cts_hdr_get_output_peak (const GstStructure *in, CtsTransfer from,
    const GstStructure *out, CtsTransfer to)
{
  if (!cts_transfer_is_hdr (to))
    return 0;
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    g_autofree char *followed = follow (&fields[i], in, from, to, 0);
    const char *text = gst_structure_get_string (out, fields[i].name);
    const double peak = peak_in (&fields[i], text);
    if (peak > 0 && g_strcmp0 (text, followed) != 0)
      return peak;
  }
  return 0;
}

void
cts_hdr_fixate (
    const GstStructure *in, CtsTransfer from, GstStructure *out, CtsTransfer to)
{
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    g_autofree char *followed = follow (&fields[i], in, from, to, 0);
    if (!gst_structure_has_field (out, fields[i].name))
      continue;
    if (followed)
      gst_structure_fixate_field_string (out, fields[i].name, followed);
    gst_structure_fixate_field (out, fields[i].name);
  }

  const double peak = cts_hdr_get_output_peak (in, from, out, to);
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    g_autofree char *followed = follow (&fields[i], in, from, to, peak);
    if (followed && !gst_structure_has_field (out, fields[i].name))
      gst_structure_set (out, fields[i].name, G_TYPE_STRING, followed, NULL);
  }
}
