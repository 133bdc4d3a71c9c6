/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Strides, pools and recycled buffers. */
#include "suites.h"

#include "rig/line.h"
#include "support/gpu.h"
#include "support/pattern.h"
#include "support/program.h"

#include <string.h>

/* Larger strides in a video meta, and if asked a GstMemory for each plane. */
static GstBuffer *
padded_buffer_of_image (const RefImage *image, gboolean split)
{
  GstVideoInfo layout = image->info;
  guint n_planes = GST_VIDEO_INFO_N_PLANES (&layout);
  GstBuffer *buffer = gst_buffer_new ();
  guint8 *data;

  layout.size = 0;
  for (guint p = 0; p < n_planes; p++) {
    layout.offset[p] = layout.size;
    layout.stride[p] += 44 + 8 * (int) p;
    layout.size +=
        (gsize) layout.stride[p] * (ref_plane_rows (&layout, (int) p) + 3);
  }
  data = memset (g_malloc (layout.size), 0xe1, layout.size);
  ref_image_pack (image, &layout, data);
  for (guint p = 0; p < (split ? n_planes : 1); p++) {
    gsize end = split && p + 1 < n_planes ? layout.offset[p + 1] : layout.size;

    buffer = gst_buffer_append (buffer,
        gst_buffer_new_memdup (
            data + layout.offset[p], end - layout.offset[p]));
  }
  g_free (data);
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_INFO_FORMAT (&layout), layout.width, layout.height, n_planes,
      layout.offset, layout.stride);
  return buffer;
}

static gboolean
same_codes (const RefImage *a, const RefImage *b)
{
  for (int c = 0; a && b && c < a->n_components; c++)
    for (int i = 0; i < a->components[c].width * a->components[c].height; i++)
      if (a->components[c].codes[i] != b->components[c].codes[i])
        return FALSE;
  return a && b;
}

static void
check_strides (Rig *rig)
{
  g_autoptr (RefImage) input = NULL;
  g_autoptr (RefImage) first = NULL;

  rig_set_job (rig, "I420 404x720 -> 202x360");
  input = pattern_new (PATTERN_BARS, &rig->job.in, 0);
  for (int kind = 0; kind < 3; kind++) {
    g_autoptr (GstBuffer) output = rig_push (rig,
        kind == 0 ? buffer_of_image (input)
                  : padded_buffer_of_image (input, kind == 2));
    g_autoptr (RefImage) image = NULL;

    if (!rig_check (rig, input, output))
      return;
    image = image_of_buffer (output, &rig->job.out);
    if (kind == 0)
      first = g_steal_pointer (&image);
    else
      g_assert_true (same_codes (image, first));
  }
}

static void
test_strides (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);

  if (rig)
    check_strides (rig);
}

/* Plays a sink that wants padded frames, and reads the video meta. */
static GstPadProbeReturn
offer_padded_pool (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstQuery *query = info->data;
  GstVideoAlignment alignment = {
    .padding_top = 2, .padding_left = 4, .padding_right = 26
  };
  g_autoptr (GstBufferPool) pool = NULL;
  GstStructure *config;
  GstCaps *caps;
  GstVideoInfo video;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_parse_allocation (query, &caps, NULL);
  gst_video_info_from_caps (&video, caps);
  pool = gst_video_buffer_pool_new ();
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, video.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_add_option (
      config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (config, &alignment);
  gst_buffer_pool_set_config (pool, config);
  gst_query_add_allocation_pool (query, pool, video.size, 0, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static void
test_downstream_pool (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);

  if (!rig)
    return;
  rig->takes_meta = TRUE;
  gst_pad_add_probe (rig->harness->sinkpad,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      offer_padded_pool, NULL, NULL);
  check_strides (rig);
}

static void
test_downstream_meta (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);

  if (!rig)
    return;
  rig_take_video_meta (rig);
  check_strides (rig);
}

static GQuark
dirty_quark (void)
{
  return g_quark_from_static_string ("scribbled on");
}

/* Scribbles on a buffer, as an in-place element downstream would. Returns
 * whether its memory has been here before. */
static gboolean
scribble (GstBuffer *buffer)
{
  GstMiniObject *memory = GST_MINI_OBJECT (gst_buffer_peek_memory (buffer, 0));
  gboolean recycled =
      gst_mini_object_get_qdata (memory, dirty_quark ()) != NULL;

  gst_mini_object_set_qdata (memory, dirty_quark (), memory, NULL);
  g_assert_cmpuint (
      gst_buffer_memset (buffer, 0, 0x3c, gst_buffer_get_size (buffer)), >, 0);
  return recycled;
}

/* In CUDA memory too it is the element's own buffers that must be dirtied, so
 * nothing follows it, and mapping does the download. */
static void
test_dirty_buffers (const Route *route)
{
  static const char *const jobs[] = { "NV12 640x480 -> 1280x720",
    "NV12 160x120 full -> 320x180", "P010_10LE 160x120 -> 320x180" };

  for (guint j = program_is_quick () ? 1 : 0; j < G_N_ELEMENTS (jobs); j++) {
    g_autoptr (Rig) rig =
        rig_new (route == &route_cuda_out ? &route_cuda : route);
    g_autoptr (RefImage) input = NULL;
    int n_recycled = 0;

    if (!rig)
      return;
    rig->route = route;
    rig_set_job (rig, jobs[j]);
    if (route->cuda_out) {
      rig_take_video_meta (rig);
      gst_harness_set_sink_caps (rig->harness, cuda_caps (&rig->job.out));
    }
    input = pattern_new (PATTERN_BARS, &rig->job.in, 0);
    for (int frame = 0; frame < 12 && n_recycled < 2; frame++) {
      g_autoptr (GstBuffer) output = rig_push (rig, buffer_of_image (input));

      if (!rig_check (rig, input, output))
        return;
      n_recycled += scribble (output);
    }
    g_assert_cmpint (n_recycled, ==, 2);
  }
}

/* An active pool from the element's answer to an allocation query. */
static GstBufferPool *
offered_pool (Rig *rig)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&rig->job.in);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  GstStructure *config;
  guint size = 0;

  if (gst_pad_peer_query (rig->harness->srcpad, query) &&
      gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);
  if (!pool) {
    fail_test ("%s: no pool is offered", rig->text);
    return NULL;
  }
  g_assert_true (
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, 0, 0);
  g_assert_true (gst_buffer_pool_set_config (pool, config));
  g_assert_true (gst_buffer_pool_set_active (pool, TRUE));
  return g_steal_pointer (&pool);
}

