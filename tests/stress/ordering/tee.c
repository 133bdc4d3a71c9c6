/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Two elements behind a tee, which passes on no pool: so the producer keeps its
 * own stream, or names none. */
#include "stress/suites.h"

#include "rig/rig.h"
#include "sides.h"
#include "support/job.h"
#include "support/program.h"

#if HAVE_STREAMS

#define N_BRANCHES 2

typedef struct {
  Streams producer; /* private, or apart */
  gboolean consumers_name_streams, queues, slow_producer;
} Setup;

typedef struct {
  GstCudaContext *context;
  const GstVideoInfo *info;
  GstPad *pad;
  Side side; /* with no pool, it follows each buffer's stream */
  guint8 *ring;
  int n_frames;
} Consumer;

typedef struct {
  RefJob job;
  GstCudaContext *context;
  GstElement *bin;
  GstPad *feed;
  Side producer;
  Consumer consumers[N_BRANCHES];
  int n_frames;
} Ladder;

static GstFlowReturn
receive (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Consumer *self = gst_pad_get_element_private (pad);
  const int number = self->n_frames++;

  if (!self->side.pool) {
    GstCudaStream *stream = gst_cuda_memory_get_stream (
        GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (buffer, 0)));
    gst_mini_object_replace (&self->side.named, GST_MINI_OBJECT (stream));
    self->side.stream = gst_cuda_stream_get_handle (stream);
  }
  gst_cuda_context_push (self->context);
  side_consume (&self->side, number, buffer, self->info,
      self->ring + number % RING * self->info->size);
  if (number % RING == RING - 1) {
    CUDA (cudaStreamSynchronize (self->side.stream));
    check_ring (self->ring, self->info, number + 1 - RING);
  }
  gst_cuda_context_pop (NULL);
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static gboolean
answer (GstPad *pad, GstObject *parent, GstQuery *query)
{
  const Consumer *self = gst_pad_get_element_private (pad);

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION && self->side.pool)
    gst_query_add_allocation_pool (
        query, self->side.pool, self->info->size, 2, 2);
  return GST_QUERY_IS_SERIALIZED (query) ||
      gst_pad_query_default (pad, parent, query);
}

