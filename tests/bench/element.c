/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times elements between two bare pads, so that no source, sink or thread adds
 * to the cost. Ours and its GStreamer peers all run through here. */
#include "bench.h"

#include <string.h>

/* A prime, so that values are rarely round numbers. */
#define ANIMATION_FRAMES 251
/* Only this much noise is uploaded, and the device repeats it. */
#define NOISE_TILE_BYTES (1 << 20)

typedef struct {
  BenchRunner runner;
  const BenchWork *work;
  GstElement *bin, *ours; /* ours is NULL for a peer */
  GstBus *bus;
  GstPad *feed, *drain;
  GstBufferPool *pool;
  GPtrArray *ring;
  GstBuffer *held[BENCH_OUTPUTS - 1];
  guint64 pushed, received;
  GstClockTime startup_time;
} ElementRunner;

/* The element's own message says more than @symptom, where there is one. */
static gboolean
fail (ElementRunner *self, const char *symptom, GError **error)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (self->bus, GST_MESSAGE_ERROR);
  g_autoptr (GError) cause = NULL;
  g_autofree char *detail = NULL;

  if (message)
    gst_message_parse_error (message, &cause, &detail);
  g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "%s %s",
      cause ? cause->message : symptom, detail ? detail : "");
  return FALSE;
}

static GstFlowReturn
receive (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  ElementRunner *self = gst_pad_get_element_private (pad);
  GstBuffer **slot = &self->held[self->received++ % G_N_ELEMENTS (self->held)];
  GstMapInfo map;

  gst_clear_buffer (slot);
  *slot = buffer;

  /* An element may put its download off until someone reads the frame. */
  if (!self->work->out_cuda) {
    if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
      return GST_FLOW_ERROR;
    gst_buffer_unmap (buffer, &map);
  }
  return GST_FLOW_OK;
}

static GstPad *
new_pad (GstPadDirection direction, GstCaps *caps)
{
  g_autoptr (GstPadTemplate) template = gst_object_ref_sink (
      gst_pad_template_new ("end", direction, GST_PAD_ALWAYS, caps));

  return gst_object_ref_sink (gst_pad_new_from_template (template, "end"));
}

static gboolean
build (ElementRunner *self, const char *launch, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstPad) sink = NULL;
  g_autoptr (GstPad) src = NULL;

  self->bin = gst_parse_bin_from_description_full (
      launch, FALSE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);
  if (!self->bin) {
    gboolean missing = g_error_matches (
        cause, GST_PARSE_ERROR, GST_PARSE_ERROR_NO_SUCH_ELEMENT);

    g_set_error_literal (error, BENCH_ERROR,
        missing ? BENCH_ERROR_UNAVAILABLE : BENCH_ERROR_FAILED, cause->message);
    return FALSE;
  }
  gst_object_ref_sink (self->bin);
  self->ours = gst_bin_get_by_name (GST_BIN (self->bin), "ours");
  gst_element_set_bus (self->bin, self->bus);
  if (self->work->job->device == BENCH_GPU)
    gst_element_set_context (self->bin, bench_gpu_get (NULL)->context);

  gst_pad_set_element_private (self->drain, self);
  gst_pad_set_chain_function (self->drain, receive);
  sink = gst_bin_find_unlinked_pad (GST_BIN (self->bin), GST_PAD_SINK);
  src = gst_bin_find_unlinked_pad (GST_BIN (self->bin), GST_PAD_SRC);
  if (gst_pad_link_full (self->feed, sink, GST_PAD_LINK_CHECK_NOTHING) ||
      gst_pad_link_full (src, self->drain, GST_PAD_LINK_CHECK_NOTHING))
    return fail (self, "could not link", error);
  return TRUE;
}

static gboolean
start (ElementRunner *self, GError **error)
{
  GstSegment segment;

  gst_pad_set_active (self->drain, TRUE);
  gst_pad_set_active (self->feed, TRUE);
  if (gst_element_set_state (self->bin, GST_STATE_PLAYING) ==
      GST_STATE_CHANGE_FAILURE)
    return fail (self, "could not start", error);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (self->feed, gst_event_new_stream_start ("bench"));
  gst_pad_push_event (self->feed, gst_event_new_caps (self->work->in_caps));
  gst_pad_push_event (self->feed, gst_event_new_segment (&segment));
  if (!gst_pad_has_current_caps (self->drain))
    return fail (self, "the job's caps were refused", error);
  return TRUE;
}

/* As cudaupload does: the proposed pool carries the element's CUDA stream, and
 * frames from any other would make it wait. */
