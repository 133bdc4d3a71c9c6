/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's fast loops against its plain ones, for conversions in frames of
 * several tiles, and the threads of a plan with stages. */
#include "frames.h"

typedef struct {
  const char *name;
  int width, height;
  double rotation;
  CtsScan scan;
  gboolean linear_light, lut, premultiplied;
} Job;

#define IN_WIDTH 701
#define IN_HEIGHT 54

static const Job jobs[] = {
  { "same-size", IN_WIDTH, IN_HEIGHT, .rotation = 0 },
  { "taller", IN_WIDTH, 75, .rotation = 0 },
  { "smaller", 233, 25, .premultiplied = TRUE },
  { "interlaced", IN_WIDTH, 36, .scan = CTS_SCAN_INTERLEAVED },
  { "turned", 131, 40, .rotation = 10 },
  { "linear-light", 300, 31, .linear_light = TRUE },
  { "lut", IN_WIDTH, 27, .lut = TRUE },
};

/* Swaps the components round, and inverts one. */
static CtsLut *
lut_new (void)
{
  float entries[8][3];
  for (int i = 0; i < 8; i++)
    for (int c = 0; c < 3; c++)
      entries[i][c] = (float) ((i ^ 1) >> (c + 1) % 3 & 1);
  const CtsLutTable tables[CTS_N_LUTS] = {
    [CTS_LUT_3D] = { 2, { 0, 0, 0 }, { 1, 1, 1 }, entries[0] },
  };
  return cts_lut_new (tables, NULL);
}

static void
assert_close (const CtsPlan *plan, const CtsLayout *out, const CtsFrame *got,
    const CtsFrame *want, const char *from)
{
  for (int c = 0; c < 4 && out->format->components[c].bits; c++) {
    const CtsComponent field = out->format->components[c],
                       alpha = out->format->components[3];
    const int limit = field.bits == 16 ? 16 : 1;
    for (int y = 0; y * cts_format_sub (out->format, c, 1) < out->height; y++)
      for (int x = 0; x * cts_format_sub (out->format, c, 0) < out->width;
           x++) {
        const int a = code_at (got, field, x, y),
                  b = code_at (want, field, x, y);
        /* Colour is undefined where nothing shows. */
        if (ABS (a - b) > limit &&
            !(c < 3 && plan->mapping->color.premultiply &&
                !code_at (want, alpha, x, y)))
          g_error ("%s to %s: component %d at %d,%d is %d, not %d", from,
              out->format->name, c, x, y, a, b);
      }
  }
}

static CtsFrame
convert (CtsPlan *plan, const CtsLayout *out, CtsCpuLevel level,
    guint n_threads, const CtsFrame *src)
{
  CtsBackend *backend = cts_backend_new_cpu (level);
  CtsFrame dst = noise_new (out, 0);
  cts_backend_set_threads (backend, n_threads);
  g_assert_true (cts_backend_set_plan (backend, plan, NULL));
  g_assert_true (cts_backend_run (backend, src, &dst, NULL));
  cts_backend_free (backend);
  return dst;
}

/* Each format is an input, and each is an output, in a seeded pairing. */
static void
test_job (gconstpointer data)
{
  const Job *job = data;
  g_autoptr (CtsLut) lut = lut_new ();
  CtsSettings settings;
  cts_settings_init (&settings);
  settings.fit = CTS_FIT_STRETCH;
  settings.rotation = job->rotation;
  settings.zoom = job->rotation ? 5 : 1;
  settings.premultiplied_alpha = job->premultiplied;
  settings.linear_light = job->linear_light;
  settings.lut = job->lut ? lut : NULL;

  guint n = 0;
  while (plain_format_nth (n))
    n++;
  for (guint i = 0; i < n; i++) {
    const guint partner = (i + 7 + 5 * (guint) (job - jobs)) % n;
    CtsLayout in = layout_of (plain_format_nth (i)->name, IN_WIDTH, IN_HEIGHT);
    CtsLayout out =
        layout_of (plain_format_nth (partner)->name, job->width, job->height);
    in.scan = out.scan = job->scan;
    g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);
    g_assert_nonnull (plan);

    CtsFrame src = noise_new (&in, 0);
    CtsFrame want = convert (plan, &out, CTS_CPU_PLAIN, 1, &src);
    CtsFrame got = convert (plan, &out, CTS_CPU_BEST, 3, &src);
    assert_close (plan, &out, &got, &want, in.format->name);
    frame_clear (&src);
    frame_clear (&want);
    frame_clear (&got);
  }
}

