/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Buffers that do not hold what they claim. */
#include "suites.h"

#include "rig/line.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"

#include <string.h>

#define HALF (-1)

typedef struct {
  const char *word; /* of the error */
  gssize cut_bytes; /* or HALF */
  gboolean no_meta;
  /* These replace what the video meta says, where they are not zero. */
  gsize offset;
  int stride;
  guint width, height;
  GstVideoFormat format;
  guint crop[4];
} Fault;

/* Of NV12 64x48. */
static const Fault faults[] = {
  { "too short", .cut_bytes = 1, .no_meta = TRUE },
  { "too short", .cut_bytes = G_MAXSSIZE, .no_meta = TRUE },
  { "outside", .cut_bytes = HALF },
  { "outside", .offset = 1 << 20 },
  { "outside", .offset = G_MAXSIZE - 8 },
  { "outside", .stride = 4096 },
  { "outside", .stride = G_MAXINT },
  { "stride", .stride = 63 },
  { "stride", .stride = -64 },
  { "the caps say", .width = 32 },
  { "the caps say", .height = 47 },
  { "the caps say", .format = GST_VIDEO_FORMAT_GRAY8 },
  { "crop meta", .crop = { 40, 0, 32, 24 } },
  { "crop meta", .crop = { 0, 47, 32, 2 } },
  { "crop meta", .crop = { G_MAXUINT, 0, 32, 24 } },
  { "crop meta", .crop = { 8, 8, G_MAXUINT - 4, G_MAXUINT - 4 } },
  { "outside", .height = 4000, .crop = { 0, 3000, 64, 48 } },
  { "32768", .width = G_MAXUINT, .crop = { 40000, 0, 64, 48 } },
};

static GstBuffer *
spoil (GstBuffer *whole, const GstVideoInfo *info, const Fault *fault)
{
  const GstVideoMeta *was = gst_buffer_get_video_meta (whole);
  const gssize size = (gssize) gst_buffer_get_size (whole);
  GstBuffer *buffer = gst_buffer_new ();

  if (fault->cut_bytes < size)
    gst_buffer_append_memory (buffer, gst_buffer_get_memory (whole, 0));
  /* The memory is then this buffer's alone, so it is cut and not copied. */
  GstVideoInfo layout = *info;
  if (was) {
    memcpy (layout.offset, was->offset, sizeof layout.offset);
    memcpy (layout.stride, was->stride, sizeof layout.stride);
  }
  gst_buffer_unref (whole);
  if (fault->cut_bytes < size)
    gst_buffer_set_size (
        buffer, fault->cut_bytes == HALF ? size / 2 : size - fault->cut_bytes);

  if (!fault->no_meta) {
    GstVideoMeta *meta =
        gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_FORMAT_NV12,
            info->width, info->height, 2, layout.offset, layout.stride);

    meta->offset[1] = fault->offset ? fault->offset : meta->offset[1];
    meta->stride[1] = fault->stride ? fault->stride : meta->stride[1];
    meta->width = fault->width ? fault->width : meta->width;
    meta->height = fault->height ? fault->height : meta->height;
    meta->format = fault->format ? fault->format : meta->format;
  }
  if (fault->crop[2]) {
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

    crop->x = fault->crop[0];
    crop->y = fault->crop[1];
    crop->width = fault->crop[2];
    crop->height = fault->crop[3];
  }
  return buffer;
}

/* Each bad buffer comes between two good ones. */
static void
check_faults (const Route *route, const char *job)
{
  g_autoptr (Line) line = line_new_playing (route, job);
  g_autoptr (RefImage) image =
      line ? pattern_new (PATTERN_NOISE, &line->job.in, 1) : NULL;

  for (guint i = 0; line; i++) {
    if (!line_pass (line, line_buffer_new (line, image)) ||
        !line_check (line, image) || i == G_N_ELEMENTS (faults))
      return;

    const Fault *fault = &faults[i];
    const GstFlowReturn flow = line_push (
        line, spoil (line_buffer_new (line, image), &line->job.in, fault));
    g_autofree char *error = bus_pop_error (line->bus);
    /* A CUDA pool would hand out the cut memory again. */
    if (fault->cut_bytes && route->cuda_in)
      line_set_job (line, job);
    /* CUDA memory has a layout of its own, with padded rows. */
    const gboolean padded = route->cuda_in && fault->no_meta;
    if (padded && fault->cut_bytes == 1)
      g_assert_cmpint (flow, ==, GST_FLOW_OK);
    else if (flow != GST_FLOW_ERROR || line->output || !error ||
        !strstr (error, fault->word))
      fail_test ("%s [%s] fault %u: wanted '%s', and got flow %s with: %s",
          route->name, job, i, fault->word, gst_flow_get_name (flow),
          error ? error : "no error");
  }
}

static void
test_bad_buffers (const Route *route)
{
  check_faults (route, "NV12 64x48 -> 32x24");
  if (!route->cuda_in && !route->cuda_out)
    check_faults (route, "NV12 64x48 -> 64x48");
}

void
add_buffer_tests (void)
{
  add_test_on_every_route ("/buffers/bad", test_bad_buffers);
}