static gboolean
take_proposed_pool (ElementRunner *self, GError **error)
{
  GstCaps *caps = self->work->in_caps;
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstStructure *config;
  guint size = 0;

  if (gst_pad_peer_query (self->feed, query) &&
      gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (
        query, 0, &self->pool, &size, NULL, NULL);
  /* A source that is offered none allocates for itself. */
  if (!self->pool && !self->work->in_cuda)
    return TRUE;
  if (!self->pool) {
    self->pool = bench_gpu_new_pool (self->work);
    size = self->work->in.size;
  }

  config = gst_buffer_pool_get_config (self->pool);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_set_params (config, caps, size, 0, 0);
  if (!gst_buffer_pool_set_config (self->pool, config) ||
      !gst_buffer_pool_set_active (self->pool, TRUE))
    return fail (self, "the proposed pool would not start", error);
  return TRUE;
}

static void
add_regions (const BenchWork *work, GstBuffer *buffer, GRand *rand)
{
  for (int i = 0; i < work->job->regions; i++) {
    const int width = g_rand_int_range (rand, 60, 401);
    const int height = g_rand_int_range (rand, 60, 401);
    const int x = g_rand_int_range (rand, 0, work->in.width - width);
    const int y = g_rand_int_range (rand, 0, work->in.height - height);

    gst_buffer_add_video_region_of_interest_meta (
        buffer, "box", x, y, width, height);
  }
}

static gboolean
make_ring (ElementRunner *self, GError **error)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint i = 0; i < self->work->ring_frames; i++) {
    GstBuffer *buffer = NULL;

    if (!self->pool)
      buffer = gst_buffer_new_allocate (NULL, self->work->in.size, NULL);
    else if (gst_buffer_pool_acquire_buffer (self->pool, &buffer, NULL))
      return fail (self, "the proposed pool gave no buffer", error);
    add_regions (self->work, buffer, rand);
    g_ptr_array_add (self->ring, buffer);
  }
  return TRUE;
}

/* Caches go by address, so the frames may all be copies of the first. */
static gboolean
fill_ring (ElementRunner *self, GError **error)
{
  const BenchWork *work = self->work;
  GstBuffer *first = self->ring->pdata[0];
  gboolean ramps = work->job->ramps, ok = TRUE;
  gsize bytes =
      work->in_cuda && !ramps ? NOISE_TILE_BYTES : gst_buffer_get_size (first);
  g_autofree guint8 *pixels =
      ramps ? bench_ramps_new (work, first) : bench_noise_new (work, bytes);

  for (guint i = 0; ok && i < self->ring->len; i++) {
    if (!work->in_cuda)
      gst_buffer_fill (self->ring->pdata[i], 0,
          pixels + (ramps ? 0 : (gsize) i * BENCH_NOISE_STEP_BYTES), bytes);
    else if (i == 0)
      ok = bench_gpu_fill (first, pixels, bytes, error);
    else
      ok = bench_gpu_copy (self->ring->pdata[i], first, error);
  }
  return ok;
}

/* A peer's pool may be of any kind, but ours must be what the job says. */
static gboolean
check_host_input (ElementRunner *self, GError **error)
{
  const BenchJob *job = self->work->job;
  GstBuffer *frame = self->ring->pdata[0];
  GstMapInfo map;
  gboolean ok;

  if (!self->ours || job->device == BENCH_CPU || self->work->in_cuda)
    return TRUE;
  if (!gst_buffer_map (frame, &map, GST_MAP_READ))
    return fail (self, "the input cannot be mapped", error);
  ok = bench_gpu_check_pinned (map.data, job->takes_pool, error);
  gst_buffer_unmap (frame, &map);
  return ok;
}

static void
animate (ElementRunner *self, const BenchAnimation *animation)
{
  int step = (int) (self->pushed % (ANIMATION_FRAMES * G_GUINT64_CONSTANT (2)));
  double share = (double) ABS (step - ANIMATION_FRAMES) / ANIMATION_FRAMES;

  g_object_set (self->ours, animation->property,
      animation->to + (animation->from - animation->to) * share, NULL);
}

