/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "frame.h"

#include "reference/color/coding.h"
#include "support/gpu.h"
#include "support/job.h"

#include <string.h>

#define GUARD_BYTES 64

CtsLayout
resampler_layout (const GstVideoInfo *info)
{
  CtsLayout layout = {
    .format = cts_format_find (GST_VIDEO_INFO_NAME (info)),
    .width = info->width,
    .height = info->height,
    .par_n = info->par_n,
    .par_d = info->par_d,
    .full_range = info->colorimetry.range != GST_VIDEO_COLOR_RANGE_16_235,
    .cosited_x = (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
    .cosited_y = (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0,
    .space = { .transfer = (CtsTransfer) info->colorimetry.transfer,
        .primaries = (CtsPrimaries) info->colorimetry.primaries },
  };

  if (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED)
    layout.scan = CTS_SCAN_INTERLEAVED;
  else if (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE)
    layout.scan = CTS_SCAN_TOP_FIELD;
  ref_luma_coefficients (info, &layout.kr, &layout.kb);
  return layout;
}

CtsRemapTable *
resampler_map_new (const RefPoints *points)
{
  return cts_remap_table_new (points->width, points->height,
      g_memdup2 (points->positions,
          2 * sizeof (float) * points->width * points->height));
}

CtsPlan *
resampler_plan_new (const RefJob *job, GError **error)
{
  CtsLayout in = resampler_layout (&job->in),
            out = resampler_layout (&job->out);
  CtsSettings settings = job->settings;
  g_autoptr (CtsLut) lut = job->lut ? cts_lut_new (job->lut, error) : NULL;
  g_autoptr (CtsRemapTable) map =
      job->points ? resampler_map_new (job->points) : NULL;

  if (job->lut && !lut)
    return NULL;
  settings.deinterlace = job_deinterlaces (job);
  if (settings.deinterlace)
    in.scan = job->parity ? CTS_SCAN_BOTTOM_FIELD : CTS_SCAN_TOP_FIELD;
  settings.lut = lut;
  settings.map = map;
  settings.linear_light = job->linear_light;
  in.space.peak = job->in_peak;
  out.space.peak = job->out_peak;
  return cts_plan_new (&settings, &in, &out, error);
}

static gboolean
gpu_ok (const char *what, const char *failure, GError **error)
{
  if (failure)
    g_set_error (error, CTS_ERROR, CTS_ERROR_DEVICE,
        "the test could not %s: %s", what, failure);
  return !failure;
}

static int
n_planes (const GstVideoInfo *info)
{
  return (int) GST_VIDEO_INFO_N_PLANES (info);
}

static gboolean
lay_out_pitched (Frame *frame, FramePlace place, GError **error)
{
  GstVideoInfo *layout = &frame->layout;
  gsize guard_rows = place.is_output ? 1 : 0, rows = guard_rows, pitch = 0;

  for (int p = 0; p < n_planes (layout); p++) {
    pitch = MAX (pitch, (gsize) ref_plane_row_bytes (layout, p));
    layout->offset[p] = rows;
    rows += ref_plane_rows (layout, p) + guard_rows;
  }
  if (!place.on_device)
    pitch = GST_ROUND_UP_64 (pitch + 1);
  else if (!gpu_ok ("allocate",
               gpu_alloc_pitched (pitch, rows, &frame->device, &pitch), error))
    return FALSE;

  for (int p = 0; p < n_planes (layout); p++) {
    layout->offset[p] *= pitch;
    layout->stride[p] = (int) pitch;
  }
  layout->size = rows * pitch;
  return TRUE;
}

static gboolean
lay_out_unaligned (Frame *frame, FramePlace place, GError **error)
{
  GstVideoInfo *layout = &frame->layout;
  gsize end = place.is_output ? 8 * GUARD_BYTES : 0;

  for (int p = 0; p < n_planes (layout); p++) {
    int row_bytes = ref_plane_row_bytes (layout, p);
    int unit = place.packing == PACKING_BYTES
        ? 1
        : GST_VIDEO_INFO_COMP_PSTRIDE (layout, p);

    /* v210 has no texel, only words. */
    unit = unit ? unit : 4;

    if (place.packing == PACKING_TIGHT) {
      layout->offset[p] = end;
      layout->stride[p] = row_bytes;
    } else {
      /* Planes of one size still get different strides. */
      layout->offset[p] = GST_ROUND_UP_64 (end) + unit;
      layout->stride[p] = GST_ROUND_UP_8 (row_bytes) + (2 * p + 1) * unit;
    }
    end = layout->offset[p] + row_bytes +
        (gsize) layout->stride[p] * (ref_plane_rows (layout, p) - 1);
  }
  layout->size = end + (place.is_output ? GUARD_BYTES : 0);
  return !place.on_device ||
      gpu_ok ("allocate", gpu_alloc (layout->size, &frame->device), error);
}

Frame *
frame_new (const GstVideoInfo *info, FramePlace place, GError **error)
{
  static guint64 allocations;
  g_autoptr (Frame) frame = g_new0 (Frame, 1);

  frame->layout = *info;
  if (!(place.packing == PACKING_PITCHED
              ? lay_out_pitched
              : lay_out_unaligned) (frame, place, error))
    return NULL;

  frame->host = g_malloc (frame->layout.size);
  frame->planes.on_device = place.on_device;
  frame->planes.memory_id = ++allocations;
  frame->dirt = (guint8) allocations;
  for (int p = 0; p < n_planes (info); p++) {
    frame->planes.data[p] = (place.on_device ? frame->device : frame->host) +
        frame->layout.offset[p];
    frame->planes.stride_bytes[p] = frame->layout.stride[p];
  }
  return g_steal_pointer (&frame);
}

void
frame_free (Frame *frame)
{
  if (!frame)
    return;
  if (frame->device)
    gpu_free (frame->device);
  g_free (frame->host);
  g_free (frame);
}

gboolean
frame_fill (Frame *frame, const RefImage *image, GError **error)
{
  frame->dirt += 91;
  memset (frame->host, frame->dirt, frame->layout.size);
  if (image)
    ref_image_pack (image, &frame->layout, frame->host);
  return !frame->device ||
      gpu_ok ("upload",
          gpu_copy (frame->device, frame->host, frame->layout.size), error);
}

/* The first byte in [from, to) that has changed, or @to. */
static gsize
first_written (const Frame *frame, gsize from, gsize to)
{
  while (from < to && frame->host[from] == frame->dirt)
    from++;
  return from;
}

gboolean
frame_fetch (Frame *frame, GError **error)
{
  const GstVideoInfo *layout = &frame->layout;
  gsize end = 0;

  if (frame->device &&
      !gpu_ok ("download", gpu_copy (frame->host, frame->device, layout->size),
          error))
    return FALSE;

  for (int p = 0; p < n_planes (layout); p++) {
    int row_bytes = ref_plane_row_bytes (layout, p);

    for (int y = 0; y < ref_plane_rows (layout, p); y++) {
      gsize start = layout->offset[p] + (gsize) y * layout->stride[p];
      gsize written = first_written (frame, end, start);

      if (written < start) {
        g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
            "padding written at byte %zu of the %zu before plane %d, row %d",
            written - end, start - end, p, y);
        return FALSE;
      }
      end = start + row_bytes;
    }
  }
  if (first_written (frame, end, layout->size) < layout->size) {
    g_set_error (error, CTS_ERROR, CTS_ERROR_MEMORY,
        "padding written at byte %zu after the last row",
        first_written (frame, end, layout->size) - end);
    return FALSE;
  }
  return TRUE;
}
