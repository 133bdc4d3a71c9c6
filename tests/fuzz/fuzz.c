/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fuzz.h"

#include <math.h>
#include <string.h>

#define MAX_RUN_PIXELS 1600

gboolean
fuzz_succeeded (gboolean result, GError **error)
{
  g_assert (!result != !*error);
  if (*error) {
    g_assert ((*error)->domain == CTS_ERROR);
    g_assert (*(*error)->message);
    g_assert (g_utf8_validate ((*error)->message, -1, NULL));
  }
  g_clear_error (error);
  return result;
}

CtsLayout
fuzz_layout (const char *format, int width, int height)
{
  return (CtsLayout){ cts_format_find (format), width, height, .par_n = 1,
    .par_d = 1, .kr = .2126, .kb = .0722 };
}

/* Each plane is a block of just its size, so that ASan sees any stray byte. */
static CtsFrame
frame_new (const CtsLayout *layout)
{
  CtsFrame frame = { 0 };
  for (int p = 0; p < cts_layout_n_planes (layout); p++) {
    frame.stride_bytes[p] = cts_layout_row_bytes (layout, p);
    const gsize size = frame.stride_bytes[p] * cts_layout_rows (layout, p);
    frame.data[p] = memset (g_malloc (size), 0x5a + p, size);
  }
  return frame;
}

static void
run_frame (
    CtsPlan *plan, const CtsLayout *in, const CtsLayout *out, CtsCpuLevel level)
{
  CtsBackend *backend = cts_backend_new_cpu (level);
  const CtsFrame src = frame_new (in), dst = frame_new (out);
  GError *error = NULL;

  cts_backend_set_threads (backend, 1);
  if (cts_backend_set_plan (backend, plan, &error))
    cts_backend_run (backend, &src, &dst, &error);
  g_assert_no_error (error);
  cts_backend_free (backend);
  for (int p = 0; p < CTS_MAX_PLANES; p++) {
    g_free (src.data[p]);
    g_free (dst.data[p]);
  }
}

static void
map_coordinates (const CtsPlan *plan, const CtsLayout *in, const CtsLayout *out)
{
  const double point[2] = { in->width / 3.0, in->height / 2.0 };
  const CtsRect whole = { 0, 0, in->width, in->height };
  double mapped[2], matrix[9];
  CtsRect shown;

  if (cts_plan_map_point (plan, point, mapped))
    g_assert (isfinite (mapped[0]) && isfinite (mapped[1]));
  if (cts_plan_unmap_point (plan, point, mapped))
    g_assert (isfinite (mapped[0]) && isfinite (mapped[1]));
  if (cts_plan_map_rect (plan, &whole, &shown))
    g_assert (shown.x >= 0 && shown.width > 0 &&
        shown.width <= out->width - shown.x && shown.y >= 0 &&
        shown.height > 0 && shown.height <= out->height - shown.y);
  if (cts_plan_get_homography (plan, matrix))
    for (int i = 0; i < 9; i++)
      g_assert (isfinite (matrix[i]));
}

void
fuzz_use_settings (const CtsSettings *settings, const CtsLayout *in,
    const CtsLayout *out, CtsCpuLevel level)
{
  GError *error = NULL;
  CtsShape shape;
  g_autoptr (CtsPlan) plan = cts_plan_new (settings, in, out, &error);

  fuzz_succeeded (plan != NULL, &error);
  if (fuzz_succeeded (
          cts_settings_get_shape (settings, in, &shape, &error), &error))
    g_assert (shape.width > 0 && shape.height > 0);
  if (!plan)
    return;
  map_coordinates (plan, in, out);
  if (in->width * in->height <= MAX_RUN_PIXELS &&
      out->width * out->height <= MAX_RUN_PIXELS)
    run_frame (plan, in, out, level);
}
