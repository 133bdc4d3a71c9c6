/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "caps/transform.h"

#include "caps/fixate-format.h"
#include "caps/hdr.h"
#include "gpu/gpu.h"
#include "caps/multiview.h"
#include "caps/fixate-size.h"
#include "caps/scan.h"
#include "caps/tensor.h"

static void
open_size (GstStructure *structure)
{
  gst_structure_set (structure, "width", GST_TYPE_INT_RANGE, 1, CTS_MAX_SIDE,
      "height", GST_TYPE_INT_RANGE, 1, CTS_MAX_SIDE, NULL);
  gst_structure_remove_field (structure, "pixel-aspect-ratio");
}

/* What a structure's caps features say. */
typedef struct {
  gboolean cuda, alternate, overlay;
  /* The overlay's feature stands alone. To GStreamer that is unlike the same
   * beside memory:SystemMemory, and both spellings are in use. */
  gboolean bare;
} Kind;

static GstCapsFeatures *
new_features (Kind kind)
{
  GstCapsFeatures *features = gst_caps_features_new_empty ();
  if (kind.cuda)
    gst_caps_features_add (features, CTS_CUDA_FEATURE);
  if (kind.alternate)
    gst_caps_features_add (features, GST_CAPS_FEATURE_FORMAT_INTERLACED);
  if (!kind.cuda && !kind.alternate && !kind.bare)
    gst_caps_features_add (features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
  if (kind.overlay)
    gst_caps_features_add (
        features, GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
  return features;
}

static Kind
kind_of (const GstCaps *caps, guint index)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);
  const gboolean overlay = gst_caps_features_contains (
      features, GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
  return (Kind){
    .cuda = gst_caps_features_contains (features, CTS_CUDA_FEATURE),
    .alternate = gst_caps_features_contains (
        features, GST_CAPS_FEATURE_FORMAT_INTERLACED),
    .overlay = overlay,
    .bare = overlay && gst_caps_features_get_size (features) == 1,
  };
}

static void
append_supported (GstCaps *caps, Kind kind)
{
  g_auto (GValue) names = G_VALUE_INIT;
  const CtsFormat *format;

  g_value_init (&names, GST_TYPE_LIST);
  for (guint i = 0; (format = cts_format_nth (i)); i++) {
    if (gst_video_format_from_string (format->name) ==
            GST_VIDEO_FORMAT_UNKNOWN ||
        (kind.cuda && !cts_gpu_can_allocate (format->name)))
      continue;
    GValue name = G_VALUE_INIT;
    g_value_set_static_string (
        g_value_init (&name, G_TYPE_STRING), format->name);
    gst_value_list_append_and_take_value (&names, &name);
  }
  if (gst_value_list_get_size (&names) == 0)
    return;

  GstStructure *structure = gst_structure_new_from_string (kind.alternate
          ? "video/x-raw, interlace-mode=alternate"
          : "video/x-raw, interlace-mode={progressive,interleaved,mixed}");
  gst_structure_set_value (structure, "format", &names);
  open_size (structure);
  gst_structure_set (
      structure, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, NULL);
  gst_caps_append_structure_full (caps, structure, new_features (kind));
}

GstCaps *
cts_caps_new_supported (GstPadDirection direction, gboolean with_cuda)
{
  GstCaps *caps = gst_caps_new_empty ();
  for (int overlay = 0; overlay < 2; overlay++)
    for (int alternate = 0; alternate < 2; alternate++)
      for (int cuda = with_cuda; cuda >= 0; cuda--)
        append_supported (caps, (Kind){ cuda, alternate, overlay, FALSE });
  append_supported (caps, (Kind){ .overlay = TRUE, .bare = TRUE });
  if (direction == GST_PAD_SRC)
    cts_tensor_caps_append (caps, with_cuda);
  return caps;
}

/* Adds to @opened, which it consumes, what @caps can become. */
static GstCaps *
add_opened (GstCaps *opened, const GstCaps *caps, GstPadDirection direction,
    gboolean other_memory, gboolean any_format)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (gst_structure_has_name (
            gst_caps_get_structure (caps, i), CTS_TENSOR_CAPS))
      continue;
    GstStructure *structure =
        gst_structure_copy (gst_caps_get_structure (caps, i));
    Kind kind = kind_of (caps, i);

    kind.cuda = kind.cuda != other_memory;
    open_size (structure);
    gst_structure_remove_fields (structure, "colorimetry", "chroma-site", NULL);
    cts_hdr_remove_fields (structure);
    if (any_format)
      gst_structure_remove_field (structure, "format");
    GstStructure *other_views =
        cts_multiview_new_alternative (structure, direction);
    opened =
        gst_caps_merge_structure_full (opened, structure, new_features (kind));
    if (other_views)
      opened = gst_caps_merge_structure_full (
          opened, other_views, new_features (kind));
  }
  return opened;
}

