/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metadata/metas.h"

#include "metadata/analytics.h"
#include "metadata/box.h"
#include "metadata/item-meta.h"

#include <math.h>

/* In pixels, over the whole frame. */
#define NEGLIGIBLE 1e-6

static int
to_int (guint value)
{
  return (int) MIN (value, (guint) G_MAXINT);
}

static CtsRect
to_rect (guint x, guint y, guint width, guint height)
{
  return (CtsRect){ to_int (x), to_int (y), to_int (width), to_int (height) };
}

CtsRect
cts_metas_get_crop (GstBuffer *buffer)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  return crop ? to_rect (crop->x, crop->y, crop->width, crop->height)
              : (CtsRect){ 0 };
}

GstBuffer *
cts_metas_remove_crop (GstBuffer *buffer)
{
  GstMeta *crop = gst_buffer_get_meta (buffer, GST_VIDEO_CROP_META_API_TYPE);
  if (!crop)
    return buffer;
  if (!gst_buffer_is_writable (buffer) ||
      GST_META_FLAG_IS_SET (crop, GST_META_FLAG_LOCKED)) {
    /* The original must stay out of its pool while its memory is in use. */
    g_autoptr (GstBuffer) original = buffer;
    buffer = gst_buffer_copy (original);
    gst_buffer_add_parent_buffer_meta (buffer, original);
    crop = gst_buffer_get_meta (buffer, GST_VIDEO_CROP_META_API_TYPE);
  }
  if (crop)
    gst_buffer_remove_meta (buffer, crop);
  return buffer;
}

void
cts_metas_get_frame_size (GstBuffer *buffer, const CtsVideo *caps,
    const CtsRect *crop_meta, int size[2])
{
  size[0] = caps->info.width;
  size[1] = caps->info.height;
  if (crop_meta->width <= size[0] - crop_meta->x &&
      crop_meta->height <= size[1] - crop_meta->y)
    return;

  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  if (meta) {
    /* Too large for a plan, yet small enough to compute with. */
    size[0] = MIN (to_int (meta->width), CTS_MAX_SIDE + 1);
    size[1] = MIN (to_int (meta->height), CTS_MAX_SIDE + 1);
  }
}

gboolean
cts_metas_agree_with_caps (
    GstBuffer *buffer, const CtsVideo *caps, gboolean in_layout)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  if (!meta)
    return TRUE;
  for (guint p = 0; in_layout && p < GST_VIDEO_INFO_N_PLANES (&caps->info); p++)
    if (meta->offset[p] != caps->info.offset[p] ||
        meta->stride[p] != caps->info.stride[p])
      return FALSE;
  return to_int (meta->width) <= caps->info.width &&
      to_int (meta->height) <= caps->info.height;
}

static void
carry_region (const CtsMetaRoute *route, const GstVideoRegionOfInterestMeta *in)
{
  const CtsRect from = to_rect (in->x, in->y, in->w, in->h);
  CtsRect to;
  if (!cts_plan_map_rect (route->plan, &from, &to))
    return;

  GstVideoRegionOfInterestMeta *out =
      gst_buffer_add_video_region_of_interest_meta_id (
          route->out_buffer, in->roi_type, to.x, to.y, to.width, to.height);
  out->id = in->id;
  out->parent_id = in->parent_id;
  for (const GList *param = in->params; param; param = param->next)
    gst_video_region_of_interest_meta_add_param (
        out, gst_structure_copy (param->data));
}

/* Overlays are bitmaps that only move and stretch, so text stays upright. */
static void
carry_overlay (const CtsMetaRoute *route, GstVideoOverlayComposition *in)
{
  g_autoptr (GstVideoOverlayComposition) out =
      gst_video_overlay_composition_new (NULL);

  for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (in); i++) {
    GstVideoOverlayRectangle *from =
        gst_video_overlay_composition_get_rectangle (in, i);
    CtsBox box = { 0 };
    CtsRect shown;
    guint width, height;

    gst_video_overlay_rectangle_get_render_rectangle (
        from, &box.rect.x, &box.rect.y, &width, &height);
    box.rect.width = to_int (width);
    box.rect.height = to_int (height);
    if (!cts_plan_map_rect (route->plan, &box.rect, &shown) ||
        !cts_box_map (&box, route->plan))
      continue;
    g_autoptr (GstVideoOverlayRectangle) to =
        gst_video_overlay_rectangle_copy (from);
    gst_video_overlay_rectangle_set_render_rectangle (
        to, box.rect.x, box.rect.y, box.rect.width, box.rect.height);
    gst_video_overlay_composition_add_rectangle (out, to);
  }
  if (gst_video_overlay_composition_n_rectangles (out) > 0)
    gst_buffer_add_video_overlay_composition_meta (route->out_buffer, out);
}

static gboolean
transform (const CtsMetaRoute *route, GstMeta *meta, GQuark type, gpointer data)
{
  return meta->info->transform_func &&
      meta->info->transform_func (
          route->out_buffer, meta, route->in_buffer, type, data);
}

#if GST_CHECK_VERSION(1, 28, 0)
/* Metas clip themselves to the output rectangle, so that is the part which
 * shows the picture, and the matrix counts from its corner. */
