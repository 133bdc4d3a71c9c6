/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "caps/multiview.h"

#include <math.h>

#define MODE "multiview-mode"
#define FLAGS "multiview-flags"
/* In pixels, over the whole frame. */
#define NEGLIGIBLE 1e-6

typedef struct {
  GstVideoMultiviewMode mode;
  gboolean splits[2]; /* along x and y, position tells the eyes apart */
  gboolean is_interleaved; /* sample by sample, so that no filter may run */
} Packing;

static const Packing packings[] = {
  { GST_VIDEO_MULTIVIEW_MODE_SIDE_BY_SIDE, { TRUE, FALSE }, FALSE },
  { GST_VIDEO_MULTIVIEW_MODE_SIDE_BY_SIDE_QUINCUNX, { TRUE, FALSE }, FALSE },
  { GST_VIDEO_MULTIVIEW_MODE_TOP_BOTTOM, { FALSE, TRUE }, FALSE },
  { GST_VIDEO_MULTIVIEW_MODE_COLUMN_INTERLEAVED, { TRUE, FALSE }, TRUE },
  { GST_VIDEO_MULTIVIEW_MODE_ROW_INTERLEAVED, { FALSE, TRUE }, TRUE },
  { GST_VIDEO_MULTIVIEW_MODE_CHECKERBOARD, { TRUE, TRUE }, TRUE },
};

static const Packing *
find_packing (const CtsVideo *video)
{
  for (guint i = 0; i < G_N_ELEMENTS (packings); i++)
    if (packings[i].mode == GST_VIDEO_INFO_MULTIVIEW_MODE (&video->info))
      return &packings[i];
  return NULL;
}

gboolean
cts_multiview_is_packed (const CtsVideo *video)
{
  return find_packing (video) != NULL;
}

GstStructure *
cts_multiview_new_alternative (
    const GstStructure *structure, GstPadDirection direction)
{
  const GValue *mode = gst_structure_get_value (structure, MODE);
  g_auto (GValue) packed = G_VALUE_INIT, mono = G_VALUE_INIT;

  g_value_set_static_string (g_value_init (&mono, G_TYPE_STRING), "mono");
  g_value_init (&packed, GST_TYPE_LIST);
  for (guint i = 0; i < G_N_ELEMENTS (packings); i++) {
    GValue name = G_VALUE_INIT;
    g_value_set_static_string (g_value_init (&name, G_TYPE_STRING),
        gst_video_multiview_mode_to_caps_string (packings[i].mode));
    gst_value_list_append_and_take_value (&packed, &name);
  }

  const gboolean is_input = direction == GST_PAD_SINK;
  if (!mode || !gst_value_intersect (NULL, mode, is_input ? &packed : &mono))
    return NULL;
  GstStructure *other = gst_structure_copy (structure);
  gst_structure_set_value (other, MODE, is_input ? &mono : &packed);
  gst_structure_remove_fields (other, FLAGS, "views", NULL);
  return other;
}

gboolean
cts_multiview_is_kept (
    const CtsPlan *plan, const CtsVideo *in, const CtsVideo *out)
{
  const Packing *packing = find_packing (in);
  const int from[2] = { in->info.width, in->info.height };
  const int to[2] = { out->info.width, out->info.height };
  double map[9];

  if (!packing)
    return TRUE;
  if (!cts_plan_get_choices (plan)->separable ||
      !cts_plan_get_homography (plan, map))
    return FALSE;
  for (gsize a = 0; a < 2; a++) {
    const gboolean fills = fabs (map[3 * a + 2]) < NEGLIGIBLE &&
        fabs (map[4 * a] * from[a] - to[a]) < NEGLIGIBLE;
    if (packing->splits[a] &&
        (!fills || (packing->is_interleaved && from[a] != to[a])))
      return FALSE;
  }
  return TRUE;
}

GstCaps *
cts_multiview_fixate (
    GstCaps *caps, const GstCaps *allowed, const CtsVideo *in, gboolean kept)
{
  g_autoptr (GstCaps) given = caps;
  g_autoptr (GstCaps) wanted = gst_caps_copy (given);

  gst_caps_set_simple (wanted, MODE, G_TYPE_STRING,
      kept ? gst_video_multiview_mode_to_caps_string (
                 GST_VIDEO_INFO_MULTIVIEW_MODE (&in->info))
           : "mono",
      FLAGS, GST_TYPE_VIDEO_MULTIVIEW_FLAGSET,
      kept ? GST_VIDEO_INFO_MULTIVIEW_FLAGS (&in->info) : 0,
      GST_FLAG_SET_MASK_EXACT, NULL);
  if (!kept)
    gst_structure_remove_field (gst_caps_get_structure (wanted, 0), "views");
  return gst_caps_ref (
      gst_caps_can_intersect (wanted, allowed) ? wanted : given);
}
