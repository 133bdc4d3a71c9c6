/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a tensor's type and dimensions from two lines, and fills a small one.
 */
#include "fuzz.h"

static void
fill (const CtsTensor *tensor)
{
  const CtsLayout in = fuzz_layout ("GRAY8", 4, 2);
  guint8 samples[8] = { 0 };
  g_autofree guint8 *data = g_malloc (cts_tensor_bytes (tensor));
  CtsBackend *cpu = cts_backend_new_cpu (CTS_CPU_BEST);
  CtsSettings settings;

  cts_settings_init (&settings);
  g_autoptr (CtsPlan) plan =
      cts_plan_new_for_tensor (&settings, &in, tensor, NULL);
  g_autoptr (CtsBatch) batch = cts_batch_new (plan, NULL, 0, NULL);
  g_assert_true (cts_backend_run_tensor (cpu, batch,
      &(CtsFrame){ .data = { samples }, .stride_bytes = { 4 } },
      &(CtsFrame){ .data = { data } }, NULL));
  cts_backend_free (cpu);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  /* Caps hold UTF-8. */
  g_autofree char *text =
      g_utf8_make_valid ((const char *) data, (gssize) size);
  g_auto (GStrv) lines = g_strsplit (text, "\n", 2);
  GError *error = NULL;
  CtsTensor tensor;

  if (g_strv_length (lines) == 2 &&
      fuzz_succeeded (
          cts_tensor_parse (&tensor, lines[0], lines[1], &error), &error)) {
    const double bytes = (double) tensor.width * tensor.height *
        tensor.channels * tensor.n_items * tensor.element_bytes;

    g_assert_true (bytes >= 1 && bytes <= CTS_MAX_TENSOR_BYTES);
    if (bytes < 1e5)
      fill (&tensor);
  }
  return 0;
}
