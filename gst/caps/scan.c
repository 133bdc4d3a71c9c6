/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "caps/scan.h"

#define MODE "interlace-mode"

/* Leaves a rate that would overflow as it is. */
static void
scale_fraction (GValue *scaled, const GValue *rate, int by_n, int by_d)
{
  int n, d;
  g_value_init (scaled, GST_TYPE_FRACTION);
  if (gst_util_fraction_multiply (gst_value_get_fraction_numerator (rate),
          gst_value_get_fraction_denominator (rate), by_n, by_d, &n, &d))
    gst_value_set_fraction (scaled, n, d);
  else
    g_value_copy (rate, scaled);
}

/* @rate may be a range, or a list of rates and ranges. */
static void
scale_rates (GValue *scaled, const GValue *rate, int by_n, int by_d)
{
  const gboolean is_list = GST_VALUE_HOLDS_LIST (rate);

  g_value_init (scaled, GST_TYPE_LIST);
  for (guint i = 0; i < (is_list ? gst_value_list_get_size (rate) : 1); i++) {
    const GValue *own = is_list ? gst_value_list_get_value (rate, i) : rate;
    g_auto (GValue) lo = G_VALUE_INIT, hi = G_VALUE_INIT, range = G_VALUE_INIT;

    if (GST_VALUE_HOLDS_FRACTION (own)) {
      scale_fraction (&lo, own, by_n, by_d);
      gst_value_list_append_value (scaled, &lo);
    } else if (GST_VALUE_HOLDS_FRACTION_RANGE (own)) {
      scale_fraction (&lo, gst_value_get_fraction_range_min (own), by_n, by_d);
      scale_fraction (&hi, gst_value_get_fraction_range_max (own), by_n, by_d);
      if (gst_value_compare (&lo, &hi) != GST_VALUE_LESS_THAN)
        continue;
      gst_value_set_fraction_range (
          g_value_init (&range, GST_TYPE_FRACTION_RANGE), &lo, &hi);
      gst_value_list_append_value (scaled, &range);
    }
  }
}

static GstCapsFeatures *
features_for (const GstCapsFeatures *from, gboolean alternate)
{
  GstCapsFeatures *features = gst_caps_features_copy (from);

  gst_caps_features_remove (features,
      alternate ? GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY
                : GST_CAPS_FEATURE_FORMAT_INTERLACED);
  if (alternate)
    gst_caps_features_add (features, GST_CAPS_FEATURE_FORMAT_INTERLACED);
  else if (gst_caps_features_get_size (features) == 0)
    gst_caps_features_add (features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
  return features;
}

/* Adds structure @index of @from with these @modes, at its own rate and at
 * @by_n over @by_d of it. */
static GstCaps *
add_modes (GstCaps *caps, const GstCaps *from, guint index,
    const GstStructure *modes, int by_n, int by_d)
{
  const gboolean alternate =
      g_strcmp0 (gst_structure_get_string (modes, MODE), "alternate") == 0;
  GstStructure *same =
      gst_structure_copy (gst_caps_get_structure (from, index));
  g_auto (GValue) rates = G_VALUE_INIT;

  gst_structure_set_value (same, MODE, gst_structure_get_value (modes, MODE));
  gst_structure_remove_field (same, "field-order");
  GstStructure *other = gst_structure_copy (same);
  scale_rates (&rates, gst_structure_get_value (same, "framerate"), by_n, by_d);
  const guint n_rates = gst_value_list_get_size (&rates);
  if (n_rates > 0)
    gst_structure_set_value (other, "framerate",
        n_rates > 1 ? &rates : gst_value_list_get_value (&rates, 0));

  const GstCapsFeatures *features = gst_caps_get_features (from, index);
  caps = gst_caps_merge_structure_full (
      caps, same, features_for (features, alternate));
  return gst_caps_merge_structure_full (
      caps, other, features_for (features, alternate));
}

static GstStructure *
new_modes (const char *modes)
{
  g_autofree char *text = g_strconcat ("video/x-raw," MODE "=", modes, NULL);
  return gst_structure_new_from_string (text);
}

GstCaps *
cts_scan_caps_extend (GstCaps *caps, GstPadDirection direction)
{
  g_autoptr (GstCaps) from = gst_caps_copy (caps);
  g_autoptr (GstStructure) progressive = new_modes ("progressive");
  g_autoptr (GstStructure) woven = new_modes ("{interleaved,mixed}");
  g_autoptr (GstStructure) alternate = new_modes ("alternate");

  for (guint i = 0; i < gst_caps_get_size (from); i++) {
    const GstStructure *own = gst_caps_get_structure (from, i);

    if (direction == GST_PAD_SRC) {
      if (!gst_structure_can_intersect (own, progressive))
        continue;
      caps = add_modes (caps, from, i, woven, 1, 2);
      caps = add_modes (caps, from, i, alternate, 1, 2);
    } else if (gst_structure_can_intersect (own, woven) ||
        gst_structure_can_intersect (own, alternate)) {
      caps = add_modes (caps, from, i, progressive, 2, 1);
    }
  }
  return caps;
}

/* The structures of @caps that have @field, and allow @value in it. */
static GstCaps *
narrow (GstCaps *caps, const char *field, const GValue *value)
{
  GstCaps *kept = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GValue *own =
        gst_structure_get_value (gst_caps_get_structure (caps, i), field);
    if (own && gst_value_intersect (NULL, own, value)) {
      GstCaps *one = gst_caps_copy_nth (caps, i);
      gst_caps_set_value (one, field, value);
      gst_caps_append (kept, one);
    }
  }
  return kept;
}