/* A word that luma and chroma share has one writer: a convert step, or a repack
 * step that packs bytes. */
static void
test_shared_words_have_one_writer (void)
{
  static const char *const inputs[] = { "YUY2", "NV12", "Y444", "RGBA", "GRAY8",
    "P010_10LE" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (CtsLut) lut = lut_new ();
  int n_converted = 0, n_packed = 0;

  for (guint i = 0; i < 4000; i++) {
    const guint32 bits = g_rand_int (rand);
    const int width = g_rand_int_range (rand, 1, 9),
              height = g_rand_int_range (rand, 1, 9);
    CtsLayout in = layout_of (inputs[i % G_N_ELEMENTS (inputs)], width, height);
    CtsLayout out = layout_of ("UYVY", width + (int) (bits & 1), height);
    in.scan = g_rand_int_range (rand, 0, 4);
    in.cosited_x = (int) (bits >> 1 & 1);
    in.space.primaries = bits & 4 ? CTS_PRIMARIES_BT2020 : in.space.primaries;
    CtsSettings settings;
    cts_settings_init (&settings);
    settings.filter = bits & 8 ? CTS_FILTER_LINEAR : CTS_FILTER_AUTO;
    settings.antialias = (int) (bits >> 4 & 1);
    settings.linear_light = (int) (bits >> 5 & 1);
    settings.rotation = bits & 0xc0 ? 0 : 10;
    settings.lut = bits & 0x300 ? NULL : lut;
    settings.read_mode = g_rand_int_range (rand, 0, 3);
    settings.texture_memory = g_rand_int_range (rand, 0, 4);
    settings.address = g_rand_int_range (rand, 0, CTS_ADDRESS_BORDER + 1);
    g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);
    if (!plan)
      continue;
    const CtsStep *last = &plan->steps[plan->n_steps - 1];
    if (last->kind == CTS_STEP_REPACK) {
      g_assert_cmpint (last->repack.kind, ==, CTS_REPACK_BYTES);
      n_packed++;
    } else {
      g_assert_cmpint (last->kind, ==, CTS_STEP_CONVERT);
      n_converted++;
    }
  }
  g_assert_cmpint (n_converted, >, 1000);
  g_assert_cmpint (n_packed, >, 100);
}

/* 0 where the system does not say. */
static int
count_threads (void)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc/self/task", 0, NULL);
  int n = 0;
  while (dir && g_dir_read_name (dir))
    n++;
  return n;
}

static void
test_stages_share_threads (void)
{
  const CtsLayout in = layout_of ("NV12", 640, 360);
  const CtsLayout out = layout_of ("NV12", 480, 270);
  g_autoptr (CtsLut) lut = lut_new ();
  CtsSettings settings;
  cts_settings_init (&settings);
  settings.linear_light = TRUE;
  settings.lut = lut;
  g_autoptr (CtsPlan) plan = cts_plan_new (&settings, &in, &out, NULL);
  g_assert_cmpint (plan->n_steps, ==, 3);

  const int before = count_threads ();
  CtsFrame src = noise_new (&in, 0), dst = noise_new (&out, 0);
  CtsBackend *backend = cts_backend_new_cpu (CTS_CPU_BEST);
  cts_backend_set_threads (backend, 4);
  g_assert_true (cts_backend_set_plan (backend, plan, NULL));
  g_assert_true (cts_backend_run (backend, &src, &dst, NULL));
  /* A sanitizer may start a thread of its own. */
  if (before)
    g_assert_true (
        count_threads () - before == 3 || count_threads () - before == 4);
  else
    g_test_skip ("this system does not list a process's threads");
  cts_backend_free (backend);
  frame_clear (&src);
  frame_clear (&dst);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/stages/share-threads", test_stages_share_threads);
  g_test_add_func ("/stages/shared-words", test_shared_words_have_one_writer);
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    g_autofree char *path = g_strconcat ("/conversions/", jobs[i].name, NULL);
    g_test_add_data_func (path, &jobs[i], test_job);
  }
  return g_test_run ();
}
