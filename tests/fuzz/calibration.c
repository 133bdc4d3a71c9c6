/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a calibration, and undistorts with it. */
#include "files/calibration/read.h"

#include "fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const CtsLayout in = fuzz_layout ("GRAY8", 16, 12),
                  out = fuzz_layout ("GRAY8", 8, 6);
  GError *error = NULL;
  g_autoptr (CtsCalibration) file =
      cts_calibration_parse (data, size, "input", &error);

  if (!fuzz_succeeded (file != NULL, &error))
    return 0;
  for (guint camera = 0; camera < 2; camera++) {
    CtsSettings settings;
    cts_settings_init (&settings);
    settings.lens_balance = size % 8 ? -1 : .5;
    if (fuzz_succeeded (cts_calibration_get_lens (file, camera,
                            (CtsLensModel) (size % 3), &settings.lens, &error),
            &error))
      fuzz_use_settings (&settings, &in, &out, CTS_CPU_BEST);
  }
  return 0;
}
