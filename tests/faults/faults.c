/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each CUDA call and each allocation fails in turn, while the element starts,
 * plays a few jobs and stops. Either every frame is still right, or there is
 * one error that names the cause. Nothing leaks, and the element starts again.
 */
#include "rig/line.h"
#include "rig/optics.h"
#include "inject.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"

#include <string.h>

#ifdef HAVE_CUDA
#include "gpu/gst-cuda.h"
#endif
#ifdef SIMULATED
#include "faults/simulator/simulator.h"
#endif

GST_PLUGIN_STATIC_DECLARE (cudatexscale);

#define MAX_JOBS 3

typedef enum {
  SOURCE_POOL, /* the element's own offer */
  SOURCE_PAGEABLE,
  /* In CUDA memory, as behind a tee. */
  SOURCE_NO_STREAM,
  SOURCE_OTHER_STREAMS,
} Source;

typedef struct {
  const char *name;
  const char *jobs[MAX_JOBS];
  OpticsFile file;
  Source source;
  const char *tensor, *regions; /* the job's output is the first item */
  gboolean is_cpu_only;
} Scenario;

static const Scenario scenarios[] = {
  { "scale",
      { "NV12 64x48 -> 32x24 n-threads=2", "I420 48x32 -> RGBA 48x32",
          "RGB 30x20 -> 50x30 address-mode=wrap" },
      FILE_NONE, .source = SOURCE_POOL },
  { "two-stage",
      { "Y444_16LE 200x100 -> 8x4", "Y444_16LE 200x100 -> 8x40 fit=stretch" },
      FILE_NONE, .source = SOURCE_POOL },
  { "paired", { "BGRx 64x48 -> NV12 32x24" }, FILE_NONE,
      .source = SOURCE_POOL },
  { "arrays",
      { "NV12 32x24 -> 20x16 rotation=10 texture-memory=array",
          "NV12 8x6 -> 6x4 texture-memory=mipmap" },
      FILE_NONE, .source = SOURCE_POOL },
  { "looks",
      { "NV12 32x24 -> 16x12 linear-light=true lut-file=both",
          "RGBx 16x12 -> 8x6 filter-mode=linear antialias=false "
          "read-mode=normalized-float" },
      FILE_NONE, .source = SOURCE_POOL },
  { "trilinear",
      { "NV12 32x24 -> RGBx 16x12 lut-file=both lut-interpolation=trilinear" },
      FILE_NONE, .source = SOURCE_POOL },
  { "hdr",
      { "P010_10LE 32x24 pq primaries:bt2020 -> NV12 16x12 gamma709 "
        "primaries:bt709",
          "P010_10LE 16x12 pq peak:4000 -> 16x12 hlg" },
      FILE_NONE, .source = SOURCE_POOL },
  { "map", { "NV12 32x24 -> 16x12" }, FILE_MAP, .source = SOURCE_POOL },
  { "lens", { "NV12 32x24 -> 16x12" }, FILE_PINHOLE, .source = SOURCE_POOL },
  { "pyramid",
      { "NV12 32x24 -> 64x32 rotation=10 zoom=0.25 address-mode=wrap "
        "filter-mode=lanczos" },
      FILE_NONE, .source = SOURCE_POOL, .is_cpu_only = TRUE },
  { "upload", { "RGBx 1024x512 -> 32x16 filter-mode=point n-threads=2" },
      FILE_NONE, .source = SOURCE_PAGEABLE },
  { "no-stream", { "NV12 32x24 -> 16x12" }, FILE_NONE,
      .source = SOURCE_NO_STREAM },
  { "other-streams", { "NV12 32x24 -> 16x12" }, FILE_NONE,
      .source = SOURCE_OTHER_STREAMS },
  { "deinterlace",
      { "NV12 32x24 interleaved -> progressive 16x12",
          "I420 16x12 interleaved -> progressive deinterlace-method=bob" },
      FILE_NONE, .source = SOURCE_POOL },
  { "studio", { "v210 24x12 -> A420 16x8", "A420 16x8 -> ARGB64 8x4" },
      FILE_NONE, .source = SOURCE_PAGEABLE },
  { "tensor", { "NV12 32x24 -> RGBP 16x12" }, FILE_NONE, .source = SOURCE_POOL,
      .tensor = "types=uint8,dimensions=16:12:3:2" },
  { "batch",
      { "NV12 32x24 -> RGBP 16x12", "NV12 32x24 -> RGBP 16x12 rotation=10" },
      FILE_NONE, .source = SOURCE_POOL,
      .tensor = "types=uint8,dimensions=16:12:3:3",
      .regions = "regions=<0,0,9,9,4,4,40,40>" },
};

