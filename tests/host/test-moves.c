/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Same-size jobs that change no code, for every such pair of formats, in frames
 * whose rows end inside a vector or past the first tile. */
#include "frames.h"

static const int sizes[][2] = { { 1, 1 }, { 37, 133 }, { 64, 4 }, { 261, 15 },
  { 2115, 5 } };
static const CtsCpuLevel levels[] = { CTS_CPU_PLAIN, CTS_CPU_AVX2,
  CTS_CPU_BEST };

static gboolean
keeps_codes (const CtsFormat *in, const CtsFormat *out)
{
  const int bits = in->components[0].bits;
  return in->model == out->model && bits == out->components[0].bits &&
      (in->sub_x == out->sub_x || bits == 8);
}

static double
lanczos (double x)
{
  if (fabs (x) >= 3 || x == 0)
    return x == 0;
  return 3 * sin (G_PI * x) * sin (G_PI * x / 3) / (G_PI * G_PI * x * x);
}

#define TAPS 15

typedef struct {
  int count, samples[TAPS];
  double weights[TAPS];
} Taps;

/* For component @c of the output's sample @at, along axis @a. */
static Taps
find_taps (const CtsLayout *in, const CtsFormat *out, int c, int a, int at)
{
  const int from = cts_format_sub (in->format, c, a),
            to = cts_format_sub (out, c, a);
  if (from == to)
    return (Taps){ 1, { at }, { 1 } };

  const gboolean cosited = a ? in->cosited_y : in->cosited_x;
  const int n = cts_div_up (a ? in->height : in->width, from);
  const double centre =
      cosited ? .5 + (double) at * to / from : (at + .5) * to / from;
  Taps taps = { .count = TAPS };
  double total = 0;
  for (int t = 0; t < TAPS; t++) {
    const int i = (int) centre - TAPS / 2 + t;
    taps.samples[t] = CLAMP (i, 0, n - 1);
    total += taps.weights[t] = lanczos ((i + .5 - centre) / to);
  }
  for (int t = 0; t < TAPS; t++)
    taps.weights[t] /= total;
  return taps;
}

/* Unrounded. */
static double
expected (const CtsFrame *src, CtsComponent field, const Taps *x, const Taps *y)
{
  double sum = 0;
  for (int j = 0; j < y->count; j++)
    for (int i = 0; i < x->count; i++)
      sum += x->weights[i] * y->weights[j] *
          code_at (src, field, x->samples[i], y->samples[j]);
  return CLAMP (sum, 0, cts_component_max (field));
}

/* A second filter in fixed point adds its own rounding. */
static void
assert_component (const CtsLayout *in, const CtsFormat *out, int c,
    const CtsFrame *src, const CtsFrame got[G_N_ELEMENTS (levels)])
{
  const CtsComponent field = in->format->components[c];
  const int width = cts_div_up (in->width, cts_format_sub (out, c, 0));
  g_autofree Taps *across = g_new (Taps, width);
  for (int x = 0; x < width; x++)
    across[x] = find_taps (in, out, c, 0, x);

  for (int y = 0; y * cts_format_sub (out, c, 1) < in->height; y++) {
    const Taps down = find_taps (in, out, c, 1, y);
    for (int x = 0; x < width; x++) {
      const double limit = across[x].count > 1 && down.count > 1 ? .65 : .6;
      const double want = field.bits ? expected (src, field, &across[x], &down)
                                     : cts_component_max (out->components[c]);
      for (guint i = 0; i < G_N_ELEMENTS (levels); i++) {
        const int code = code_at (&got[i], out->components[c], x, y);
        if (fabs (code - want) > limit)
          g_error ("%s to %s, %d wide: component %d at %d,%d is %d, not %g",
              in->format->name, out->name, in->width, c, x, y, code, want);
      }
    }
  }
}

static void
check_pair (const char *from, const char *to, const int size[2], int sites)
{
  CtsLayout in = layout_of (from, size[0], size[1]);
  CtsLayout out = layout_of (to, size[0], size[1]);
  in.cosited_x = out.cosited_x = sites & 1;
  in.cosited_y = out.cosited_y = sites >> 1;
  CtsSettings settings;
  cts_settings_init (&settings);
  g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);
  CtsFrame src = noise_new (&in, 0), got[G_N_ELEMENTS (levels)];

  for (guint i = 0; i < G_N_ELEMENTS (levels); i++)
    got[i] = frame_resample (plan, levels[i], 1, &src, "convert");
  for (int c = 0; c < 4 && out.format->components[c].bits; c++)
    assert_component (&in, out.format, c, &src, got);
  for (guint i = 0; i < G_N_ELEMENTS (levels); i++)
    frame_clear (&got[i]);
  frame_clear (&src);
}

/* The four chroma sites take turns. */
static void
test_pairs (void)
{
  for (guint i = 0; plain_format_nth (i); i++)
    for (guint o = 0; plain_format_nth (o); o++) {
      const CtsFormat *in = plain_format_nth (i), *out = plain_format_nth (o);
      for (guint s = 0; keeps_codes (in, out) && s < G_N_ELEMENTS (sizes); s++)
        check_pair (in->name, out->name, sizes[s], (int) (i + o + s) % 4);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/moves/pairs", test_pairs);
  return g_test_run ();
}