static gboolean
is_pinned (GstBuffer *buffer)
{
  GstMapInfo map;
  gboolean pinned;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return FALSE;
  pinned = gpu_is_pinned (map.data);
  gst_buffer_unmap (buffer, &map);
  return pinned;
}

/* Upstream asks for no video meta here, so it writes the default layout. */
static void
test_offered_pool (const Route *route)
{
  g_autoptr (Rig) rig = rig_new (route);
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstBuffer) buffer = NULL;
  g_autoptr (GstBuffer) output = NULL;
  g_autoptr (RefImage) input = NULL;
  g_autofree guint8 *bytes = NULL;

  if (!rig)
    return;
  rig_set_job (rig, "I420 404x300 -> 202x150");
  pool = offered_pool (rig);
  if (!pool ||
      gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) != GST_FLOW_OK) {
    fail_test ("%s: no buffer from the pool", rig->text);
    return;
  }
  input = pattern_new (PATTERN_NOISE, &rig->job.in, 1);
  bytes = g_malloc0 (rig->job.in.size);
  ref_image_pack (input, &rig->job.in, bytes);
  gst_buffer_fill (buffer, 0, bytes, rig->job.in.size);
  output = rig_push (rig, gst_buffer_ref (buffer));
  if (rig_check (rig, input, output) && route != &route_cpu) {
    g_assert_true (is_pinned (buffer));
    g_assert_true (route->cuda_out || is_pinned (output));
  }

  /* The buffers outlive the element. */
  g_clear_pointer (&rig, rig_free);
  g_assert_cmpint (
      gst_buffer_memcmp (buffer, 0, bytes, input->info.size), ==, 0);
  gst_buffer_pool_set_active (pool, FALSE);
}

/* A sink that keeps its last frame, and offers one pool whatever happens. */
static void
test_same_pool_again (const Route *route)
{
  g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();
  g_autoptr (Line) line = line_new (route, rig_get_shared_context (route));
  g_autoptr (GstBuffer) shown = NULL;

  line->out_pool = pool;
  g_assert_true (line_start (line));
  for (int i = 0; i < 10; i++) {
    /* With a new size the pool needs its buffers back. */
    if (i % 5 == 0) {
      gst_clear_buffer (&shown);
      gst_clear_buffer (&line->output);
      line_set_job (line, i ? "I420 64x48 -> 40x30" : "I420 64x48 -> 32x24");
    }
    gst_pad_push_event (line->drain, gst_event_new_reconfigure ());
    g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &line->job.in, i);
    if (!line_pass (line, buffer_of_image (input)) || !line_check (line, input))
      return;
    if (line->output->pool != pool)
      fail_test ("frame %d is from another pool", i);
    gst_buffer_replace (&shown, line->output);
  }
}

void
add_memory_tests (void)
{
  static const Route *const system_out[] = { &route_cpu, &route_cuda,
    &route_cuda_in };
  static const Route *const system_in[] = { &route_cpu, &route_cuda,
    &route_cuda_out };

  add_test_on_every_route ("/memory/strides", test_strides);
  add_test_on_both_backends ("/memory/same-pool", test_same_pool_again);
  for (int i = 0; i < 3; i++) {
    add_route_test (
        "/memory/downstream-meta", system_out[i], test_downstream_meta);
    add_route_test (
        "/memory/downstream-pool", system_out[i], test_downstream_pool);
    add_route_test ("/memory/dirty-buffers", system_in[i], test_dirty_buffers);
    add_route_test ("/memory/offered-pool", system_in[i], test_offered_pool);
  }
}
