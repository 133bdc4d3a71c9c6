/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "caps/video-info.h"

#include "gpu/gpu.h"

/* Mixed video is progressive, and a field the top one, until a buffer says
 * otherwise. */
static CtsScan
scan_of (GstVideoInterlaceMode mode, guint flags)
{
  switch (mode) {
    case GST_VIDEO_INTERLACE_MODE_INTERLEAVED:
      return CTS_SCAN_INTERLEAVED;
    case GST_VIDEO_INTERLACE_MODE_MIXED:
      return flags & GST_VIDEO_BUFFER_FLAG_INTERLACED ? CTS_SCAN_INTERLEAVED
                                                      : CTS_SCAN_PROGRESSIVE;
    case GST_VIDEO_INTERLACE_MODE_ALTERNATE:
      return (flags & GST_VIDEO_BUFFER_FLAG_TOP_FIELD) ==
              GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
          ? CTS_SCAN_BOTTOM_FIELD
          : CTS_SCAN_TOP_FIELD;
    default:
      return CTS_SCAN_PROGRESSIVE;
  }
}

CtsScan
cts_video_get_scan (const CtsVideo *self, GstBuffer *buffer)
{
  return scan_of (self->info.interlace_mode, GST_BUFFER_FLAGS (buffer));
}

#define SAME_TRANSFER(ours, theirs) \
  G_STATIC_ASSERT ( \
      (int) CTS_TRANSFER_##ours == (int) GST_VIDEO_TRANSFER_##theirs)
#define SAME_PRIMARIES(ours, theirs) \
  G_STATIC_ASSERT ( \
      (int) CTS_PRIMARIES_##ours == (int) GST_VIDEO_COLOR_PRIMARIES_##theirs)

SAME_TRANSFER (UNKNOWN, UNKNOWN);
SAME_TRANSFER (LINEAR, GAMMA10);
SAME_TRANSFER (GAMMA18, GAMMA18);
SAME_TRANSFER (GAMMA20, GAMMA20);
SAME_TRANSFER (GAMMA22, GAMMA22);
SAME_TRANSFER (BT709, BT709);
SAME_TRANSFER (SMPTE240M, SMPTE240M);
SAME_TRANSFER (SRGB, SRGB);
SAME_TRANSFER (GAMMA28, GAMMA28);
SAME_TRANSFER (LOG100, LOG100);
SAME_TRANSFER (LOG316, LOG316);
SAME_TRANSFER (BT2020_12, BT2020_12);
SAME_TRANSFER (ADOBE_RGB, ADOBERGB);
SAME_TRANSFER (BT2020_10, BT2020_10);
SAME_TRANSFER (PQ, SMPTE2084);
SAME_TRANSFER (HLG, ARIB_STD_B67);
SAME_TRANSFER (BT601, BT601);

SAME_PRIMARIES (UNKNOWN, UNKNOWN);
SAME_PRIMARIES (BT709, BT709);
SAME_PRIMARIES (BT470M, BT470M);
SAME_PRIMARIES (BT470BG, BT470BG);
SAME_PRIMARIES (SMPTE170M, SMPTE170M);
SAME_PRIMARIES (SMPTE240M, SMPTE240M);
SAME_PRIMARIES (FILM, FILM);
SAME_PRIMARIES (BT2020, BT2020);
SAME_PRIMARIES (ADOBE_RGB, ADOBERGB);
SAME_PRIMARIES (XYZ, SMPTEST428);
SAME_PRIMARIES (DCI_P3, SMPTERP431);
SAME_PRIMARIES (DISPLAY_P3, SMPTEEG432);
SAME_PRIMARIES (EBU3213, EBU3213);

CtsColorSpace
cts_color_space_from_colorimetry (const GstVideoColorimetry *color)
{
  const guint transfer = color->transfer, primaries = color->primaries;
  return (CtsColorSpace){
    .transfer =
        transfer <= CTS_TRANSFER_BT601 ? transfer : CTS_TRANSFER_UNKNOWN,
    .primaries =
        primaries <= CTS_PRIMARIES_EBU3213 ? primaries : CTS_PRIMARIES_UNKNOWN,
  };
}

static CtsLayout
layout_from_info (const GstVideoInfo *info, const CtsFormat *format)
{
  const GstVideoColorimetry *color = &info->colorimetry;
  CtsLayout layout = {
    .format = format,
    .width = info->width,
    .height = info->height,
    .par_n = info->par_n,
    .par_d = info->par_d,
    .scan = scan_of (info->interlace_mode, 0),
    .full_range = color->range == GST_VIDEO_COLOR_RANGE_UNKNOWN
        ? format->model != CTS_MODEL_YUV
        : color->range == GST_VIDEO_COLOR_RANGE_0_255,
    .cosited_x = format->sub_x > 1 &&
        (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED),
    .cosited_y = format->sub_y > 1 &&
        (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED),
    .space = cts_color_space_from_colorimetry (color),
  };
  /* Grey may name no matrix, yet border-color needs one. */
  if (!gst_video_color_matrix_get_Kr_Kb (color->matrix, &layout.kr, &layout.kb))
    gst_video_color_matrix_get_Kr_Kb (
        GST_VIDEO_COLOR_MATRIX_BT601, &layout.kr, &layout.kb);
  return layout;
}

void
cts_video_set_frame_size (CtsVideo *self, int width, int height)
{
  self->info.width = self->layout.width = width;
  self->info.height = self->layout.height = height;
  for (int p = 0; p < CTS_MAX_PLANES; p++) {
    self->row_bytes[p] = cts_layout_row_bytes (&self->layout, p);
    self->rows[p] = cts_layout_rows (&self->layout, p);
  }
}

/* A launch line's 640 or 640:640 is not read as a string. */
static char *
get_text (const GstStructure *fields, const char *name)
{
  const GValue *value = gst_structure_get_value (fields, name);
  const char *text = gst_structure_get_string (fields, name);
  if (text || !value || G_VALUE_HOLDS_STRING (value))
    return g_strdup (text ? text : "");
  return gst_value_serialize (value);
}

static gboolean
tensor_from_caps (CtsVideo *self, const GstStructure *fields, GError **error)
{
  g_autofree char *type = get_text (fields, "types");
  g_autofree char *dimensions = get_text (fields, "dimensions");

  if (!cts_tensor_parse (
          &self->tensor, GST_STR_NULL (type), GST_STR_NULL (dimensions), error))
    return FALSE;
  self->is_tensor = TRUE;
  gst_video_info_init (&self->info);
  self->info.width = self->tensor.width;
  self->info.height = self->tensor.height;
  gst_structure_get_fraction (
      fields, "framerate", &self->info.fps_n, &self->info.fps_d);
  self->info.size = cts_tensor_bytes (&self->tensor);
  return TRUE;
}

gboolean
cts_video_from_caps (CtsVideo *self, const GstCaps *caps, GError **error)
{
  const CtsFormat *format = NULL;

  *self = (CtsVideo){ 0 };
  if (gst_caps_is_fixed (caps)) {
    const GstStructure *fields = gst_caps_get_structure (caps, 0);
    self->cuda_caps = gst_caps_features_contains (
        gst_caps_get_features (caps, 0), CTS_CUDA_FEATURE);
    if (gst_structure_has_name (fields, CTS_TENSOR_CAPS))
      return tensor_from_caps (self, fields, error);
  }
  if (gst_caps_is_fixed (caps) && gst_video_info_from_caps (&self->info, caps))
    format = cts_format_find (GST_VIDEO_INFO_NAME (&self->info));
  if (!format) {
    g_autofree char *text = gst_caps_to_string (caps);
    g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
        "These caps are incomplete, or their frames are too large: %s", text);
    return FALSE;
  }

  /* Where caps name no colorimetry, GStreamer replaces their chroma-site with
   * its default for the size. */
  const char *site = gst_structure_get_string (
      gst_caps_get_structure (caps, 0), "chroma-site");
  if (site && gst_video_chroma_site_from_string (site))
    self->info.chroma_site = gst_video_chroma_site_from_string (site);

  self->layout = layout_from_info (&self->info, format);
  cts_video_set_frame_size (self, self->info.width, self->info.height);
  return TRUE;
}
