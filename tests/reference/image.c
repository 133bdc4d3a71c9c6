/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "image.h"

#include <string.h>

RefImage *
ref_image_new (const GstVideoInfo *info)
{
  RefImage *image = g_new0 (RefImage, 1);

  image->info = *info;
  image->n_components = (int) GST_VIDEO_INFO_N_COMPONENTS (info);
  for (int c = 0; c < image->n_components; c++) {
    RefComponent *component = &image->components[c];

    component->width = GST_VIDEO_INFO_COMP_WIDTH (info, c);
    component->height = GST_VIDEO_INFO_COMP_HEIGHT (info, c);
    component->codes =
        g_new0 (double, (gsize) component->width * component->height);
  }
  return image;
}

void
ref_component_clear (RefComponent *component)
{
  g_free (component->codes);
  g_free (component->exact);
  g_free (component->widened);
  g_free (component->slack);
}

void
ref_image_free (RefImage *image)
{
  if (!image)
    return;
  for (int c = 0; c < image->n_components; c++)
    ref_component_clear (&image->components[c]);
  g_free (image);
}

/* GStreamer 1.22 leaves Y410 without the flag. */
gboolean
ref_has_alpha (const GstVideoInfo *info)
{
  return GST_VIDEO_INFO_N_COMPONENTS (info) > REF_ALPHA;
}

int
ref_max_code (const GstVideoInfo *info, int component)
{
  return (1 << GST_VIDEO_INFO_COMP_DEPTH (info, component)) - 1;
}

static int
first_component (const GstVideoInfo *info, int plane)
{
  int c = 0;

  while ((int) GST_VIDEO_INFO_COMP_PLANE (info, c) != plane)
    c++;
  return c;
}

int
ref_plane_row_bytes (const GstVideoInfo *info, int plane)
{
  int bytes = 0;

  if (GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_v210)
    return (info->width + 5) / 6 * 16;
  for (int c = 0; c < (int) GST_VIDEO_INFO_N_COMPONENTS (info); c++)
    if ((int) GST_VIDEO_INFO_COMP_PLANE (info, c) == plane)
      bytes = MAX (bytes,
          GST_VIDEO_INFO_COMP_WIDTH (info, c) *
              GST_VIDEO_INFO_COMP_PSTRIDE (info, c));
  return bytes;
}

int
ref_plane_rows (const GstVideoInfo *info, int plane)
{
  return GST_VIDEO_INFO_COMP_HEIGHT (info, first_component (info, plane));
}

/* A sample's bits in the little-endian word that starts at @offset. */
typedef struct {
  gsize offset;
  int bytes, shift;
} Field;

static inline Field
field_of (const GstVideoInfo *layout, int c, int x, int y)
{
  static const int uyva[] = { 1, 0, 2, 3 };
  const gsize row = layout->offset[GST_VIDEO_INFO_COMP_PLANE (layout, c)] +
      (gsize) y * GST_VIDEO_INFO_COMP_STRIDE (layout, c);
  const gsize texel = row + (gsize) x * GST_VIDEO_INFO_COMP_PSTRIDE (layout, c);
  const gsize in_texel = GST_VIDEO_INFO_COMP_POFFSET (layout, c);
  /* Its place in a row that runs U, Y, V, Y. */
  const int nth = c ? 4 * x + 2 * (c - 1) : 2 * x + 1;

  /* GStreamer's descriptions of these do not say where the bits lie. */
  switch (GST_VIDEO_INFO_FORMAT (layout)) {
    case GST_VIDEO_FORMAT_RGB10A2_LE:
      return (Field){ texel, 4, 10 * c };
    case GST_VIDEO_FORMAT_BGR10A2_LE:
      return (Field){ texel, 4, 10 * (c == REF_ALPHA ? c : 2 - c) };
    case GST_VIDEO_FORMAT_Y410:
      return (Field){ texel, 4, 10 * uyva[c] };
    case GST_VIDEO_FORMAT_Y210:
      return (Field){ row + (gsize) 2 * (nth ^ 1), 2, 6 };
    case GST_VIDEO_FORMAT_v210:
      return (Field){ row + (gsize) 4 * (nth / 3), 4, 10 * (nth % 3) };
    default:
      break;
  }
  if (ref_max_code (layout, c) == 255)
    return (Field){ texel + in_texel, 1, 0 };
  /* It lists V of P010 and P016 one byte after U, and means one word. */
  return (Field){ texel + GST_ROUND_UP_2 (in_texel), 2,
    (int) layout->finfo->shift[c] };
}

RefImage *
ref_image_unpack (const GstVideoInfo *layout, const guint8 *data)
{
  RefImage *image = ref_image_new (layout);

  for (int c = 0; c < image->n_components; c++) {
    const RefComponent *component = &image->components[c];
    guint max = ref_max_code (layout, c);
    double *code = component->codes;

    for (int y = 0; y < component->height; y++)
      for (int x = 0; x < component->width; x++) {
        const Field field = field_of (layout, c, x, y);
        guint word = 0;

        for (int b = 0; b < field.bytes; b++)
          word |= (guint) data[field.offset + b] << 8 * b;
        *code++ = word >> field.shift & max;
      }
  }
  return image;
}

void
ref_image_pack (const RefImage *image, const GstVideoInfo *layout, guint8 *data)
{
  /* Whatever no component claims is spare. */
  int spare = ref_max_code (layout, 0) == 255 ? 255 : 0;

  for (int p = 0; p < (int) GST_VIDEO_INFO_N_PLANES (layout); p++)
    for (int y = 0; y < ref_plane_rows (layout, p); y++)
      memset (data + layout->offset[p] + (gsize) y * layout->stride[p], spare,
          ref_plane_row_bytes (layout, p));

  for (int c = 0; c < image->n_components; c++) {
    const RefComponent *component = &image->components[c];
    const double *code = component->codes;

    for (int y = 0; y < component->height; y++)
      for (int x = 0; x < component->width; x++) {
        const Field field = field_of (layout, c, x, y);
        const guint word = (guint) *code++ << field.shift;
        guint8 *at = data + field.offset;

        for (int b = 0; b < field.bytes; b++)
          at[b] = (at[b] ^ spare) | (word >> 8 * b & 255);
      }
  }
}
