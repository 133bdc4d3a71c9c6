/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames for the CPU's own tests. Each plane ends with its last sample, so a
 * sanitizer sees any read past it. */
#pragma once

#include "host/pixel/word.h"
#include "plan/plan.h"

static inline CtsLayout
layout_of (const char *name, int width, int height)
{
  return (CtsLayout){ cts_format_find (name), width, height, 1, 1, .kr = .2126,
    .kb = .0722 };
}

/* The same noise at any @stride_bytes; 0 leaves no padding. */
static inline CtsFrame
noise_new (const CtsLayout *layout, gsize stride_bytes)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  CtsFrame frame = { 0 };
  for (int p = 0; p < cts_layout_n_planes (layout); p++) {
    const gsize bytes = cts_layout_row_bytes (layout, p);
    const gsize rows = cts_layout_rows (layout, p);
    const gsize stride = MAX (stride_bytes, bytes);
    frame.stride_bytes[p] = stride;
    frame.data[p] = g_malloc0 ((rows - 1) * stride + bytes);
    for (gsize i = 0; i < rows * bytes; i++)
      frame.data[p][i / bytes * stride + i % bytes] =
          (guint8) g_rand_int (rand);
  }
  return frame;
}

static inline void
frame_clear (CtsFrame *frame)
{
  for (int p = 0; p < CTS_MAX_PLANES; p++)
    g_clear_pointer (&frame->data[p], g_free);
}

static inline int
code_at (const CtsFrame *frame, CtsComponent field, gsize x, gsize y)
{
  const guint8 *row =
      frame->data[field.plane] + y * frame->stride_bytes[field.plane];
  return (int) cts_component_get (
      field, cts_word_read (row + x * field.word_bytes, field.word_bytes));
}

/* A new frame made from @src; @kernel is what must have made it. */
static inline CtsFrame
frame_resample (CtsPlan *plan, CtsCpuLevel level, guint n_threads,
    const CtsFrame *src, const char *kernel)
{
  CtsBackend *backend = cts_backend_new_cpu (level);
  CtsFrame dst = noise_new (&plan->slots[CTS_SLOT_OUTPUT], 0);
  CtsStats stats;
  cts_backend_set_threads (backend, n_threads);
  g_assert_true (cts_backend_set_plan (backend, plan, NULL));
  g_assert_true (cts_backend_run (backend, src, &dst, NULL));
  cts_backend_get_stats (backend, &stats);
  g_assert_true (g_str_has_prefix (stats.kernel, kernel));
  cts_backend_free (backend);
  return dst;
}

/* The formats that these loops meet. The others are first repacked into one of
 * them, which the resampler's tables test. */
static inline const CtsFormat *
plain_format_nth (guint n)
{
  const CtsFormat *format;

  for (guint i = 0; (format = cts_format_nth (i)); i++)
    if (!cts_format_get_packing (format) &&
        !(cts_format_is_subsampled (format) && format->components[3].bits) &&
        n-- == 0)
      break;
  return format;
}
