/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a plan says of lenses, map files and projections. */
#include "suites.h"

#include "frame.h"
#include "reference/map.h"
#include "support/job.h"
#include "support/pattern.h"
#include "support/program.h"

#include <math.h>

#define SEED 11
#define PROBES 24
#define ALLOWANCE 0.02
/* Probes for each pixel along each axis, in search of a rectangle's bounds. */
#define FINENESS 2

static CtsPlan *
plan_for (const char *text)
{
  RefJob job = job_parse (text);
  g_autoptr (GError) error = NULL;
  CtsPlan *plan = resampler_plan_new (&job, &error);

  if (!plan)
    fail_test ("%s: %s", text, error->message);
  return plan;
}

static gboolean
is_within (const double a[2], const double b[2], double distance)
{
  return hypot (a[0] - b[0], a[1] - b[1]) <= distance;
}

/* Through the eye with the larger share. */
static gboolean
look (RefMap *map, const double out[2], double in[2])
{
  map->view.rear = ref_map_rear_share (map, out) > 0.5;
  return ref_map_back (map, out, in);
}

static gboolean
is_in_picture (const RefMap *map, const double in[2])
{
  return in[0] > map->low[0] && in[0] < map->high[0] && in[1] > map->low[1] &&
      in[1] < map->high[1];
}

static gboolean
point_agrees (
    const char *text, const CtsPlan *plan, RefMap *map, const double out[2])
{
  double want[2] = { NAN, NAN }, got[2] = { NAN, NAN }, again[2];
  gboolean exists = look (map, out, want);

  if (ref_map_coverage (map, out, TRUE) == 0 ||
      ref_map_is_near_edge (map, out, 2) || ref_map_is_open (map, out))
    return TRUE;
  if (exists && !is_in_picture (map, want))
    return TRUE;
  if (!cts_plan_unmap_point (plan, out, got) != !exists ||
      (exists && !is_within (got, want, ALLOWANCE))) {
    fail_test ("%s: unmap (%g, %g) gave (%g, %g), not (%g, %g)", text, out[0],
        out[1], got[0], got[1], want[0], want[1]);
    return FALSE;
  }
  /* Where a point shows twice, either place will do. */
  got[0] = got[1] = NAN;
  if (exists &&
      !(cts_plan_map_point (plan, want, got) && look (map, got, again) &&
          is_within (again, want, ALLOWANCE))) {
    fail_test ("%s: map (%g, %g) gave (%g, %g), not (%g, %g)", text, want[0],
        want[1], got[0], got[1], out[0], out[1]);
    return FALSE;
  }
  return TRUE;
}

/* The bounds of the probes that show @in, grown by @margin; FALSE if none do.
 */
static gboolean
search_rect (
    const RefJob *job, RefMap *map, CtsRect in, double margin, double box[4])
{
  box[0] = box[1] = INFINITY;
  box[2] = box[3] = -INFINITY;
  for (int y = 0; y < job->out.height * FINENESS; y++) {
    for (int x = 0; x < job->out.width * FINENESS; x++) {
      double out[2] = { (x + 0.5) / FINENESS, (y + 0.5) / FINENESS }, at[2];

      if (ref_map_coverage (map, out, TRUE) == 0 || !look (map, out, at) ||
          !is_in_picture (map, at) ||
          fabs (at[0] - in.x - in.width / 2.0) > in.width / 2.0 + margin ||
          fabs (at[1] - in.y - in.height / 2.0) > in.height / 2.0 + margin)
        continue;
      for (int i = 0; i < 2; i++) {
        box[i] = fmin (box[i], out[i]);
        box[2 + i] = fmax (box[2 + i], out[i]);
      }
    }
  }
  return box[0] <= box[2];
}

/* Whether @outer, grown by @margin, holds @inner. */
static gboolean
holds (const double outer[4], const double inner[4], double margin)
{
  return outer[0] - margin <= inner[0] && outer[1] - margin <= inner[1] &&
      outer[2] + margin >= inner[2] && outer[3] + margin >= inner[3];
}