/* Calls whose failure need not stop the stream: there is another way, or there
 * is nothing left to do about it. */
static const char *const survivable[] = { "cudaHostAlloc",
  "cudaPointerGetAttributes", "cuStreamCreate", "cudaFree", "cudaFreeHost",
  "cudaFreeArray", "cudaFreeMipmappedArray", "cudaDestroyTextureObject",
  "cudaDestroySurfaceObject", "cudaStreamDestroy", "cudaEventDestroy",
  /* For the pool that is only offered, or for pinning memory. */
  "cuMemAllocPitch", "cuCtxPushCurrent", NULL };

typedef struct {
  const Scenario *scenario;
  const Route *route;
  RefImage *images[MAX_JOBS];
  GBytes *outputs[MAX_JOBS];
} Trial;

/* Gives the line a new pool that is not the element's. */
static void
use_foreign_pool (Line *line, gboolean names_stream)
{
#ifdef HAVE_CUDA
  g_autoptr (GstContext) shared = element_cuda_context (line->scaler);
  g_autoptr (GstCaps) caps = cuda_caps (&line->job.in);
  g_autoptr (GstObject) context = NULL;

  gst_structure_get (gst_context_get_structure (shared), "gst.cuda.context",
      GST_TYPE_CUDA_CONTEXT, &context, NULL);
  line_drop_pool (line);
  line->in_pool = gst_cuda_buffer_pool_new (GST_CUDA_CONTEXT (context));
  GstStructure *config = gst_buffer_pool_get_config (line->in_pool);
  gst_buffer_pool_config_set_params (config, caps, line->job.in.size, 0, 0);
#if HAVE_STREAMS
  if (names_stream) {
    GstCudaStream *stream = gst_cuda_stream_new (GST_CUDA_CONTEXT (context));
    gst_buffer_pool_config_set_cuda_stream (config, stream);
    gst_cuda_stream_unref (stream);
  }
#endif
  g_assert_true (gst_buffer_pool_set_config (line->in_pool, config));
#endif
}

static gboolean
play_job (Trial *trial, Line *line, int j)
{
  const Scenario *scenario = trial->scenario;

  optics_set_file (
      &(Optics){ .file = scenario->file, .map_width = 16, .map_height = 12 },
      line->scaler);
  line->tensor = scenario->tensor;
  if (scenario->regions)
    scaler_set_properties (line->scaler, scenario->regions);
  line_set_job (line, scenario->jobs[j]);
  GstBufferPool *offer = line_ask_for_pool (line);
  gst_clear_object (&offer);

  const int n_held = job_deinterlaces (&line->job) &&
      line->job.settings.deinterlace_method == CTS_DEINTERLACE_BWDIF;
  for (int frame = 0; frame < 2 + 2 * n_held; frame++) {
    Injection *injection = inject_use (NULL);
    GstBuffer *input = NULL;

    if (!trial->images[j])
      trial->images[j] = pattern_new (PATTERN_NOISE, &line->job.in, j);
    if (scenario->source >= SOURCE_NO_STREAM)
      use_foreign_pool (line, scenario->source == SOURCE_OTHER_STREAMS);
    /* Without caps there is no pool; the push is refused whatever it holds. */
    if (!gst_pad_has_current_caps (line->scaler->sinkpads->data))
      input = gst_buffer_new ();
    else if (scenario->source == SOURCE_PAGEABLE)
      input = buffer_of_image (trial->images[j]);
    else
      input = line_buffer_new (line, trial->images[j]);
    inject_use (injection);
    const GstFlowReturn flow = line_push (line, input);

    inject_use (NULL);
    g_assert_true (
        (flow == GST_FLOW_OK && frame >= n_held) == (line->output != NULL));
    /* A stream's first field has no neighbour, and comes out otherwise. */
    if (line->output && frame >= 2 * n_held)
      line_repeats (line, &trial->outputs[j]);
    inject_use (injection);
    if (flow != GST_FLOW_OK)
      return FALSE;
  }
  return TRUE;
}

/* Returns whether every frame came out. */
static gboolean
play (Trial *trial, Line *line, Injection *injection)
{
  inject_use (injection);
  gboolean whole = line_start (line);
  for (int j = 0; whole && j < MAX_JOBS && trial->scenario->jobs[j]; j++)
    whole = play_job (trial, line, j);
  if (injection)
    injection->stopping = TRUE;
  line_stop (line);
  inject_use (NULL);
  return whole;
}

/* The call itself, or a later one if they all fail. Calls outside CUDA's
 * runtime may be named by what they were for. */
