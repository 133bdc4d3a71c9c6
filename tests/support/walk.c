/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "walk.h"

#include "support/job.h"

static void
append_one_of (GString *job, GRand *rand, const char *alternatives)
{
  g_autoptr (GPtrArray) words = job_expand (alternatives);
  const char *word = words->pdata[g_rand_int_range (rand, 0, (int) words->len)];

  g_string_append_printf (job, "%s%s", job->len ? " " : "", word);
}

/* Small sides are as likely as large ones. */
static int
random_side (GRand *rand)
{
  return g_rand_int_range (rand, 1, 4 << g_rand_int_range (rand, 0, 8));
}

/* HLG is not defined for the negative luminances of noise in XYZ. */
static void
append_color_space (GString *job, GRand *rand)
{
  static const char *const spaces[] = {
    "gamma709|pq|hlg primaries:bt709|primaries:bt2020",
    EVERY_TRANSFER " primaries:bt709|primaries:bt2020",
    "gamma709|srgb|pq " EVERY_PRIMARIES,
  };

  append_one_of (
      job, rand, spaces[g_rand_int_range (rand, 0, G_N_ELEMENTS (spaces))]);
}

/* No bound holds for a steep conversion of the texture unit's results, so this
 * overrides the read mode. */
static void
append_color_settings (GString *job, GRand *rand)
{
  static const char *const settings[] = { "read-mode=auto|element-type",
    "gamma-mode=auto|auto|none|remap", "primaries-mode=auto|auto|none|fast",
    "tone-mapping=bt2390|clip", "peak-luminance=0|400|4000",
    "reference-white=203|100", "lut-interpolation=tetrahedral|trilinear" };

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++)
    append_one_of (job, rand, settings[i]);
  if (g_rand_int_range (rand, 0, 5) == 0)
    append_one_of (job, rand, EVERY_LUT);
}

char *
walk_scale (GRand *rand)
{
  static const char *const settings[] = { EVERY_FILTER, "antialias=true|false",
    "address-mode=" ADDRESSES, "address-mode-y=same|same|" ADDRESSES,
    "read-mode=auto|element-type|normalized-float", "fit=contain|cover|stretch",
    "align-x=0|0.25|0.5|1", "align-y=0|0.5|0.75|1" };
  GString *job = g_string_new (NULL);
  gboolean has_color_spaces = g_rand_int_range (rand, 0, 5) == 0;

  append_one_of (job, rand, EVERY_RESAMPLER_FORMAT);
  append_one_of (job, rand, "bt601|bt709|bt2020 limited|full");
  for (int side = 0; side < 2; side++) {
    int width = random_side (rand), height = random_side (rand);

    g_string_append_printf (job, "%s %dx%d", side ? " ->" : "", width, height);
    append_one_of (job, rand, SITES " par:1/1|par:1/1|par:16/15|par:1/2");
    if (has_color_spaces)
      append_color_space (job, rand);
  }
  for (guint i = 0; i < G_N_ELEMENTS (settings); i++)
    append_one_of (job, rand, settings[i]);
  if (has_color_spaces)
    append_color_settings (job, rand);
  g_string_append_printf (job, " border-color=0x%08x", g_rand_int (rand));
  return g_string_free (job, FALSE);
}

static void
append_number (
    GString *job, GRand *rand, const char *before, double centre, double spread)
{
  g_string_append_printf (job, "%s%.6f", before,
      centre + g_rand_double_range (rand, -spread, spread));
}

/* Each corner lies a little inside the frame's. */
static void
append_corners (GString *job, GRand *rand, const char *name, const int size[2])
{
  static const double inset[8] = { 0.1, 0.1, 0.9, 0.1, 0.9, 0.9, 0.1, 0.9 };

  g_string_append_printf (job, " %s=", name);
  for (int i = 0; i < 8; i++)
    append_number (
        job, rand, i ? "," : "<", inset[i] * size[i % 2], 0.04 * size[i % 2]);
  g_string_append_c (job, '>');
}

static void
append_matrix (GString *job, GRand *rand, double side, gboolean perspective)
{
  double sign = perspective && g_rand_boolean (rand) ? -1 : 1;

  append_one_of (job, rand, "matrix-inverse=false|true");
  for (int i = 0; i < 6; i++)
    append_number (job, rand, i ? "," : " matrix=<", i % 4 ? 0 : sign,
        i % 3 == 2 ? 0.2 * side : 0.3);
  for (int i = 6; perspective && i < 9; i++)
    append_number (job, rand, ",", i == 8 ? sign : 0, i == 8 ? 0 : 0.08 / side);
  g_string_append_c (job, '>');
}

static void
append_placement (
    GString *job, GRand *rand, const int out[2], gboolean normalized)
{
  static const int unit[2] = { 1, 1 };
  int kind = g_rand_int_range (rand, 0, 6);

  if (kind < 2)
    append_matrix (job, rand, normalized ? 1 : 48, kind);
  else if (kind == 2)
    append_corners (job, rand, "dest-corners", normalized ? unit : out);
  else
    append_one_of (
        job, rand, "fit=contain|cover|stretch align-x=0|0.5 align-y=0.5|1");
}

char *
walk_map (GRand *rand, const char *sampler)
{
  static const char *const crops[] = {
    " crop-left=", " crop-right=", " crop-top=", " crop-bottom="
  };
  GString *job = g_string_new (NULL);
  gboolean normalized = g_rand_int_range (rand, 0, 3) == 0;
  double pixel = normalized ? 1 / 32.0 : 1;
  int size[2];

  append_one_of (job, rand, EVERY_RESAMPLER_FORMAT);
  for (int side = 0; side < 2; side++) {
    size[0] = g_rand_int_range (rand, 24, 49);
    size[1] = g_rand_int_range (rand, 24, 49);
    g_string_append_printf (
        job, "%s %dx%d", side ? " ->" : "", size[0], size[1]);
    append_one_of (job, rand, SITES " par:1/1|par:1/1|par:16/15");
  }
  if (g_rand_int_range (rand, 0, 4) == 0)
    append_one_of (job, rand, "window:20x21+3+2|window:22x18+2+5");
  for (guint i = 0; i < G_N_ELEMENTS (crops); i++)
    if (g_rand_int_range (rand, 0, 3) == 0)
      append_number (job, rand, crops[i], 2 * pixel, 2 * pixel);
  append_one_of (job, rand, "video-direction=" DIRECTIONS);
  append_placement (job, rand, size, normalized);
  append_number (job, rand, " zoom=", 1.2, 0.5);
  if (g_rand_boolean (rand))
    append_number (job, rand, " rotation=", 0, 360);
  append_number (job, rand, " pan-x=", 0, 6 * pixel);
  append_number (job, rand, " pan-y=", 0, 6 * pixel);
  append_one_of (job, rand, sampler);
  g_string_append_printf (job, " normalized-coords=%s border-color=0x%08x",
      normalized ? "true" : "false", g_rand_int (rand));
  return g_string_free (job, FALSE);
}
