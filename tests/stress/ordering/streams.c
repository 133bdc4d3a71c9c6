/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element alone between a producer and a consumer. */
#include "stress/suites.h"

#include "rig/line.h"
#include "sides.h"
#include "support/job.h"
#include "support/program.h"

/* The context is current only for the two sides' own calls, so that the element
 * has to push it for itself. */
static void
run_frames (Line *line, GstCudaContext *context, const Side *producer,
    const Side *consumer, guint8 *ring)
{
  const GstVideoInfo *out = &line->job.out;

  for (int number = 0;
       number < (program_is_quick () ? 500 : 10000) && !g_test_failed ();
       number++) {
    GstBuffer *buffer = side_produce (producer, number, FALSE);

    /* A slow consumer with a private stream does not hold the element up. The
     * legacy stream does, and leaves both sides free. */
    if (!consumer->named)
      side_dawdle (
          &(Side){ .stream = cudaStreamLegacy, .slow = consumer->slow },
          number + 3);
    gst_cuda_context_pop (NULL);
    const int shown = number - job_deinterlaces (&line->job);
    const gboolean passed = buffer &&
        (shown < 0 ? line_push (line, buffer) == GST_FLOW_OK
                   : line_pass (line, buffer));
    gst_cuda_context_push (context);
    if (!passed)
      return;
    if (shown < 0)
      continue;
    side_consume (
        consumer, shown, line->output, out, ring + shown % RING * out->size);
    gst_clear_buffer (&line->output);
    if (shown % RING == RING - 1) {
      CUDA (cudaStreamSynchronize (consumer->stream));
      check_ring (ring, out, shown + 1 - RING);
    }
  }
}

static void
check_job (const Route *route, const char *text, Streams streams,
    gboolean slow_producer)
{
  GstContext *shared = rig_get_shared_context (route);
  g_autoptr (Line) line = line_new (route, shared);
  g_autoptr (GstObject) object = NULL;
  const RefJob job = job_parse (text);
  Side producer = { .slow = slow_producer },
       consumer = { .slow = !slow_producer };
  guint8 *ring = NULL;

  if (!shared || !line_start (line)) {
    fail_test ("the element does not start");
    return;
  }
  gst_structure_get (gst_context_get_structure (shared), "gst.cuda.context",
      GST_TYPE_CUDA_CONTEXT, &object, NULL);
  GstCudaContext *context = GST_CUDA_CONTEXT (object);

  gst_cuda_context_push (context);
  side_open (&producer, context, &job.in, streams, NULL);
  side_open (&consumer, context, &job.out, streams, producer.named);
  g_assert_true (gst_buffer_pool_set_active (producer.pool, TRUE));
  CUDA (cudaHostAlloc ((void **) &ring, RING * job.out.size, 0));
  line->out_pool = consumer.pool;
  line_set_job (line, text);
  run_frames (line, context, &producer, &consumer, ring);

  line_stop (line);
  side_close (&producer);
  side_close (&consumer);
  CUDA (cudaFreeHost (ring));
  gst_cuda_context_pop (NULL);
}

/* Deinterlacing leaves these flat frames as they are. */
static void
check_order (const Route *route, Streams streams, gboolean slow_producer)
{
  check_job (route, JOB, streams, slow_producer);
  check_job (route, "NV12 256x144 full interleaved -> progressive 128x72",
      streams, slow_producer);
}

static void
test_private (const Route *route)
{
  check_order (route, STREAMS_PRIVATE, TRUE);
  check_order (route, STREAMS_PRIVATE, FALSE);
}

static void
test_apart (const Route *route)
{
  check_order (route, STREAMS_APART, TRUE);
  check_order (route, STREAMS_APART, FALSE);
}

static void
test_shared (const Route *route)
{
  check_order (route, STREAMS_SHARED, TRUE);
  check_order (route, STREAMS_SHARED, FALSE);
}

void
add_ordering_tests (void)
{
  add_route_test ("/ordering/private-streams", &route_cuda_both, test_private);
  if (HAVE_STREAMS) {
    add_route_test ("/ordering/two-streams", &route_cuda_both, test_apart);
    add_route_test ("/ordering/one-stream", &route_cuda_both, test_shared);
  }
}