static void
attach_consumer (Ladder *ladder, Consumer *self, const Setup *setup)
{
  g_autoptr (GstCaps) caps = cuda_caps (&ladder->job.out);
  g_autoptr (GstPadTemplate) template = gst_object_ref_sink (
      gst_pad_template_new ("drain", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  g_autoptr (GstPad) end =
      gst_bin_find_unlinked_pad (GST_BIN (ladder->bin), GST_PAD_SRC);

  *self = (Consumer){ .context = ladder->context,
    .info = &ladder->job.out,
    .pad = gst_object_ref_sink (gst_pad_new_from_template (template, "drain")),
    .side.slow = !setup->slow_producer };
  if (setup->consumers_name_streams)
    side_open (&self->side, self->context, self->info, STREAMS_APART, NULL);
  CUDA (cudaHostAlloc ((void **) &self->ring, RING * self->info->size, 0));
  gst_pad_set_element_private (self->pad, self);
  gst_pad_set_chain_function (self->pad, receive);
  gst_pad_set_query_function (self->pad, answer);
  gst_pad_link_full (end, self->pad, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_set_active (self->pad, TRUE);
}

static void
ladder_open (Ladder *self, const Route *route, const Setup *setup)
{
  GstContext *shared = rig_get_shared_context (route);
  g_autoptr (GString) line = g_string_new ("tee name=t");
  GstSegment segment;

  /* Behind a long queue, an input that is freed too early is reused too late
   * for that to show. */
  for (int b = 0; b < N_BRANCHES; b++)
    g_string_append_printf (line, " t. ! %s cudatexscale backend=cuda",
        setup->queues ? "queue max-size-buffers=1 !" : "");
  *self = (Ladder){ .job = job_parse (JOB),
    .bin = gst_object_ref_sink (
        gst_parse_bin_from_description (line->str, FALSE, NULL)),
    .feed = gst_object_ref_sink (gst_pad_new ("feed", GST_PAD_SRC)),
    .producer = { .slow = setup->slow_producer,
        .pool_grows = setup->producer == STREAMS_PRIVATE } };
  gst_structure_get (gst_context_get_structure (shared), "gst.cuda.context",
      GST_TYPE_CUDA_CONTEXT, &self->context, NULL);
  gst_element_set_context (self->bin, shared);

  gst_cuda_context_push (self->context);
  side_open (
      &self->producer, self->context, &self->job.in, setup->producer, NULL);
  g_assert_true (gst_buffer_pool_set_active (self->producer.pool, TRUE));
  for (int b = 0; b < N_BRANCHES; b++)
    attach_consumer (self, &self->consumers[b], setup);
  gst_cuda_context_pop (NULL);

  g_autoptr (GstPad) start =
      gst_bin_find_unlinked_pad (GST_BIN (self->bin), GST_PAD_SINK);
  g_autoptr (GstCaps) caps = cuda_caps (&self->job.in);
  gst_pad_link_full (self->feed, start, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_set_active (self->feed, TRUE);
  gst_element_set_state (self->bin, GST_STATE_PLAYING);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (self->feed, gst_event_new_stream_start ("ladder"));
  gst_pad_push_event (self->feed, gst_event_new_caps (caps));
  gst_pad_push_event (self->feed, gst_event_new_segment (&segment));
}

static void
ladder_push (Ladder *self, int count)
{
  for (; count > 0 && !g_test_failed (); count--) {
    gst_cuda_context_push (self->context);
    GstBuffer *buffer = side_produce (&self->producer, self->n_frames++, TRUE);
    gst_cuda_context_pop (NULL);
    if (buffer)
      g_assert_cmpint (gst_pad_push (self->feed, buffer), ==, GST_FLOW_OK);
  }
}

/* A tee sends this query down every branch. */
static void
ladder_drain (Ladder *self)
{
  g_autoptr (GstCaps) caps = cuda_caps (&self->job.in);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  gst_pad_peer_query (self->feed, query);
}

static void
ladder_close (Ladder *self)
{
  ladder_drain (self);
  gst_element_set_state (self->bin, GST_STATE_NULL);
  gst_cuda_context_push (self->context);
  for (int b = 0; b < N_BRANCHES; b++) {
    Consumer *consumer = &self->consumers[b];
    g_assert_cmpint (consumer->n_frames, ==, self->n_frames);
    CUDA (cudaStreamSynchronize (consumer->side.stream));
    if (consumer->side.pool)
      side_close (&consumer->side);
    gst_clear_mini_object (&consumer->side.named);
    CUDA (cudaFreeHost (consumer->ring));
    gst_object_unref (consumer->pad);
  }
  side_close (&self->producer);
  gst_cuda_context_pop (NULL);
  gst_object_unref (self->feed);
  gst_object_unref (self->bin);
  gst_object_unref (self->context);
}

static void
check_order (const Route *route, Streams producer, gboolean queues)
{
  for (int i = 0; i < 4; i++) {
    const Setup setup = { producer, i / 2, queues, i % 2 };
    Ladder ladder;

    note ("consumers name streams: %d; the producer is the slow side: %d",
        i / 2, i % 2);
    ladder_open (&ladder, route, &setup);
    ladder_push (&ladder, program_is_quick () ? 200 : 2000);
    ladder_close (&ladder);
  }
}

static void
test_private (const Route *route)
{
  check_order (route, STREAMS_PRIVATE, FALSE);
}

static void
test_private_with_queues (const Route *route)
{
  check_order (route, STREAMS_PRIVATE, TRUE);
}

static void
test_named (const Route *route)
{
  check_order (route, STREAMS_APART, FALSE);
}

static void
test_named_with_queues (const Route *route)
{
  check_order (route, STREAMS_APART, TRUE);
}

/* Holds up a stream until a message comes, and leaves one if none does. */
static void
gate (void *messages)
{
  if (!g_async_queue_timeout_pop (messages, (guint64) 2 * G_USEC_PER_SEC))
    g_async_queue_push (messages, messages);
}

/* A frame gets through the tee while a branch's stream stands still. */
static void
test_host_does_not_wait (const Route *route)
{
  for (int i = 0; i < 4; i++) {
    const Setup setup = { i % 2 ? STREAMS_APART : STREAMS_PRIVATE, i / 2, FALSE,
      FALSE };
    g_autoptr (GAsyncQueue) messages = g_async_queue_new ();
    Ladder ladder;

    ladder_open (&ladder, route, &setup);
    ladder_push (&ladder, RING);
    ladder_drain (&ladder);
    gst_cuda_context_push (ladder.context);
    CUDA (cudaLaunchHostFunc (ladder.consumers[0].side.stream, gate, messages));
    gst_cuda_context_pop (NULL);
    ladder_push (&ladder, 1);
    if (g_async_queue_try_pop (messages))
      fail_test (
          "the host waited, with producer %d and consumers %d", i % 2, i / 2);
    g_async_queue_push (messages, messages);
    ladder_close (&ladder);
  }
}

/* A producer with a private stream must not get a buffer back while a branch
 * has yet to read it. */
static void
test_input_is_held (const Route *route)
{
  for (int queues = 0; queues < 2; queues++) {
    const Setup setup = { STREAMS_PRIVATE, TRUE, queues, TRUE };
    g_autoptr (GAsyncQueue) messages = g_async_queue_new ();
    Ladder ladder;

    ladder_open (&ladder, route, &setup);
    ladder_push (&ladder, RING);
    ladder_drain (&ladder);
    gst_cuda_context_push (ladder.context);
    GstBuffer *buffer =
        side_produce (&ladder.producer, ladder.n_frames++, TRUE);
    CUDA (cudaLaunchHostFunc (ladder.consumers[0].side.stream, gate, messages));
    gst_cuda_context_pop (NULL);
    gst_pad_push (ladder.feed, gst_buffer_ref (buffer));
    g_usleep (G_USEC_PER_SEC / 5);
    if (gst_buffer_is_writable (buffer))
      fail_test ("the input was let go unread, with queues: %d", queues);
    g_async_queue_push (messages, messages);
    ladder_drain (&ladder);
    g_assert_true (gst_buffer_is_writable (buffer));
    gst_buffer_unref (buffer);
    ladder_close (&ladder);
  }
}

#endif

void
add_tee_ordering_tests (void)
{
#if HAVE_STREAMS
  const Route *route = &route_cuda_both;
  add_route_test ("/ordering/tee/private", route, test_private);
  add_route_test (
      "/ordering/tee/private-queues", route, test_private_with_queues);
  add_route_test ("/ordering/tee/named", route, test_named);
  add_route_test ("/ordering/tee/named-queues", route, test_named_with_queues);
  add_route_test ("/ordering/tee/no-wait", route, test_host_does_not_wait);
  add_route_test ("/ordering/tee/held", route, test_input_is_held);
#endif
}
