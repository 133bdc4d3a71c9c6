/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gst_video_frame_map() is not used: it trusts the video meta, and maps a
 * memory once for each plane. */
#include "memory/map-buffer.h"

#include <string.h>

/* Where the planes are said to lie, and what says so. */
typedef struct {
  const gsize *offsets;
  const int *strides;
  const char *source;
} Planes;

static gboolean
check_shape (const CtsVideo *video, GstVideoFormat format, gint64 width,
    gint64 height, const char *source, GError **error)
{
  const GstVideoInfo *info = &video->info;
  if (format == GST_VIDEO_INFO_FORMAT (info) && width >= info->width &&
      height >= video->rows[0])
    return TRUE;
  g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
      "its %s describes %s %" G_GINT64_FORMAT "x%" G_GINT64_FORMAT
      ", but the caps say %s %dx%d",
      source, GST_STR_NULL (gst_video_format_to_string (format)), width, height,
      GST_VIDEO_INFO_NAME (info), info->width, info->height);
  return FALSE;
}

static gboolean
find_planes (Planes *planes, const CtsMappedFrame *self, const CtsVideo *video,
    gsize size, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (self->buffer);
  if (meta) {
    *planes = (Planes){ meta->offset, meta->stride, "video meta" };
    return check_shape (
        video, meta->format, meta->width, meta->height, planes->source, error);
  }

  const GstVideoInfo *info = self->access.info;
  if (info) {
    *planes = (Planes){ info->offset, info->stride, "CUDA memory" };
    return check_shape (video, GST_VIDEO_INFO_FORMAT (info), info->width,
        info->height, planes->source, error);
  }

  info = &video->info;
  *planes = (Planes){ info->offset, info->stride, "default layout" };
  if (size >= info->size)
    return TRUE;
  g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
      "it is too short: its size is %" G_GSIZE_FORMAT
      " bytes, and %s %dx%d needs %" G_GSIZE_FORMAT,
      size, GST_VIDEO_INFO_NAME (info), info->width, info->height, info->size);
  return FALSE;
}

/* Gives the bytes from plane @p's first sample to its last, or 0 if they do not
 * all lie within @size. */
static gsize
measure_plane (const Planes *planes, const CtsVideo *video, int p, gsize size,
    GError **error)
{
  const gsize offset = planes->offsets[p];
  const int stride = planes->strides[p];
  if (stride < video->row_bytes[p]) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
        "its %s gives plane %d a stride of %d bytes, for rows of %d",
        planes->source, p, stride, video->row_bytes[p]);
    return 0;
  }

  guint64 span = (guint64) stride * (video->rows[p] - 1) + video->row_bytes[p];
  if (offset > size || span > size - offset) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_LAYOUT,
        "its %s puts plane %d outside it: %" G_GUINT64_FORMAT
        " bytes at offset %" G_GSIZE_FORMAT ", in a size of %" G_GSIZE_FORMAT,
        planes->source, p, span, offset, size);
    return 0;
  }
  return span;
}

/* Maps the memories under a range of the buffer, and gives the offset in the
 * buffer at which the map starts. */
static GstMapInfo *
map_range (CtsMappedFrame *self, gsize offset, gsize span, gsize *start)
{
  GstMapInfo *map = &self->maps[self->n_maps];
  guint index, length;
  gsize skip;
  if (!gst_buffer_find_memory (
          self->buffer, offset, span, &index, &length, &skip) ||
      !gst_buffer_map_range (
          self->buffer, index, (int) length, map, self->access.map_flags))
    return NULL;
  self->n_maps++;
  *start = offset - skip;
  return map;
}

