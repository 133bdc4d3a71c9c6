/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Same-size jobs that change no code, for every such pair of formats, in frames
 * whose rows end inside a vector or past the first tile. */
#include "frames.h"

static const int sizes[][2] = { { 1, 1 }, { 37, 133 }, { 64, 4 }, { 2115, 5 } };
static const CtsCpuLevel levels[] = { CTS_CPU_PLAIN, CTS_CPU_AVX2,
  CTS_CPU_BEST };

static gboolean
keeps_codes (const CtsFormat *in, const CtsFormat *out)
{
  return in->model == out->model && in->sub_x == out->sub_x &&
      in->components[0].bits == out->components[0].bits;
}

static double
lanczos (double x)
{
  if (fabs (x) >= 3 || x == 0)
    return x == 0;
  return 3 * sin (G_PI * x) * sin (G_PI * x / 3) / (G_PI * G_PI * x * x);
}

/* Component @c of the output's sample @x, @y, unrounded. */
static double
expected (const CtsLayout *in, const CtsFormat *out, const CtsFrame *src, int c,
    int x, int y)
{
  const CtsComponent field = in->format->components[c];
  const int from = cts_format_sub (in->format, c, 1),
            to = cts_format_sub (out, c, 1);
  if (!field.bits)
    return cts_component_max (out->components[c]);
  if (from == to)
    return code_at (src, field, x, y);

  const double centre = (y + .5) * to / from;
  double sum = 0, total = 0;
  for (int i = (int) centre - 7; i <= (int) centre + 7; i++) {
    const double weight = lanczos ((i + .5 - centre) / to);
    const int row = CLAMP (i, 0, cts_div_up (in->height, from) - 1);
    sum += weight * code_at (src, field, x, row);
    total += weight;
  }
  return CLAMP (sum / total, 0, cts_component_max (field));
}

static void
assert_expected (const CtsLayout *in, const CtsFormat *out, const CtsFrame *src,
    const CtsFrame *got)
{
  for (int c = 0; c < 4 && out->components[c].bits; c++)
    for (int y = 0; y * cts_format_sub (out, c, 1) < in->height; y++)
      for (int x = 0; x * cts_format_sub (out, c, 0) < in->width; x++) {
        const int code = code_at (got, out->components[c], x, y);
        const double want = expected (in, out, src, c, x, y);
        if (fabs (code - want) > .6)
          g_error ("%s to %s, %d wide: component %d at %d,%d is %d, not %g",
              in->format->name, out->name, in->width, c, x, y, code, want);
      }
}

static void
check_pair (const char *from, const char *to, const int size[2])
{
  const CtsLayout in = layout_of (from, size[0], size[1]);
  const CtsLayout out = layout_of (to, size[0], size[1]);
  CtsSettings settings;
  cts_settings_init (&settings);
  g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);
  CtsFrame src = noise_new (&in, 0);

  for (guint i = 0; i < G_N_ELEMENTS (levels); i++) {
    CtsFrame got = frame_resample (plan, levels[i], 1, &src, "convert");
    assert_expected (&in, out.format, &src, &got);
    frame_clear (&got);
  }
  frame_clear (&src);
}

static void
test_pairs (void)
{
  for (guint i = 0; cts_format_nth (i); i++)
    for (guint o = 0; cts_format_nth (o); o++) {
      const CtsFormat *in = cts_format_nth (i), *out = cts_format_nth (o);
      for (guint s = 0; keeps_codes (in, out) && s < G_N_ELEMENTS (sizes); s++)
        check_pair (in->name, out->name, sizes[s]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/moves/pairs", test_pairs);
  return g_test_run ();
}
