/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Crops, flips and quarter turns move samples and change none. */
#include "frames.h"

#define LEFT 6
#define TOP 4

/* For each direction: whether it swaps the axes, and then whether the input's
 * x and y run backwards. */
static const bool turns[8][3] = { { 0, 0, 0 }, { 1, 0, 1 }, { 0, 1, 1 },
  { 1, 1, 0 }, { 0, 1, 0 }, { 0, 0, 1 }, { 1, 0, 0 }, { 1, 1, 1 } };

static void
check_component (const CtsFormat *format, int c, CtsDirection direction,
    const int size[2], const CtsFrame *src, const CtsFrame *dst)
{
  const bool *turn = turns[direction];
  const CtsComponent field = format->components[c];
  const int sub_x = cts_format_sub (format, c, 0);
  const int sub_y = cts_format_sub (format, c, 1);
  const int width = size[0] / sub_x, height = size[1] / sub_y;

  for (int i = 0; i < width * height; i++) {
    const int x = i % width, y = i / width;
    const int u = turn[1] ? width - 1 - x : x, v = turn[2] ? height - 1 - y : y;
    const int want = code_at (src, field, LEFT / sub_x + x, TOP / sub_y + y);
    const int got = code_at (dst, field, turn[0] ? v : u, turn[0] ? u : v);
    if (got != want) {
      g_test_message ("%s %dx%d direction %d: component %d from (%d,%d) is %d, "
                      "not %d",
          format->name, size[0], size[1], direction, c, x, y, got, want);
      g_test_fail ();
      return;
    }
  }
}

static void
check_turn (const CtsFormat *format, CtsDirection direction, const int size[2],
    CtsCpuLevel level)
{
  const bool swaps = turns[direction][0];
  const CtsLayout in = layout_of (format->name, size[0] + LEFT, size[1] + TOP);
  const CtsLayout out = layout_of (format->name, size[swaps], size[!swaps]);
  CtsSettings settings;
  cts_settings_init (&settings);
  settings.direction = direction;
  settings.crop_left = LEFT;
  settings.crop_top = TOP;
  CtsPlan *plan = cts_plan_new (&settings, &in, &out, NULL);
  CtsFrame src = noise_new (&in, 0);
  CtsFrame dst = frame_resample (plan, level, 2, &src, "");

  for (int c = 0; c < 4; c++) {
    /* Turned 4:2:2 chroma is resampled. */
    const bool moves = !swaps ||
        cts_format_sub (format, c, 0) == cts_format_sub (format, c, 1);
    if (format->components[c].bits && moves)
      check_component (format, c, direction, size, &src, &dst);
  }
  frame_clear (&src);
  frame_clear (&dst);
  cts_plan_unref (plan);
}

static void
test_turns (gconstpointer level)
{
  static const int sizes[][2] = { { 2, 2 }, { 30, 18 }, { 610, 142 } };
  for (guint f = 0; plain_format_nth (f); f++)
    for (guint d = 0; d < G_N_ELEMENTS (turns); d++)
      for (guint s = 0; s < G_N_ELEMENTS (sizes); s++)
        check_turn (plain_format_nth (f), d, sizes[s], GPOINTER_TO_INT (level));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func (
      "/turns/c", GINT_TO_POINTER (CTS_CPU_PLAIN), test_turns);
  g_test_add_data_func (
      "/turns/fast", GINT_TO_POINTER (CTS_CPU_BEST), test_turns);
  return g_test_run ();
}