static gboolean
names_cause (const char *error, const Injection *injection)
{
  if (strstr (error, injection->failed))
    return TRUE;
  if (g_str_has_prefix (injection->failed, "cuda") &&
      !g_str_equal (injection->failed, "cudaDriverGetVersion"))
    return injection->lasts &&
        g_regex_match_simple ("cuda\\w+ failed", error, 0, 0);
  return g_regex_match_simple ("memory|thread|NVIDIA driver", error, 0, 0);
}

static guint
count_resources (void)
{
#ifdef SIMULATED
  return ledger_count () + simulator.resources;
#else
  return ledger_count ();
#endif
}

static void
judge (const Injection *injection, gboolean whole, GstBus *bus)
{
  g_autoptr (GPtrArray) errors = bus_pop_errors (bus);
  const char *call = injection->failed ? injection->failed : "nothing";

  if (errors->len > 1 || (errors->len == 0 && !whole))
    fail_test ("there are %u errors: %s", errors->len,
        errors->len ? (char *) errors->pdata[1] : "");
  else if (errors->len == 1 &&
      !(injection->failed && names_cause (errors->pdata[0], injection)))
    fail_test ("the error is: %s", (char *) errors->pdata[0]);
  else if (errors->len == 0 && injection->failed &&
      !injection->failed_stopping && !g_strv_contains (survivable, call))
    fail_test ("the failure went unnoticed");
}

/* Returns FALSE once there is no call left to fail. */
static gboolean
try_fault (Trial *trial, int at, gboolean lasts)
{
#ifdef SIMULATED
  GstContext *context = NULL;
#else
  /* A real one takes too long to make each time. */
  GstContext *context = rig_get_shared_context (trial->route);
#endif
  const guint resources = count_resources ();
  Line *line = line_new (trial->route, context);
  Injection injection = { .at = at, .lasts = lasts };

  const gboolean whole = play (trial, line, &injection);
  judge (&injection, whole, line->bus);
  if (!play (trial, line, NULL))
    fail_test ("the element does not start again");
  line_free (line);
  g_assert_cmpuint (count_resources (), ==, resources);

  if (g_test_failed ())
    note ("that was with call %d, %s, failing%s", at,
        injection.failed ? injection.failed : "none", lasts ? " for good" : "");
  return injection.failed && !g_test_failed ();
}

static void
test_scenario (gconstpointer data)
{
  Trial trial = *(const Trial *) data;
  const gboolean on_gpu = trial.route != &route_cpu;

  if (on_gpu && skip_without_gpu ())
    return;
  /* Keeps the pictures of a run with no fault. */
  try_fault (&trial, 0, FALSE);
  for (int lasts = 0; lasts <= on_gpu && !g_test_failed (); lasts++) {
    int at = 1;

    while (try_fault (&trial, at, lasts))
      at++;
    note ("%d calls failed in turn", at - 1);
    g_assert_cmpint (at, >, 3);
  }
  for (int j = 0; j < MAX_JOBS; j++) {
    g_clear_pointer (&trial.images[j], ref_image_free);
    g_clear_pointer (&trial.outputs[j], g_bytes_unref);
  }
}

static void
add_scenarios (const char *prefix, const Route *route)
{
  for (guint i = 0; i < G_N_ELEMENTS (scenarios); i++) {
    g_autofree char *path =
        g_strdup_printf ("%s/%s/%s", prefix, scenarios[i].name, route->name);
    const Trial trial = { .scenario = &scenarios[i], .route = route };

    if (scenarios[i].is_cpu_only && route != &route_cpu)
      continue;
    if (scenarios[i].source == SOURCE_POOL ||
        route->cuda_in == (scenarios[i].source != SOURCE_PAGEABLE))
      g_test_add_data_func_full (
          path, g_memdup2 (&trial, sizeof trial), test_scenario, g_free);
  }
}

static void
test_reader_out_of_memory (void)
{
  g_autoptr (Line) line = line_new (&route_cpu, NULL);
  g_autoptr (GError) error = NULL;
  Injection injection = { .at = 1 };

  inject_use (&injection);
  scaler_set_properties (line->scaler, "lut-file=3d");
  inject_use (NULL);
  g_assert_true (line_start (line));
  line_set_job (line, "NV12 32x24 -> 16x12");

  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (line->bus, GST_MESSAGE_ERROR);
  if (message)
    gst_message_parse_error (message, &error, NULL);
  g_assert_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT);
}

#ifdef SIMULATED

