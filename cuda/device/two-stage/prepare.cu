/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the two stages' precision for a step, and shares out their work. */
#include "device/two-stage/choices.cuh"

using namespace two_stage;

namespace
{

/* A frame is made in slabs if its rows would take more than is allowed, within
 * these bounds. */
constexpr gsize LEAST_BYTES = 1 << 18, MOST_BYTES = 48 << 20;
constexpr int RESIDENT_WARPS = 16; /* on a multiprocessor */

/* The samples that some output may weigh. */
CtsRange
find_weighed (const CtsAxis &axis)
{
  const double last = axis.origin + axis.step * (axis.n_out - 1),
               reach = cts_axis_reach (&axis) + 2;
  const double lo = MIN (axis.origin, last) - reach,
               hi = MAX (axis.origin, last) + reach;
  if (cts_address_repeats (axis.address) && (lo < 0 || hi > axis.n_in))
    return { axis.lo, axis.lo + axis.n_in };
  return { axis.lo + (int) CLAMP (lo, 0, axis.n_in - 1),
    axis.lo + (int) CLAMP (hi, 1, axis.n_in) };
}

/* Warps share a band until each has little to do, or no more than its part of
 * @all blocks. */
int
count_shift (double blocks, double all, const CtsCapabilities *gpu)
{
  const double most =
      MAX (5, all / (RESIDENT_WARPS * gpu->multiprocessors) * 1.2);
  return (blocks > most) + (blocks > 2 * most);
}

void
choose_ways (const CtsStep *step, const CtsCapabilities *gpu, Choices *choices)
{
  const CtsComponent first = step->in.format->components[0];
  const CtsColor &color = step->color;
  const bool is_packed =
      step->reads == CTS_READS_PACKED_3 || step->reads == CTS_READS_PACKED_4;
  const bool may_mix = Mix::serves (step);

  choices->reads_bytes = gpu->mma_takes_subnormals &&
      !cts_component_is_float (first) && !(is_packed && first.bits > 8) &&
      !(color.has_alpha && (color.premultiply || first.bits > 8));
  choices->mixes = may_mix && (is_packed || !choices->reads_bytes);
  choices->is_fine = step->out.format->components[0].bits > 8 ||
      first.bits > 12 || color.isolates ||
      (color.premultiply && step->passes[0].has_border) ||
      (color.has_alpha && !choices->reads_bytes);
  for (int p = 0; p < step->n_passes; p++)
    for (const CtsSource &source : step->passes[p].sources)
      for (int a = 0; a < 2 && source.count; a++)
        choices->is_fine |=
            source.axes[a].max_taps > count_most_taps (step, gpu);
}

/* Returns the bytes in a band of pass @p's rows. */
gsize
choose_rows (const CtsStep *step, int p, Choices *choices)
{
  const CtsSource *sources = step->passes[p].sources;
  gsize bytes = 0;

  for (int s = 0; s < CTS_N_SOURCES; s++) {
    auto &rows = choices->rows[p][s];
    rows = {};
    if (!cts_step_filters (step, p, s))
      continue;
    const CtsRange range = find_weighed (sources[s].axes[0]);
    const int chunk = CHUNK_TEXELS * count_texel_quads (step, *choices, s);
    rows.channels = choices->mixes ? 1 + p : sources[s].count;
    rows.first_quad = range.lo / QUAD_SAMPLES / chunk * chunk;
    rows.n_quads =
        cts_div_up (range.hi, QUAD_SAMPLES * chunk) * chunk - rows.first_quad;
    bytes += sizeof (uint4) * Rows::LANES * (1 + choices->is_fine) *
        rows.n_quads * rows.channels;
  }
  return bytes;
}

/* In all the planes of a source. */
int
count_chunks (const CtsStep *step, const Choices &choices, int p, int s)
{
  const CtsComponent *components = step->in.format->components + s;
  const bool is_one = !choices.reads_bytes ||
      cts_components_share_words (components[0], components[1]);
  return choices.rows[p][s].n_quads /
      (CHUNK_TEXELS * count_texel_quads (step, choices, s)) *
      (is_one ? 1 : step->passes[p].sources[s].count);
}

void
share_work (const CtsStep *step, const CtsCapabilities *gpu, Choices *choices)
{
  double blocks[2][CTS_MAX_PASSES] = {}, all[2] = {};
  int tiles = 0;

  for (int p = 0; p < step->n_passes; p++) {
    const double bands = (double) count_bands (step, p, 1) / choices->slabs;
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource &source = step->passes[p].sources[s];
      const auto &rows = choices->rows[p][s];
      if (!rows.channels)
        continue;
      const double down = span_of (source.axes[1], FRAGMENT) / FRAGMENT;
      blocks[0][p] = MAX (blocks[0][p], down);
      blocks[1][p] += span_of (source.axes[0], FRAGMENT) / FRAGMENT;
      all[0] += bands * down * count_chunks (step, *choices, p, s);
    }
    all[1] += bands * count_bands (step, p, 0) * blocks[1][p];
    tiles += (int) bands * count_bands (step, p, 0);
  }
  choices->bands_each =
      CLAMP (tiles / (4 * RESIDENT_WARPS * gpu->multiprocessors), 1, 4);
  for (int p = 0; p < step->n_passes; p++) {
    for (int stage = 0; stage < 2; stage++)
      choices->shifts[stage][p] =
          count_shift (blocks[stage][p], all[stage], gpu);
    if (choices->shifts[1][p])
      choices->bands_each = 1;
  }
}

} // namespace

