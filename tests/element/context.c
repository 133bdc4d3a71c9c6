/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sharing a CUDA context with other elements and with the application. */
#include "suites.h"

#include "rig/rig.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"

#define JOB "NV12 128x72 -> 64x36"

/* The GstCudaContext inside. */
static GObject *
cuda_object (const GstContext *context)
{
  const GValue *value = context
      ? gst_structure_get_value (
            gst_context_get_structure (context), "gst.cuda.context")
      : NULL;

  return value ? g_value_get_object (value) : NULL;
}

/* Runs a frame, and returns the context that all three elements share. */
static GstContext *
run_on_context (const Route *route, GstContext *given)
{
  static const char *const others[] = { "upload", "download" };
  g_autofree char *description = route_describe (route);
  g_autoptr (Rig) rig = rig_new_described (route, description, given);
  GstContext *ours;

  if (!rig)
    return NULL;
  rig_set_job (rig, JOB);
  rig_check_frame (rig, 1);
  ours = element_cuda_context (rig->scaler);
  g_assert_nonnull (cuda_object (ours));
  for (guint i = 0; i < G_N_ELEMENTS (others); i++) {
    g_autoptr (GstElement) other =
        gst_bin_get_by_name (GST_BIN (rig->harness->element), others[i]);
    g_autoptr (GstContext) theirs = element_cuda_context (other);

    if (cuda_object (theirs) != cuda_object (ours))
      fail_test ("the %s is on another CUDA context", others[i]);
  }
  return ours;
}

static void
test_shared (const Route *route)
{
  g_autoptr (GstContext) context = run_on_context (route, NULL);
  GObject *object = cuda_object (context);
  guint references;

  if (!object)
    return;
  references = object->ref_count;
  for (int i = 0; i < (program_is_quick () ? 2 : 20) && !g_test_failed ();
       i++) {
    g_autoptr (GstContext) used = run_on_context (route, context);

    g_assert_true (cuda_object (used) == object);
  }
  g_assert_cmpuint (object->ref_count, ==, references);
}

/* A rig whose frames are in CUDA memory of a context of its own. */
static Rig *
stranger_new (const RefJob *job)
{
  Rig *rig = rig_new_described (&route_cuda_in, "cudaupload name=scaler", NULL);

  if (rig) {
    rig->text = g_strdup ("cudaupload");
    rig_set_caps (rig, gst_video_info_to_caps (&job->in), cuda_caps (&job->in));
  }
  return rig;
}

static void
test_strangers (const Route *route)
{
  RefJob job = job_parse (JOB);
  g_autoptr (Rig) first = stranger_new (&job);
  g_autoptr (Rig) second = stranger_new (&job);
  g_autoptr (Rig) rig =
      rig_new_described (route, "cudatexscale name=scaler backend=cuda", NULL);

  if (!first || !second || !rig)
    return;
  if (route->cuda_out)
    rig_take_video_meta (rig);
  rig->job = job;
  rig->text =
      g_strdup_printf ("%s, from another context [" JOB "]", route->name);
  rig_set_caps (rig, cuda_caps (&job.in),
      route->cuda_out ? cuda_caps (&job.out)
                      : gst_video_info_to_caps (&job.out));
  for (guint32 frame = 0; frame < 6; frame++) {
    g_autoptr (RefImage) input = pattern_new (PATTERN_NOISE, &job.in, frame);
    GstBuffer *buffer =
        rig_push (frame / 2 == 1 ? second : first, buffer_of_image (input));
    g_autoptr (GstBuffer) output = buffer ? rig_push (rig, buffer) : NULL;

    if (!rig_check (rig, input, output))
      return;
  }
}

void
add_context_tests (void)
{
  add_route_test ("/context/shared", &route_cuda_both, test_shared);
  add_route_test ("/context/strangers", &route_cuda_in, test_strangers);
  add_route_test ("/context/strangers", &route_cuda_both, test_strangers);
}