static gboolean
transform_by_matrix (
    const CtsMetaRoute *route, GstMeta *meta, const double map[9])
{
  const CtsRect frame = { 0, 0, route->in->info.width, route->in->info.height };
  CtsRect shown;
  if (!cts_plan_map_rect (route->plan, &frame, &shown))
    return FALSE;

  GstVideoMetaTransformMatrix data = {
    .in_info = &route->in->info,
    .in_rectangle = { 0, 0, frame.width, frame.height },
    .out_info = &route->out->info,
    .out_rectangle = { shown.x, shown.y, shown.width, shown.height },
  };
  const double corner[3] = { shown.x, shown.y, 0 };
  for (int i = 0; i < 9; i++)
    data.matrix[i / 3][i % 3] =
        (float) (map[i] - corner[i / 3] * map[6 + i % 3]);
  return transform (
      route, meta, gst_video_meta_transform_matrix_get_quark (), &data);
}
#endif

static gboolean
keeps_orientation (const double map[9])
{
  return map[0] > 0 && map[4] > 0 && map[1] == 0 && map[3] == 0 &&
      map[6] == 0 && map[7] == 0;
}

/* Whether the whole input becomes the whole output, which is all that
 * GStreamer's scale transform can say. */
static gboolean
is_plain_scale (const CtsMetaRoute *route, const double map[9])
{
  const GstVideoInfo *in = &route->in->info, *out = &route->out->info;
  return keeps_orientation (map) && fabs (map[2]) < NEGLIGIBLE &&
      fabs (map[5]) < NEGLIGIBLE &&
      fabs (map[0] * in->width - out->width) < NEGLIGIBLE &&
      fabs (map[4] * in->height - out->height) < NEGLIGIBLE;
}

/* As cts_metas_carry(), for a meta that depends on the picture's orientation,
 * or with @sized on its size too. */
static gboolean
carry_geometry (const CtsMetaRoute *route, GstMeta *meta, gboolean sized)
{
  double map[9];
  if (!cts_plan_get_homography (route->plan, map))
    return FALSE;
#if GST_CHECK_VERSION(1, 28, 0)
  if (transform_by_matrix (route, meta, map))
    return FALSE;
#endif
  if (!sized)
    return keeps_orientation (map);
  if (is_plain_scale (route, map)) {
    GstVideoInfo in = route->in->info, out = route->out->info;
    transform (route, meta, gst_video_meta_transform_scale_get_quark (),
        &(GstVideoMetaTransform){ &in, &out });
  }
  return FALSE;
}

/* Boxes follow the rule for regions of interest. The other results know their
 * own geometry, so their transform functions take them to a spare buffer. */
static void
carry_analytics (const CtsMetaRoute *route, GstMeta *meta)
{
  g_autoptr (GstBuffer) spare = gst_buffer_new ();
  CtsMetaRoute detour = *route;

  detour.out_buffer = spare;
  carry_geometry (&detour, meta, TRUE);
  cts_analytics_carry (meta, spare, route->plan, route->out_buffer);
}

/* An output with a peak of its own may be tone-mapped within one colorimetry.
 */
static gboolean
keeps_colors (const CtsMetaRoute *route)
{
  return !route->recolored && route->out->layout.space.peak == 0 &&
      route->in->layout.format == route->out->layout.format &&
      gst_video_colorimetry_is_equal (
          &route->in->info.colorimetry, &route->out->info.colorimetry);
}

gboolean
cts_metas_carry (const CtsMetaRoute *route, GstMeta *meta)
{
  const GType api = meta->info->api;
  gboolean sized = FALSE, oriented = FALSE;

  if (api == GST_VIDEO_CROP_META_API_TYPE || cts_item_meta_is (meta))
    return FALSE;
  if (route->out->is_tensor) {
    const char *const *tags = gst_meta_api_type_get_tags (api);
    return !(tags && *tags) && !cts_analytics_is_meta (meta) &&
        api != GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE;
  }

  const gboolean moves = !cts_plan_get_choices (route->plan)->identity;
  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    carry_region (route, (const GstVideoRegionOfInterestMeta *) meta);
    return FALSE;
  }

  if (moves && api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE) {
    carry_overlay (route, ((GstVideoOverlayCompositionMeta *) meta)->overlay);
    return FALSE;
  }
  if (moves && cts_analytics_is_meta (meta)) {
    carry_analytics (route, meta);
    return FALSE;
  }

  for (const char *const *tag = gst_meta_api_type_get_tags (api); tag && *tag;
       tag++) {
    if (g_str_equal (*tag, GST_META_TAG_VIDEO_SIZE_STR))
      sized = TRUE;
    else if (g_str_equal (*tag, GST_META_TAG_VIDEO_ORIENTATION_STR))
      oriented = TRUE;
    else if (g_str_equal (*tag, GST_META_TAG_VIDEO_COLORSPACE_STR)
            ? !keeps_colors (route)
            : !g_str_equal (*tag, GST_META_TAG_VIDEO_STR))
      return FALSE;
  }
  return !moves || !(sized || oriented) || carry_geometry (route, meta, sized);
}
