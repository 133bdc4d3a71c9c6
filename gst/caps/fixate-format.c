/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rules are under "Output format" in docs/properties.md. */
#include "caps/fixate-format.h"

#include "caps/hdr.h"
#include "gpu/gpu.h"

#include <string.h>

/* GStreamer reads untagged YUV up to this height as BT.601. */
#define TALLEST_SD 576

/* The @index'th of the strings that @field allows, or NULL. */
static const char *
nth_string (const GstStructure *structure, const char *field, guint index)
{
  const GValue *value = gst_structure_get_value (structure, field);
  if (value && GST_VALUE_HOLDS_LIST (value))
    value = index < gst_value_list_get_size (value)
        ? gst_value_list_get_value (value, index)
        : NULL;
  else if (index > 0)
    return NULL;
  return value && G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value)
                                               : NULL;
}

/* Colorimetry */

static GstVideoColorMatrix
matrix_for (GstVideoColorPrimaries primaries, gboolean high_definition)
{
  switch (primaries) {
    case GST_VIDEO_COLOR_PRIMARIES_BT2020:
      return GST_VIDEO_COLOR_MATRIX_BT2020;
    case GST_VIDEO_COLOR_PRIMARIES_BT470M:
    case GST_VIDEO_COLOR_PRIMARIES_BT470BG:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE170M:
      return GST_VIDEO_COLOR_MATRIX_BT601;
    default:
      return high_definition ? GST_VIDEO_COLOR_MATRIX_BT709
                             : GST_VIDEO_COLOR_MATRIX_BT601;
  }
}

/* @in's colorimetry, in the terms of another @model. */
static GstVideoColorimetry
kept_color (const CtsVideo *in, CtsModel model, int height)
{
  const CtsModel from = in->layout.format->model;
  GstVideoColorimetry color = in->info.colorimetry;
  if (model == from)
    return color;

  const gboolean yuv = model == CTS_MODEL_YUV;
  color.range =
      yuv ? GST_VIDEO_COLOR_RANGE_16_235 : GST_VIDEO_COLOR_RANGE_0_255;
  if (model == CTS_MODEL_RGB)
    color.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
  else if (from != CTS_MODEL_YUV)
    color.matrix = matrix_for (color.primaries, yuv && height > TALLEST_SD);
  return color;
}

/* Eight bits are too few for HDR, and readers of 8-bit RGB ignore its tags. */
static GstVideoColorimetry
natural_color (const CtsVideo *in, const CtsFormat *format, int height)
{
  GstVideoColorimetry color = kept_color (in, format->model, height);
  const gboolean rgb = format->model == CTS_MODEL_RGB;
  if (format->components[0].bits > 8)
    return color;

  const gboolean to_sdr = cts_transfer_is_hdr (in->layout.space.transfer) &&
      (rgb || in->layout.format->components[0].bits > 8);
  if (to_sdr)
    gst_video_colorimetry_from_string (
        &color, rgb ? GST_VIDEO_COLORIMETRY_SRGB : GST_VIDEO_COLORIMETRY_BT709);
  if (to_sdr && format->model == CTS_MODEL_GRAY)
    color.range = GST_VIDEO_COLOR_RANGE_0_255;
  if (rgb)
    color.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
  return color;
}

/* How far the string @text lies from what @wanted points to. */
typedef int (*Distance) (const char *text, gconstpointer wanted);

/* Unlike the primaries of SD and HD television, which are nearly one. */
static gboolean
is_wide (CtsPrimaries primaries)
{
  return primaries > CTS_PRIMARIES_SMPTE240M &&
      primaries != CTS_PRIMARIES_EBU3213;
}

/* The more that a difference would change the picture, the more it weighs. */
static int
color_distance (const char *text, gconstpointer data)
{
  const GstVideoColorimetry *wanted = data;
  GstVideoColorimetry color;
  if (!gst_video_colorimetry_from_string (&color, text))
    return G_MAXUINT8;

  const CtsColorSpace a = cts_color_space_from_colorimetry (&color);
  const CtsColorSpace b = cts_color_space_from_colorimetry (wanted);
  const gboolean differs[] = {
    (color.matrix == GST_VIDEO_COLOR_MATRIX_RGB) !=
        (wanted->matrix == GST_VIDEO_COLOR_MATRIX_RGB),
    cts_transfer_is_hdr (a.transfer) != cts_transfer_is_hdr (b.transfer),
    (a.transfer == CTS_TRANSFER_LINEAR) != (b.transfer == CTS_TRANSFER_LINEAR),
    is_wide (a.primaries) != is_wide (b.primaries),
    a.primaries != b.primaries,
    a.transfer != b.transfer,
    color.matrix != wanted->matrix,
    color.range != wanted->range,
  };
  int distance = 0;
  for (guint i = 0; i < G_N_ELEMENTS (differs); i++)
    distance = 2 * distance + differs[i];
  return distance;
}

