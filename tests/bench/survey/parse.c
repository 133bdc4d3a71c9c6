/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a job's text to what the benchmark runs. */
#include "survey.h"

#include <string.h>

#define FRAME_PATTERN \
  "(\\w+) ([1-9]\\d{0,4})x([1-9]\\d{0,4})((?:,[\\w-]+=[\\w:/.-]+)*)"
#define JOB_PATTERN \
  "^(\\w+): " FRAME_PATTERN " > " FRAME_PATTERN "((?: +[\\w-]+=\\S+)*) *$"

/* Where the parts are among the pattern's groups. */
enum {
  KIND = 1,
  INPUT = 2,
  OUTPUT = 6,
  PROPERTIES = 10
};

static const struct {
  const char *name;
  double floors;
} kinds[] = {
  { "convert", 1.7 }, /* by a matrix, at the same size */
  { "scale", 2.5 }, /* these three are separable */
  { "format", 2.5 }, { "sampler", 2.5 },
  { "colour", 7 }, /* a LUT, tone mapping or a change of primaries */
  { "warp", 9 }, /* with the default filter or linear */
  { "light", 12 },
  { "extreme", 20 }, /* all else, and combinations of the above */
};

static const BenchPeer peers[] = {
  [BENCH_GPU] = { "cudaconvertscale", bench_element_open, "cudaconvertscale" },
  [BENCH_CPU] = { "videoconvertscale", bench_element_open,
      "videoconvertscale n-threads=0" },
};

static char *
read_frame (char **parts, BenchDevice device)
{
  static const char *const on_host[] = { SURVEY_STUDIO_FORMATS, NULL };
  const char *memory =
      device == BENCH_GPU && !g_strv_contains (on_host, parts[0])
      ? "(memory:CUDAMemory)"
      : "";
  const gboolean interleaved = g_str_has_suffix (parts[0], "_hwc");

  if (g_regex_match_simple ("^(float16|float32|uint8)(_hwc)?$", parts[0], 0, 0))
    return g_strdup_printf ("other/tensors%s,types=%.*s,dimensions=%s%s:%s:%s1",
        memory, (int) strcspn (parts[0], "_"), parts[0],
        interleaved ? "3:" : "", parts[1], parts[2], interleaved ? "" : "3:");
  return g_strdup_printf ("video/x-raw%s,format=%s,width=%s,height=%s%s",
      memory, parts[0], parts[1], parts[2], parts[3]);
}

static char *
read_properties (const char *text, BenchJob *bench)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  GString *launch = g_string_new (NULL);

  for (char **word = words; *word; word++) {
    const char *value = strchr (*word, '=');

    if (g_str_equal (*word, "lut-file=look.cube"))
      bench->lut_size = 33;
    else if (g_str_equal (*word, "lens-file=lens.yaml"))
      bench->lens = BENCH_LENS_RADIAL;
    else if (value && value[1] == '<')
      g_string_append_printf (
          launch, " %.*s=\"%s\"", (int) (value - *word), *word, value + 1);
    else if (value)
      g_string_append_printf (launch, " %s", *word);
  }
  return g_string_free (launch, FALSE);
}

/* Returns what is wrong with the text, or NULL. */
static const char *
read_job (SurveyJob *job, BenchDevice device)
{
  g_autoptr (GRegex) regex = g_regex_new (JOB_PATTERN, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_auto (GStrv) parts = NULL;
  BenchJob *bench = &job->bench;
  gboolean colour;

  if (!g_regex_match (regex, job->text, 0, &match))
    return "write it as \"KIND: FORMAT WxH > FORMAT WxH PROPERTY=VALUE...\"";
  parts = g_match_info_fetch_all (match);
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (g_str_equal (parts[KIND], kinds[i].name))
      job->floors = kinds[i].floors;
  }
  if (job->floors == 0)
    return "the kinds are convert, scale, format, sampler, colour, warp, "
           "light and extreme";

  bench->in_caps = job->in_caps = read_frame (parts + INPUT, device);
  bench->out_caps = job->out_caps = read_frame (parts + OUTPUT, device);
  bench->properties = job->properties =
      read_properties (parts[PROPERTIES], bench);

  colour = g_str_equal (parts[KIND], "colour");
  bench->name = job->text;
  bench->device = device;
  bench->ramps = colour || bench->lut_size || strstr (job->text, "bt2100");
  bench->takes_pool = device == BENCH_GPU;
  job->crosses_bus = device == BENCH_GPU &&
      !(strstr (job->in_caps, "CUDA") && strstr (job->out_caps, "CUDA"));
  /* The peer has none of our settings, and would do some other job. */
  if (!colour && !job->crosses_bus && !*parts[PROPERTIES] &&
      g_str_has_prefix (job->out_caps, "video"))
    bench->peer = &peers[device];
  return NULL;
}

SurveyJob *
survey_job_new (const char *text, BenchDevice device, GError **error)
{
  SurveyJob *job = g_new0 (SurveyJob, 1);
  const char *fault = NULL;

  job->text = g_strdup (text);
  if (g_str_equal (text, SURVEY_LADDER))
    job->bench = *bench_job_find ("ladder-upstream");
  else
    fault = read_job (job, device);
  if (!fault)
    return job;

  g_set_error (error, BENCH_ERROR, BENCH_ERROR_FAILED, "Bad job \"%s\": %s.",
      text, fault);
  survey_job_free (job);
  return NULL;
}

void
survey_job_free (SurveyJob *job)
{
  g_free (job->text);
  g_free (job->in_caps);
  g_free (job->out_caps);
  g_free (job->properties);
  g_free (job);
}