gboolean
bench_element_push (BenchRunner *runner, guint frames, GError **error)
{
  ElementRunner *self = (ElementRunner *) runner;

  for (guint i = 0; i < frames; i++) {
    GstBuffer *frame = self->ring->pdata[self->pushed++ % self->ring->len];
    GstFlowReturn flow;

    if (self->ours && self->work->job->animation.property)
      animate (self, &self->work->job->animation);
    /* A source writes to each frame, so no earlier upload of it will do. */
    if (!self->work->in_cuda)
      gst_buffer_memset (frame, 0, 0, 1);
    flow = gst_pad_push (self->feed, gst_buffer_ref (frame));
    if (flow != GST_FLOW_OK)
      return fail (self, gst_flow_get_name (flow), error);
  }
  /* A deinterlacer holds one back. */
  if (self->pushed - self->received >
      GST_VIDEO_INFO_IS_INTERLACED (&self->work->in))
    return fail (self, "frames went in and did not come out", error);
  return TRUE;
}

static gboolean
element_run (BenchRunner *runner, guint frames, GError **error)
{
  const BenchJob *job = ((ElementRunner *) runner)->work->job;

  return bench_element_push (runner, frames, error) &&
      (job->device == BENCH_CPU || bench_gpu_wait (error));
}

static void
copy_luma (guint8 *to, gsize to_stride, const guint8 *from, gsize from_stride,
    const GstVideoInfo *info)
{
  for (int y = 0; y < info->height; y++)
    memcpy (to + y * to_stride, from + y * from_stride, info->width);
}

/* The chroma is neutral. */
static gboolean
fill_with_luma (const BenchWork *work, GstBuffer *buffer, const guint8 *luma,
    GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  gsize bytes = gst_buffer_get_size (buffer);
  g_autofree guint8 *pixels = g_malloc (bytes);

  memset (pixels, 128, bytes);
  copy_luma (pixels + (meta ? meta->offset[0] : 0),
      meta ? meta->stride[0] : work->in.stride[0], luma, work->in.width,
      &work->in);
  if (work->in_cuda)
    return bench_gpu_fill (buffer, pixels, bytes, error);
  gst_buffer_fill (buffer, 0, pixels, bytes);
  return TRUE;
}

gboolean
bench_element_scale_luma (
    BenchRunner *runner, const guint8 *in, guint8 *out, GError **error)
{
  ElementRunner *self = (ElementRunner *) runner;
  const BenchWork *work = self->work;
  GstVideoFrame frame;

  if (!fill_with_luma (work, self->ring->pdata[0], in, error) ||
      !element_run (runner, 1, error))
    return FALSE;
  /* Mapping CUDA memory for the host downloads it. */
  if (!gst_video_frame_map (&frame, &work->out, self->held[0], GST_MAP_READ))
    return fail (self, "the output cannot be mapped", error);
  copy_luma (
      out, work->out.width, frame.data[0], frame.info.stride[0], &work->out);
  gst_video_frame_unmap (&frame);
  return TRUE;
}

static GstStructure *
element_get_stats (BenchRunner *runner)
{
  GstStructure *stats = NULL;

  g_object_get (((ElementRunner *) runner)->ours, "stats", &stats, NULL);
  return stats;
}

static void
element_free (BenchRunner *runner)
{
  ElementRunner *self = (ElementRunner *) runner;

  for (guint i = 0; i < G_N_ELEMENTS (self->held); i++)
    gst_clear_buffer (&self->held[i]);
  if (self->bin)
    gst_element_set_state (self->bin, GST_STATE_NULL);
  g_ptr_array_unref (self->ring);
  if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_bus_set_flushing (self->bus, TRUE);
  gst_clear_object (&self->pool);
  gst_clear_object (&self->ours);
  gst_clear_object (&self->bin);
  gst_object_unref (self->feed);
  gst_object_unref (self->drain);
  gst_object_unref (self->bus);
  g_free (self);
}

BenchRunner *
bench_element_open (const BenchWork *work, const char *launch, GError **error)
{
  ElementRunner *self = g_new0 (ElementRunner, 1);
  gboolean takes_pool = work->in_cuda || work->job->takes_pool;
  GstClockTime begin = gst_util_get_timestamp ();
  gboolean ok;

  self->runner = (BenchRunner){ element_run, element_free, element_get_stats };
  self->work = work;
  self->bus = gst_bus_new ();
  self->feed = new_pad (GST_PAD_SRC, work->in_caps);
  self->drain = new_pad (GST_PAD_SINK, work->out_caps);
  self->ring =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);

  ok = build (self, launch, error) && start (self, error) &&
      (!takes_pool || take_proposed_pool (self, error));
  self->startup_time = gst_util_get_timestamp () - begin;
  if (ok && make_ring (self, error) && fill_ring (self, error) &&
      check_host_input (self, error))
    return &self->runner;
  element_free (&self->runner);
  return NULL;
}

GstClockTime
bench_element_get_startup_time (BenchRunner *runner)
{
  return ((ElementRunner *) runner)->startup_time;
}