static void
check_rect (const char *text, const CtsPlan *plan, RefMap *map, CtsRect in)
{
  RefJob job = job_parse (text);
  CtsRect rect = { 0 };
  gboolean found = cts_plan_map_rect (plan, &in, &rect);
  double got[4] = { rect.x, rect.y, rect.x + rect.width, rect.y + rect.height };
  double least[4], most[4];

  search_rect (&job, map, in, 1, most);
  /* A probe's step and rounding outwards come to under two pixels. */
  if ((search_rect (&job, map, in, 0, least) &&
          !(found && holds (got, least, ALLOWANCE))) ||
      (found && !holds (most, got, 2)))
    fail_test ("%s: %dx%d+%d+%d gave %d (%g, %g) to (%g, %g), but shows from "
               "(%g, %g) to (%g, %g)",
        text, in.width, in.height, in.x, in.y, found, got[0], got[1], got[2],
        got[3], least[0], least[1], least[2], least[3]);
}

static void
probe_jobs (const char *jobs_text)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  g_autoptr (GPtrArray) jobs = job_expand (jobs_text);

  for (guint j = 0; j < jobs->len; j++) {
    const char *text = jobs->pdata[j];
    RefJob job = job_parse (text);
    RefMap map = ref_map_of (&job);
    g_autoptr (CtsPlan) plan = plan_for (text);
    double matrix[9], at[2];

    if (!plan)
      continue;
    g_assert_false (cts_plan_get_choices (plan)->separable);
    g_assert_false (cts_plan_get_homography (plan, matrix));
    for (int i = 0; i < PROBES; i++) {
      at[0] = g_rand_double_range (rand, 0, job.out.width);
      at[1] = g_rand_double_range (rand, 0, job.out.height);
      if (!point_agrees (text, plan, &map, at))
        break;
    }
    check_rect (text, plan, &map, (CtsRect){ 24, 18, 14, 10 });
    check_rect (text, plan, &map, (CtsRect){ 2, 0, 22, 20 });
  }
}

static void
test_points (void)
{
  probe_jobs ("GRAY8 64x48 -> 48x40 video-direction=identity|90r " EVERY_LENS);
  probe_jobs ("GRAY8 80x60 window:64x48+6+4 -> 48x40 crop-left=5 zoom=1.2 "
              "rotation=10 lens-file=tilted|fisheye yaw=0|12");
  probe_jobs ("GRAY8 64x48 -> 48x40 rotation=0|10 map-file=waves|holes");
  probe_jobs ("GRAY8 96x48 -> 48x28 yaw=-40|170 pitch=20 roll=10 "
              "input-projection=equirect|fisheye|dual-fisheye|equisolid|"
              "cubemap|eac " EVERY_OUTPUT);
  probe_jobs ("GRAY8 96x48 -> 40x40 input-projection=equirect pitch=80");
}

