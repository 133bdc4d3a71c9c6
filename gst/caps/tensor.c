/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "caps/tensor.h"

#include "gpu/gpu.h"

#include <math.h>

static gboolean
is_tensor (const GstCaps *caps, guint index)
{
  return gst_structure_has_name (
      gst_caps_get_structure (caps, index), CTS_TENSOR_CAPS);
}

void
cts_tensor_caps_append (GstCaps *caps, gboolean with_cuda)
{
  for (int cuda = with_cuda && cts_gpu_can_allocate ("RGBA"); cuda >= 0; cuda--)
    gst_caps_append_structure_full (caps,
        gst_structure_new (CTS_TENSOR_CAPS, "format", G_TYPE_STRING, "static",
            "num_tensors", G_TYPE_INT, 1, "framerate", GST_TYPE_FRACTION_RANGE,
            0, 1, G_MAXINT, 1, NULL),
        cuda ? gst_caps_features_from_string (CTS_CUDA_FEATURE) : NULL);
}

GstCaps *
cts_tensor_caps_transform (GstCaps *caps, GstPadDirection direction,
    const GstCaps *from, GstCaps *supported)
{
  const gboolean to_tensors = direction == GST_PAD_SINK;

  for (guint i = 0; i < gst_caps_get_size (from); i++) {
    if (is_tensor (from, i) == to_tensors)
      continue;
    /* Only the frame rate carries over. */
    g_autoptr (GstCaps) other = gst_caps_new_empty ();
    GstStructure *fields =
        gst_structure_new_empty (to_tensors ? CTS_TENSOR_CAPS : "video/x-raw");
    gst_structure_set_value (fields, "framerate",
        gst_structure_get_value (
            gst_caps_get_structure (from, i), "framerate"));
    gst_caps_append_structure_full (
        other, fields, gst_caps_features_new_any ());
    caps = gst_caps_merge (caps,
        gst_caps_intersect_full (supported, other, GST_CAPS_INTERSECT_FIRST));
  }
  return caps;
}

gboolean
cts_tensor_caps_are_only (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    if (!is_tensor (caps, i))
      return FALSE;
  return !gst_caps_is_empty (caps);
}

/* Takes the first of a list that is supported. */
static void
fixate_type (GstStructure *out)
{
  const GValue *types = gst_structure_get_value (out, "types");
  CtsTensor unused;

  if (!types)
    gst_structure_set (out, "types", G_TYPE_STRING, "float32", NULL);
  for (guint i = 0; types && GST_VALUE_HOLDS_LIST (types) &&
       i < gst_value_list_get_size (types);
       i++) {
    const GValue *type = gst_value_list_get_value (types, i);
    if (G_VALUE_HOLDS_STRING (type) && g_value_get_string (type) &&
        cts_tensor_parse (&unused, g_value_get_string (type), "1:1:1", NULL)) {
      gst_structure_set (
          out, "types", G_TYPE_STRING, g_value_get_string (type), NULL);
      return;
    }
  }
}

GstCaps *
cts_tensor_caps_fixate (
    const GstCaps *allowed, const CtsVideo *in, const CtsShape *picture)
{
  guint best = 0;
  for (guint i = gst_caps_get_size (allowed); i-- > 0;)
    if (gst_caps_features_contains (gst_caps_get_features (allowed, i),
            CTS_CUDA_FEATURE) == in->cuda_caps)
      best = i;

  GstCaps *caps = gst_caps_copy_nth (allowed, best);
  GstStructure *out = gst_caps_get_structure (caps, 0);
  fixate_type (out);
  if (!gst_structure_has_field (out, "dimensions")) {
    g_autofree char *own = g_strdup_printf ("%.0f:%.0f:3:1",
        fmax (picture->width * picture->par_n / picture->par_d, 1),
        fmax (picture->height, 1));
    gst_structure_set (out, "dimensions", G_TYPE_STRING, own, NULL);
  }
  return gst_caps_fixate (caps);
}