GstCaps *
cts_caps_transform (GstPadDirection direction, GstCaps *caps, GstCaps *filter,
    gboolean with_cuda)
{
  g_autoptr (GstCaps) own = cts_caps_new_supported (direction, with_cuda);
  g_autoptr (GstCaps) supported = cts_caps_new_supported (
      direction == GST_PAD_SRC ? GST_PAD_SINK : GST_PAD_SRC, with_cuda);
  g_autoptr (GstCaps) usable =
      gst_caps_intersect_full (caps, own, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (GstCaps) opened = gst_caps_new_empty ();

  if (direction == GST_PAD_SINK)
    usable = cts_scan_caps_extend (usable, direction);
  for (int any_format = 0; any_format < 2; any_format++)
    for (int other_memory = 0; other_memory < 2; other_memory++)
      opened = add_opened (opened, usable, direction, other_memory, any_format);

  g_autoptr (GstCaps) result = cts_tensor_caps_transform (
      gst_caps_intersect_full (opened, supported, GST_CAPS_INTERSECT_FIRST),
      direction, usable, supported);
  if (direction == GST_PAD_SRC)
    result = cts_scan_caps_extend (result, direction);
  if (filter)
    return gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST);
  return g_steal_pointer (&result);
}

static CtsTransfer
transfer_of (const GstStructure *structure)
{
  const char *text = gst_structure_get_string (structure, "colorimetry");
  GstVideoColorimetry color;
  return text && gst_video_colorimetry_from_string (&color, text)
      ? cts_color_space_from_colorimetry (&color).transfer
      : CTS_TRANSFER_UNKNOWN;
}

GstCaps *
cts_caps_fixate (const GstCaps *in_caps, const CtsVideo *in,
    const GstCaps *allowed, const CtsShape *picture, CtsFit fit)
{
  if (cts_tensor_caps_are_only (allowed))
    return cts_tensor_caps_fixate (allowed, in, picture);
  GstCaps *caps = cts_choice_pick_format (allowed, in);
  if (gst_caps_is_empty (caps))
    return caps;

  GstStructure *out = gst_caps_get_structure (caps, 0);
  const CtsFormat *format =
      cts_format_find (gst_structure_get_string (out, "format"));
  /* Each field should have whole rows of chroma. */
  const int n_fields =
      g_strcmp0 (
          gst_structure_get_string (out, "interlace-mode"), "progressive")
      ? 2
      : 1;
  const int step[2] = { format->sub_x, format->sub_y * n_fields };

  cts_size_fixate (out, picture, step, fit);
  cts_choice_fixate_color (out, in);
  cts_hdr_fixate (gst_caps_get_structure (in_caps, 0),
      in->layout.space.transfer, out, transfer_of (out));
  return gst_caps_fixate (caps);
}

gboolean
cts_caps_fix_size (const GstCaps *allowed, const GstCaps *chosen)
{
  const GstStructure *out = gst_caps_get_structure (chosen, 0);
  for (guint i = 0; i < gst_caps_get_size (allowed); i++) {
    const GstStructure *own = gst_caps_get_structure (allowed, i);
    if (gst_structure_can_intersect (own, out) &&
        (gst_structure_has_field (own, "dimensions") ||
            (gst_structure_has_field_typed (own, "width", G_TYPE_INT) &&
                gst_structure_has_field_typed (own, "height", G_TYPE_INT))))
      return TRUE;
  }
  return FALSE;
}
