/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One element walks through random caps, strides and settings, and each frame
 * is held to the reference. CTS_WALK_SEED and CTS_WALK_JOBS take it further. */
#include "suites.h"

#include "rig/line.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"
#include "support/walk.h"

#include <gst/base/gstbasetransform.h>
#include <string.h>

/* Planes at random strides and offsets, in one memory or in several. */
static GstBuffer *
scatter (const RefImage *image, guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  GstVideoInfo layout = image->info;
  const int n_planes = (int) GST_VIDEO_INFO_N_PLANES (&layout);
  const gboolean split = g_rand_boolean (rand);
  GstBuffer *buffer = gst_buffer_new ();

  layout.size = 0;
  for (int p = 0; p < n_planes; p++) {
    const int row_bytes = ref_plane_row_bytes (&layout, p);

    layout.offset[p] = layout.size + g_rand_int_range (rand, 0, 40);
    layout.stride[p] = row_bytes +
        g_rand_int_range (rand, 0, 1 << g_rand_int_range (rand, 0, 10));
    layout.size = layout.offset[p] +
        (gsize) layout.stride[p] * (ref_plane_rows (&layout, p) - 1) +
        row_bytes;
  }
  g_autofree guint8 *data = memset (g_malloc (layout.size), 0xe1, layout.size);
  ref_image_pack (image, &layout, data);

  for (gsize p = 1, start = 0; start < layout.size; p++) {
    const gsize end =
        split && p < (gsize) n_planes ? layout.offset[p] : layout.size;

    buffer = gst_buffer_append (
        buffer, gst_buffer_new_memdup (data + start, end - start));
    start = end;
  }
  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_INFO_FORMAT (&layout),
      layout.width, layout.height, n_planes, layout.offset, layout.stride);
  return buffer;
}

static char *
next_job (GRand *rand)
{
  g_autofree char *text = g_rand_boolean (rand)
      ? walk_scale (rand)
      : walk_map (rand,
            "antialias=false filter-mode=linear|cubic|lanczos "
            "address-mode=" ADDRESSES);
  g_autoptr (GPtrArray) formats = job_expand (EVERY_FORMAT);
  g_autofree char *arrow = g_strconcat ("-> ",
      formats->pdata[g_rand_int_range (rand, 0, (int) formats->len)], NULL);
  GString *job = g_string_new (text);

  if (g_rand_boolean (rand))
    g_string_replace (job, "->", arrow, 1);
  if (!GST_CHECK_VERSION (1, 24, 0))
    g_string_replace (job, "GBR_16LE", "GBR_12LE", 0);
  /* A .cube file cannot give each of two tables a domain for each channel. */
  g_string_replace (job, "lut-file=domains", "lut-file=both", 0);
  if (g_rand_int_range (rand, 0, 5) == 0 && !strstr (job->str, "interleaved") &&
      job_parse (job->str).in.height > 1) {
    g_string_replace (job, "->", "interleaved -> progressive", 1);
    if (g_rand_boolean (rand))
      g_string_append (job, " deinterlace-method=bob");
  }
  return g_string_free (g_string_append (job, " dither=false"), FALSE);
}

static guint
read_number (const char *variable, guint usual)
{
  const char *text = g_getenv (variable);
  return text ? (guint) g_ascii_strtoull (text, NULL, 10) : usual;
}

static GstBuffer *
buffer_for (Line *line, const RefImage *image, guint32 seed)
{
  const CtsRect window = line->job.settings.crop_meta;
  GstBuffer *buffer = line->route->cuda_in || seed % 4 == 0
      ? line_buffer_new (line, image)
      : scatter (image, seed);

  if (window.width) {
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

    crop->x = window.x;
    crop->y = window.y;
    crop->width = window.width;
    crop->height = window.height;
  }
  return buffer;
}

/* Checks the middle one of three frames, or under `bob` the last. */
static void
check_fields (Line *line, guint32 seed)
{
  const gboolean waits =
      line->job.settings.deinterlace_method == CTS_DEINTERLACE_BWDIF;
  const int parity = (int) (seed / 4 % 2);
  RefImage *images[3];

  for (int i = 0; i < 3; i++) {
    images[i] = pattern_new_moving (&line->job.in, seed, i);
    GstBuffer *buffer = buffer_for (line, images[i], seed + i);
    GST_BUFFER_FLAG_SET (buffer, parity ? 0 : GST_VIDEO_BUFFER_FLAG_TFF);
    if (i == 0)
      g_assert_cmpint (line_push (line, buffer), ==, GST_FLOW_OK);
    else
      line_pass (line, buffer);
  }
  if (line->output)
    line_check_field (line,
        (RefField){
            images[0], images[2 - waits], images[2], .parity = parity });
  for (int i = 0; i < 3; i++)
    ref_image_free (images[i]);
}

static void
test_walk (const Route *route)
{
  g_autoptr (GRand) rand =
      g_rand_new_with_seed (read_number ("CTS_WALK_SEED", 7));
  g_autoptr (Line) line = line_new_playing (route, "NV12 8x8 -> 4x4");
  const guint count =
      read_number ("CTS_WALK_JOBS", program_is_quick () ? 40 : 300);

  for (guint i = 0; line && i < count; i++) {
    g_autofree char *text = next_job (rand);
    const RefJob job = job_parse (text);

    if (!route_carries (route, &job))
      continue;
    line_set_job (line, text);
    /* Passthrough offers no pool, and only the element's gives CUDA memory. */
    if (route->cuda_in &&
        gst_base_transform_is_passthrough (
            GST_BASE_TRANSFORM_CAST (line->scaler)))
      continue;
    if (job_deinterlaces (&job)) {
      check_fields (line, i);
      continue;
    }
    g_autoptr (RefImage) image = pattern_new (PATTERN_NOISE, &job.in, i);
    if (!line_pass (line, buffer_for (line, image, i)))
      return;
    line_check (line, image);
  }
}

void
add_walk_tests (void)
{
  add_test_on_both_backends ("/walk", test_walk);
  add_route_test ("/walk", &route_cuda_both, test_walk);
}
