/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows a whole number of pages apart are copied before they are filtered. The
 * result must be that of any other stride. */
#include "frames.h"

#define PAGE_BYTES 4096

static void
check_format (const char *name, int width, int height)
{
  const CtsLayout in = layout_of (name, 1001, 203);
  const CtsLayout out = layout_of (name, width, height);
  CtsSettings settings;
  cts_settings_init (&settings);
  settings.address = CTS_ADDRESS_WRAP;
  CtsPlan *plan = cts_plan_new (&settings, &in, &out, NULL);
  CtsBackend *backend = cts_backend_new_cpu (CTS_CPU_BEST);
  g_assert_true (cts_backend_set_plan (backend, plan, NULL));

  CtsFrame src[2] = { noise_new (&in, 0), noise_new (&in, PAGE_BYTES) };
  CtsFrame dst[2] = { noise_new (&out, 0), noise_new (&out, 0) };
  for (int i = 0; i < 2; i++)
    g_assert_true (cts_backend_run (backend, &src[i], &dst[i], NULL));
  for (int p = 0; p < cts_layout_n_planes (&out); p++) {
    const gsize size = dst[0].stride_bytes[p] * cts_layout_rows (&out, p);
    g_assert_cmpmem (dst[0].data[p], size, dst[1].data[p], size);
    for (int i = 0; i < 2; i++) {
      g_free (src[i].data[p]);
      g_free (dst[i].data[p]);
    }
  }
  cts_backend_free (backend);
  cts_plan_unref (plan);
}

static void
test_page_strides (void)
{
  for (guint i = 0; cts_format_nth (i); i++) {
    check_format (cts_format_nth (i)->name, 640, 131);
    check_format (cts_format_nth (i)->name, 333, 101);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/strides/whole-pages", test_page_strides);
  return g_test_run ();
}