/* The factors are fitted as those of banded/tuning.cuh are. */
bool
cts_two_stage_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *gpu)
{
  constexpr double LAUNCHES = 10, BYTE_BLOCK = .058, PIXEL_BLOCK = .133,
                   STORED_TILE = .036, TILE = .04;
  if (step->kind != CTS_STEP_FILTER)
    return false;

  Choices choices;
  double all = 0;
  choose_ways (step, gpu, &choices);
  const double block = choices.reads_bytes
      ? BYTE_BLOCK * (choices.is_fine ? 1.4 : 1) *
          (step->read_mode == CTS_READ_NORMALIZED_FLOAT ? 1.4 : 1)
      : PIXEL_BLOCK * (step->color.has_alpha ? 1.5 : 1);
  for (int p = 0; p < step->n_passes; p++) {
    choose_rows (step, p, &choices);
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const auto &rows = choices.rows[p][s];
      const CtsSource &source = step->passes[p].sources[s];
      if (!rows.channels)
        continue;
      const double blocks = choices.reads_bytes
          ? count_chunks (step, choices, p, s)
          : source.count * rows.n_quads / 32.;
      all += count_bands (step, p, 1) *
          (block * blocks *
                  (span_of (source.axes[1], FRAGMENT) / FRAGMENT + .5) +
              rows.channels *
                  (STORED_TILE * (1 + choices.is_fine) * rows.n_quads *
                          QUAD_SAMPLES / FRAGMENT +
                      TILE * count_bands (step, p, 0)));
    }
  }
  return LAUNCHES + all / gpu->multiprocessors <
      cts_banded_estimate (step, gpu);
}

bool
cts_two_stage_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  if (step->kind != CTS_STEP_FILTER)
    return false;

  Choices &choices = choices_in<Choices> (prepared);
  choose_ways (step, gpu, &choices);
  if (!choices.reads_bytes)
    choices.quads = Quads::prepare (step, prepared);
  else
    prepared->texel_mode = prepared->texel_mode == CTS_TEXELS_WORDS
        ? CTS_TEXELS_WIDE
        : CTS_TEXELS_WIDE_NORMALIZED;

  gsize band_bytes[CTS_MAX_PASSES] = {}, bytes = 0;
  for (int p = 0; p < step->n_passes; p++) {
    band_bytes[p] = choose_rows (step, p, &choices);
    bytes += band_bytes[p] * count_bands (step, p, 1);
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource &source = step->passes[p].sources[s];
      CtsTable *tables = prepared->tables.axes[p][s];
      if (!source.count)
        continue;
      tables[0].banding = cut_fragments (
          source.axes[0], FRAGMENT, QUAD_SAMPLES, 1 + choices.is_fine, true);
      tables[1].banding = cut_fragments (source.axes[1], FRAGMENT, 0,
          1 + (choices.is_fine || !choices.reads_bytes), false);
    }
  }
  const gsize most = CLAMP (step->spare_bytes, LEAST_BYTES, MOST_BYTES);
  choices.slabs =
      (int) MIN ((bytes + most - 1) / most, (gsize) count_bands (step, 0, 1));
  for (int p = 0; p < step->n_passes; p++)
    prepared->work_bytes +=
        band_bytes[p] * cts_div_up (count_bands (step, p, 1), choices.slabs);
  share_work (step, gpu, &choices);
  prepared->launch = launch_stages;
  prepared->has_tables = true;
  prepared->writes_items = choices.is_fine;
  return true;
}