/* With backend=cuda it is an error, and with auto the CPU runs. */
static void
expect_unusable (int device_id, const char *pattern)
{
  g_autoptr (Line) line = line_new (&route_cuda, NULL);

  g_object_set (line->scaler, "cuda-device-id", device_id, NULL);
  g_assert_false (line_start (line));
  g_autofree char *error = bus_pop_error (line->bus);
  if (!error || !g_regex_match_simple (pattern, error, 0, 0))
    fail_test ("wanted '%s', and got: %s", pattern, error ? error : "no error");

  scaler_set_properties (line->scaler, "backend=auto");
  g_assert_true (line_start (line));
  g_assert_cmpstr (stats_string (line->scaler, "backend"), ==, "cpu");
  g_autoptr (GPtrArray) warnings = bus_pop_warnings (line->bus);
  g_assert_cmpuint (warnings->len, ==, device_id >= 0);
}

static void
check_frame (Line *line)
{
  g_autoptr (RefImage) image = pattern_new (PATTERN_NOISE, &line->job.in, 0);
  line_pass (line, buffer_of_image (image));
}

static void
test_map_is_copied_once (void)
{
  g_autoptr (Line) line = line_new (&route_cuda, NULL);

  optics_set_file (
      &(Optics){ .file = FILE_MAP, .map_width = 16, .map_height = 12 },
      line->scaler);
  g_assert_true (line_start (line));
  simulator.table_bytes_copied = 0;
  line_set_job (line, "NV12 32x24 -> RGBx 16x12 lut-file=3d");
  check_frame (line);
  scaler_set_properties (line->scaler, "lut-file=1d");
  check_frame (line);
  const gsize side = pattern_lut ("3d")[CTS_LUT_3D].size;
  const gsize entries =
      side * side * side + pattern_lut ("1d")[CTS_LUT_1D].size;
  g_assert_cmpuint (simulator.table_bytes_copied, ==,
      sizeof (float[12][16][2]) + entries * sizeof (float[4]));
}

/* The 16-bit job has 30 taps. */
static void
test_other_tensor_cores (void)
{
  static const struct {
    gboolean flushes;
    int guard_bits;
    const char *job, *kernel;
  } rows[] = {
    { FALSE, 2, "GRAY16_LE 160x160 -> 32x32", "banded" },
    { FALSE, 1, "GRAY16_LE 160x160 -> 32x32", "two-stage" },
    { FALSE, 1, "GRAY8 160x160 -> 32x32", "banded" },
    { FALSE, 1, "BGRx 64x64 -> NV12 32x32", "paired" },
    { TRUE, 2, "BGRx 64x64 -> NV12 32x32", "two-stage" },
    { TRUE, 2, "GRAY8 160x160 -> 32x32", "two-stage" },
  };
  const Simulator usual = simulator;

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    g_autoptr (Line) line = line_new (&route_cuda, NULL);
    simulator.mma_flushes_subnormals = rows[i].flushes;
    simulator.mma_guard_bits = rows[i].guard_bits;
    g_assert_true (line_start (line));
    line_set_job (line, rows[i].job);
    check_frame (line);
    g_assert_true (g_str_has_prefix (
        stats_string (line->scaler, "kernel"), rows[i].kernel));
  }
  simulator.mma_flushes_subnormals = usual.mma_flushes_subnormals;
  simulator.mma_guard_bits = usual.mma_guard_bits;
}

static void
test_unusable (void)
{
  const int version = simulator.driver_version;

  expect_unusable (
      3, "cuda-device-id=3.*no CUDA device 3; the driver counts 1");
  simulator.driver_version = 11080;
  expect_unusable (-1,
      "driver is too old: it supports CUDA 11.8, and this build needs CUDA "
      "1[23]");
  simulator.driver_version = version;
  simulator.lacks_kernels = TRUE;
  expect_unusable (-1, "kernels do not run on a GPU of compute capability 9.0");
  simulator.lacks_kernels = FALSE;
}

#endif

int
main (int argc, char **argv)
{
  program_init (&argc, &argv, FALSE);
  GST_PLUGIN_STATIC_REGISTER (cudatexscale);
#ifdef SIMULATED
  const char *prefix = "/faults/simulated";
  simulator.fails = inject_fails;
  g_test_add_func ("/faults/simulated/unusable-gpu", test_unusable);
  g_test_add_func ("/faults/simulated/tensor-cores", test_other_tensor_cores);
  g_test_add_func ("/faults/simulated/map-once", test_map_is_copied_once);
#else
  const char *prefix = "/faults";
  add_scenarios (prefix, &route_cpu);
#endif
  g_test_add_func ("/faults/reader", test_reader_out_of_memory);
  add_scenarios (prefix, &route_cuda);
  add_scenarios (prefix, &route_cuda_both);
  return program_run (rig_release_shared_context);
}