static int
site_distance (const char *text, gconstpointer wanted)
{
  const guint differs = gst_video_chroma_site_from_string (text) ^
      *(const GstVideoChromaSite *) wanted;
  return 4 * !!(differs & GST_VIDEO_CHROMA_SITE_H_COSITED) +
      2 * !!(differs & GST_VIDEO_CHROMA_SITE_V_COSITED) + !!differs;
}

/* Of the strings that @field allows; NULL if it names none. */
static const char *
nearest_string (const GstStructure *structure, const char *field,
    Distance distance, gconstpointer wanted)
{
  const char *best = NULL, *text;
  for (guint i = 0; (text = nth_string (structure, field, i)); i++)
    if (!best || distance (text, wanted) < distance (best, wanted))
      best = text;
  return best;
}

/* Sets @field to @asked, or else to @natural, which it frees. */
static void
settle (GstStructure *out, const char *field, const char *asked, char *natural)
{
  if (asked || natural)
    gst_structure_set (
        out, field, G_TYPE_STRING, asked ? asked : natural, NULL);
  g_free (natural);
}

/* Defaults are written out too: GStreamer would otherwise fill them in anew, by
 * the output's size. */
void
cts_choice_fixate_color (GstStructure *out, const CtsVideo *in)
{
  const CtsFormat *format =
      cts_format_find (gst_structure_get_string (out, "format"));
  int height = 0;
  gst_structure_get_int (out, "height", &height);

  const GstVideoColorimetry color = natural_color (in, format, height);
  settle (out, "colorimetry",
      nearest_string (out, "colorimetry", color_distance, &color),
      gst_video_colorimetry_to_string (&color));
  if (!cts_format_is_subsampled (format))
    return;

  const GstVideoChromaSite site = cts_format_is_subsampled (in->layout.format)
      ? in->info.chroma_site
      : GST_VIDEO_CHROMA_SITE_MPEG2;
  settle (out, "chroma-site",
      nearest_string (out, "chroma-site", site_distance, &site),
      gst_video_chroma_site_to_string (site));
}

/* Format */

/* What an output costs, gravest first, so that memcmp() orders costs. */
typedef struct {
  guint8 alpha_lost, color_lost, depth_lost, chroma_lost, other_model;
  guint8 other_memory;
  guint8 depth_added, chroma_added, alpha_added, other_format;
  guint8 other_color, fixed_peak;
} Cost;

static guint8
excess (int a, int b)
{
  return (guint8) MAX (a - b, 0);
}

/* Chroma samples for each 2x2 pixels. */
static int
chroma_density (const CtsFormat *format)
{
  return format->model == CTS_MODEL_GRAY ? 0
                                         : 4 / (format->sub_x * format->sub_y);
}

static Cost
cost_of (
    const GstCaps *caps, guint index, const CtsFormat *to, const CtsVideo *in)
{
  const GstStructure *out = gst_caps_get_structure (caps, index);
  const CtsFormat *from = in->layout.format;
  const GstVideoColorimetry color = natural_color (in, to, in->info.height);
  const char *nearest =
      nearest_string (out, "colorimetry", color_distance, &color);

  return (Cost){
    .alpha_lost = excess (from->components[3].bits, to->components[3].bits),
    .color_lost = to->model == CTS_MODEL_GRAY && from->model != CTS_MODEL_GRAY,
    .depth_lost = excess (from->components[0].bits, to->components[0].bits),
    .chroma_lost = excess (chroma_density (from), chroma_density (to)),
    .other_model = to->model != from->model,
    .other_memory = in->cuda_caps !=
        gst_caps_features_contains (
            gst_caps_get_features (caps, index), CTS_CUDA_FEATURE),
    .depth_added = excess (to->components[0].bits, from->components[0].bits),
    .chroma_added = excess (chroma_density (to), chroma_density (from)),
    .alpha_added = excess (to->components[3].bits, from->components[3].bits),
    .other_format = to != from,
    .other_color = nearest ? (guint8) color_distance (nearest, &color) : 0,
    .fixed_peak = cts_hdr_has_fields (out),
  };
}

GstCaps *
cts_choice_pick_format (const GstCaps *allowed, const CtsVideo *in)
{
  const CtsFormat *best = NULL;
  guint best_index = 0;
  Cost least = { 0 };

  for (guint i = 0; i < gst_caps_get_size (allowed); i++) {
    const GstStructure *out = gst_caps_get_structure (allowed, i);
    const CtsFormat *format;
    for (guint f = 0;
         (format = cts_format_find (nth_string (out, "format", f))); f++) {
      const Cost cost = cost_of (allowed, i, format, in);
      if (!best || memcmp (&cost, &least, sizeof cost) < 0) {
        best = format;
        best_index = i;
        least = cost;
      }
    }
  }
  if (!best)
    return gst_caps_new_empty ();

  GstCaps *caps = gst_caps_copy_nth (allowed, best_index);
  gst_caps_set_simple (caps, "format", G_TYPE_STRING, best->name, NULL);
  return caps;
}
