/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Separable maps that repeat the picture, whose tiles are as wide as the frame.
 */
#include "judge.h"

#include "support/job.h"
#include "support/program.h"

#define REPEATED " fit=stretch zoom=0.02 address-mode=wrap|mirror"

/* Each is wider than what is stored at once. */
static const struct {
  const char *name, *jobs;
} cases[] = {
  { "formats", "NV12|RGBA 131x9 -> NV12|YUY2|RGB 1190x5" REPEATED },
  { "dither", "P010_10LE 131x9 -> I420 1190x5 dither=true" REPEATED },
  { "border",
      "I420 131x9 -> I420 700x28 address-mode=wrap address-mode-y=border "
      "matrix-inverse=true matrix=<2.3,0,-40,0,1.2,-9>" },
  { "quarter-turn", "NV12|RGBA 131x9 -> 5x700 video-direction=90r" REPEATED },
};

static void
test_jobs (gconstpointer text)
{
  g_autoptr (GPtrArray) jobs = job_expand (text);

  for (guint i = 0; i < jobs->len; i++)
    check_job (jobs->pdata[i], PATTERN_NOISE);
}

int
main (int argc, char **argv)
{
  program_init (&argc, &argv, FALSE);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *path = g_strconcat ("/scales/", cases[i].name, NULL);
    g_test_add_data_func (path, cases[i].jobs, test_jobs);
  }
  return program_run (NULL);
}