static GstCaps *
narrow_mode (GstCaps *caps, GstVideoInterlaceMode mode)
{
  g_auto (GValue) name = G_VALUE_INIT;
  g_value_set_static_string (g_value_init (&name, G_TYPE_STRING),
      gst_video_interlace_mode_to_string (mode));
  return narrow (caps, MODE, &name);
}

GstCaps *
cts_scan_caps_narrow (GstCaps *allowed, const GstCaps *in_caps,
    const CtsVideo *in, gboolean progressive)
{
  const GValue *rate = gst_structure_get_value (
      gst_caps_get_structure (in_caps, 0), "framerate");
  g_autoptr (GstCaps) same = narrow_mode (allowed, in->info.interlace_mode);
  g_autoptr (GstCaps) plain =
      narrow_mode (allowed, GST_VIDEO_INTERLACE_MODE_PROGRESSIVE);
  GstCaps *best = gst_caps_is_empty (plain) ? same : plain;

  if (!progressive && !gst_caps_is_empty (same))
    best = same;
  if (gst_caps_is_empty (best))
    best = allowed;

  g_autoptr (GstCaps) at_rate = rate ? narrow (best, "framerate", rate) : NULL;
  return at_rate &&
          (!gst_caps_is_empty (at_rate) ||
              !GST_VIDEO_INFO_IS_INTERLACED (&in->info))
      ? g_steal_pointer (&at_rate)
      : gst_caps_ref (best);
}

gboolean
cts_scan_check_pair (const CtsVideo *in, const CtsVideo *out, GError **error)
{
  if (in->info.interlace_mode == out->info.interlace_mode ||
      !GST_VIDEO_INFO_IS_INTERLACED (&out->info))
    return TRUE;
  g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
      "The input's interlace-mode is %s, and is not converted to %s",
      gst_video_interlace_mode_to_string (in->info.interlace_mode),
      gst_video_interlace_mode_to_string (out->info.interlace_mode));
  return FALSE;
}

gboolean
cts_scan_doubles_rate (const CtsVideo *in, const CtsVideo *out)
{
  return in->info.fps_n > 0 &&
      (gint64) out->info.fps_n * in->info.fps_d ==
      (gint64) in->info.fps_n * out->info.fps_d * 2;
}