static gboolean
map_planes (CtsMappedFrame *self, const CtsVideo *video, gboolean only_check,
    GError **error)
{
  const gsize size = gst_buffer_get_size (self->buffer);
  const GstMapInfo *map = NULL;
  gsize start = 0;
  Planes planes;

  if (!find_planes (&planes, self, video, size, error))
    return FALSE;
  for (int p = 0; p < (int) GST_VIDEO_INFO_N_PLANES (&video->info); p++) {
    const gsize offset = planes.offsets[p];
    const gsize span = measure_plane (&planes, video, p, size, error);
    if (!span)
      return FALSE;
    if (only_check)
      continue;
    if (!map || offset < start || offset + span > start + map->size)
      map = map_range (self, offset, span, &start);
    if (!map) {
      g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
          "the memory of plane %d could not be mapped", p);
      return FALSE;
    }
    self->frame.data[p] = map->data + (offset - start);
    self->frame.stride_bytes[p] = planes.strides[p];
  }
  return TRUE;
}

/* Its buffer is from the element's own pool. */
static gboolean
map_tensor (CtsMappedFrame *self, const CtsVideo *video, GError **error)
{
  gsize start;
  const GstMapInfo *map = map_range (self, 0, video->info.size, &start);

  if (map)
    self->frame.data[0] = map->data;
  else
    g_set_error_literal (
        error, CTS_ERROR, CTS_ERROR_MEMORY, "its memory could not be mapped");
  return map != NULL;
}

gboolean
cts_mapped_frame_map (CtsMappedFrame *self, GstBuffer *buffer,
    const CtsVideo *video, CtsGpu *gpu, GstMapFlags flags, GError **error)
{
  self->buffer = buffer;
  self->n_maps = 0;
  self->access = cts_gpu_get_access (gpu, buffer, flags);
  self->frame = (CtsFrame){
    .on_device = self->access.device != NULL,
    .memory_id = self->access.id,
  };
  if (video->is_tensor ? map_tensor (self, video, error)
                       : map_planes (self, video, !flags, error))
    return TRUE;

  cts_mapped_frame_unmap (self);
  g_prefix_error (error, "The %s buffer cannot be used: ",
      flags & GST_MAP_WRITE ? "output" : "input");
  return FALSE;
}

gboolean
cts_frame_check (
    GstBuffer *buffer, const CtsVideo *video, CtsGpu *gpu, GError **error)
{
  CtsMappedFrame frame;
  return cts_mapped_frame_map (&frame, buffer, video, gpu, 0, error);
}

/* Whether these bytes are mapped, and lie outside every plane. */
static gboolean
is_spare (const CtsMappedFrame *self, const CtsVideo *video, guintptr start,
    gsize size)
{
  for (int p = 0; p < (int) GST_VIDEO_INFO_N_PLANES (&video->info); p++) {
    const guintptr plane = (guintptr) self->frame.data[p];
    if (start + size > plane &&
        start < plane + self->frame.stride_bytes[p] * video->rows[p])
      return FALSE;
  }
  for (int m = 0; m < self->n_maps; m++) {
    const guintptr map = (guintptr) self->maps[m].data;
    if (start >= map && start + size <= map + self->maps[m].size)
      return TRUE;
  }
  return FALSE;
}

void
cts_mapped_frame_pad_fields (const CtsMappedFrame *self, const CtsVideo *video)
{
  if (!GST_VIDEO_INFO_IS_INTERLACED (&video->info) || self->frame.on_device ||
      video->layout.format->sub_y == 1 || video->rows[1] % 2 == 0)
    return;

  for (int p = 1; p < (int) GST_VIDEO_INFO_N_PLANES (&video->info); p++) {
    guint8 *plane = self->frame.data[p];
    const gsize stride = self->frame.stride_bytes[p];
    const gsize end = stride * video->rows[p];
    if (is_spare (self, video, (guintptr) plane + end, video->row_bytes[p]))
      memcpy (plane + end, plane + stride * MAX (video->rows[p] - 2, 0),
          video->row_bytes[p]);
  }
}

void
cts_mapped_frame_unmap (CtsMappedFrame *self)
{
  while (self->n_maps > 0)
    gst_buffer_unmap (self->buffer, &self->maps[--self->n_maps]);
}