/* Worked by hand, so they check the reference too. */
static void
test_known_points (void)
{
#define SPHERE "GRAY8 360x180 -> 100x100 input-projection=equirect"
  static const struct {
    const char *job;
    double out[2], in[2];
  } rows[] = {
    { SPHERE " yaw=30 pitch=20", { 50, 50 }, { 210, 70 } },
    { SPHERE, { 100, 50 }, { 225, 90 } },
    { SPHERE " roll=90", { 100, 50 }, { 180, 135 } },
    { SPHERE " yaw=30 input-yaw=50", { 50, 50 }, { 160, 90 } },
    { SPHERE " output-projection=stereographic", { 100, 50 }, { 270, 90 } },
    { SPHERE " output-projection=cylindrical", { 75, 50 }, { 270, 90 } },
    { SPHERE " output-projection=equirect", { 75, 62.5 }, { 270, 135 } },
    { "GRAY8 180x180 -> input-projection=fisheye input-pitch=-90 pitch=-60",
        { 90, 90 }, { 90, 60 } },
    { "GRAY8 360x180 -> input-projection=dual-fisheye yaw=30", { 180, 90 },
        { 300, 90 } },
    { "GRAY8 360x180 -> input-projection=dual-fisheye yaw=150", { 180, 90 },
        { 60, 90 } },
    { SPHERE " output-projection=fisheye", { 50, 25 }, { 180, 45 } },
    { SPHERE " output-projection=equirect top-angle=10 bottom-angle=-70",
        { 50, 25 }, { 180, 100 } },
    { SPHERE " output-projection=cylindrical bottom-angle=-45", { 50, 100 },
        { 180, 135 } },
    { "GRAY8 200x200 -> input-projection=equisolid input-fov=360 yaw=60",
        { 100, 100 }, { 150, 100 } },
    { "GRAY8 200x100 -> input-projection=fisheye input-circle=<90,40,90> "
      "yaw=30",
        { 100, 50 }, { 120, 40 } },
    { "GRAY8 300x200 -> 100x100 input-projection=cubemap pitch=90", { 75, 60 },
        { 275, 60 } },
    { "GRAY8 304x208 -> 360x180 input-projection=eac "
      "output-projection=equirect",
        { 81, 90 }, { 42, 52 } },
    { "GRAY8 64x48 -> lens-file=folding", { 47, 24 }, { 45.125, 24 } },
    { "GRAY8 128x96 -> lens-file=folding", { 94, 48 }, { 90.25, 48 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    RefJob job = job_parse (rows[i].job);
    RefMap map = ref_map_of (&job);
    g_autoptr (CtsPlan) plan = plan_for (rows[i].job);
    double in[2] = { NAN, NAN };

    if (!look (&map, rows[i].out, in) || !is_within (in, rows[i].in, 1e-6))
      fail_test ("%s: the reference gives (%g, %g)", rows[i].job, in[0], in[1]);
    if (plan &&
        !(cts_plan_unmap_point (plan, rows[i].out, in) &&
            is_within (in, rows[i].in, ALLOWANCE)))
      fail_test ("%s: the plan gives (%g, %g)", rows[i].job, in[0], in[1]);
  }
}

/* How far inside a 64x48 frame @func keeps the centres of its outermost pixels.
 */
static double
least_margin (const CtsPlan *plan,
    gboolean (*func) (const CtsPlan *, const double[2], double[2]))
{
  double least = INFINITY, to[2];

  for (int y = 0; y < 48; y++) {
    for (int x = 0; x < 64; x += y % 47 ? 63 : 1) {
      if (!func (plan, (double[]){ x + 0.5, y + 0.5 }, to))
        return -INFINITY;
      least =
          fmin (least, fmin (32 - fabs (to[0] - 32), 24 - fabs (to[1] - 24)));
    }
  }
  return least;
}

/* Each end of lens-balance keeps its promise, and zooms no further. */
static void
test_balance (void)
{
  g_autoptr (GPtrArray) jobs =
      job_expand ("GRAY8 64x48 -> " UNFOLDED_LENSES " lens-balance=0|1");

  for (guint j = 0; j < jobs->len; j++) {
    const char *text = jobs->pdata[j];
    g_autoptr (CtsPlan) plan = plan_for (text);
    double margin;

    if (!plan)
      continue;
    margin = least_margin (plan,
        g_str_has_suffix (text, "=1") ? cts_plan_map_point
                                      : cts_plan_unmap_point);
    if (!(margin >= 0 && margin < 2))
      fail_test ("%s leaves a margin of %g pixels", text, margin);
  }
}

void
add_view_tests (void)
{
  g_test_add_func ("/view/known-points", test_known_points);
  g_test_add_func ("/view/points", test_points);
  g_test_add_func ("/view/balance", test_balance);
}
