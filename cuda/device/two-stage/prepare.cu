/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the two stages' precision for a step, and shares out their work. */
#include "device/two-stage/choices.cuh"

using namespace two_stage;

namespace
{

/* A frame is made in slabs if its rows would take more than is allowed, within
 * these bounds. */
constexpr gsize LEAST_BYTES = 1 << 18, MOST_BYTES = 48 << 20;
constexpr gsize CACHED_BYTES = 36 << 20; /* of a frame that the L2 can hold */

/* Microseconds, fitted to the survey's jobs on an H200. They give a job's time
 * to about a fifth. */
constexpr struct {
  double slab = 8.2; /* for its two launches */
  /* On one multiprocessor: a block of texels, by Taking; a tile of rows that is
   * stored; a component of a tile of the output. */
  double blocks[8] = { .033, .036, .03, .028, .06, .04, .08, .08 },
         stored_tile = .022, tile = .034;
  double fine = 1.4, normalized = 1.4; /* factors of a block */
} COSTS;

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

Taking
choose_taking (const CtsStep *step, const CtsCapabilities *gpu)
{
  const CtsComponent first = step->in.format->components[0];
  const CtsColor &color = step->color;
  const bool is_packed =
      cts_components_share_words (first, step->in.format->components[1]);

  if (first.bits == 8 && color.has_alpha && color.premultiply)
    return is_packed ? Taking::PREMULTIPLIED : Taking::WEIGHED;
  if (!gpu->mma_takes_subnormals || cts_component_is_float (first) ||
      (color.has_alpha && first.bits > 8))
    return is_packed ? Taking::PACKED : Taking::PLANES;
  if (first.bits == 10)
    return is_packed ? Taking::PACKED_TENS : Taking::TENS;
  return first.word_bytes == 3 ? Taking::TRIPLES : Taking::BYTES;
}

void
choose_ways (const CtsStep *step, const CtsCapabilities *gpu, Choices *choices)
{
  const CtsComponent first = step->in.format->components[0];
  const CtsColor &color = step->color;
  const bool is_packed =
      step->reads == CTS_READS_PACKED_3 || step->reads == CTS_READS_PACKED_4;
  const bool may_mix = Mix::serves (step);

  choices->taking = choose_taking (step, gpu);
  choices->mixes = may_mix && (is_packed || takes_pixels (choices->taking));
  choices->is_long = false;
  for (int p = 0; p < step->n_passes; p++)
    for (const CtsSource &source : step->passes[p].sources)
      for (int a = 0; a < 2 && source.count; a++)
        choices->is_long |=
            source.axes[a].max_taps > count_most_taps (step, gpu);
  choices->is_fine = choices->is_long || has_fine_output (step) ||
      first.bits > 12 || color.isolates ||
      (color.premultiply && step->passes[0].has_border) ||
      (color.has_alpha && !takes_codes (choices->taking));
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
  const bool is_one = takes_pixels (choices.taking) ||
      cts_components_share_words (components[0], components[1]);
  return choices.rows[p][s].n_quads /
      (CHUNK_TEXELS * count_texel_quads (step, choices, s)) *
      (is_one ? 1 : step->passes[p].sources[s].count);
}

/* In a band of a source, on average. */
double
count_blocks_down (const CtsStep *step, int p, int s)
{
  return span_of (step->passes[p].sources[s].axes[1], FRAGMENT) / FRAGMENT + .5;
}

/* The bands along axis @a, in a slab, that are not all border. */
int
count_shown (const CtsStep *step, const Choices &choices, int p, int a)
{
  return MIN (Zones::count_shown (step->passes[p], a, FRAGMENT),
      cts_div_up (count_bands (step, p, a), a ? choices.slabs : 1));
}

/* Leaves a warp no more than @most blocks, if it can, of bands that have
 * @blocks. It makes several only if they are very short. */
Division
divide (double blocks, double most)
{
  constexpr double SHORT_BLOCKS = 5;
  return { (blocks > most) + (blocks > 2 * most),
    (int) MAX ((MIN (most, SHORT_BLOCKS) + 1) / (blocks + 1), 1) };
}

/* Warps get as little to do as lets them all run at once: a second wave would
 * be too thin to keep the memory busy. A large frame is read in several waves,
 * from the top down. */
void
divide_down (const CtsStep *step, const CtsCapabilities *gpu, Choices *choices)
{
  constexpr double LEAST_BLOCKS = 3, WAVE_BLOCKS = 13;
  const int at_once = DOWN_BLOCKS * WARPS * gpu->multiprocessors;
  const bool is_large = cts_layout_count_bytes (&step->in) > CACHED_BYTES;
  int bands[CTS_MAX_PASSES];
  for (int p = 0; p < step->n_passes; p++)
    bands[p] = count_shown (step, *choices, p, 1);

  for (double most = LEAST_BLOCKS;; most *= 1.1) {
    int warps = 0;
    for (int p = 0; p < step->n_passes; p++)
      for (int s = 0; s < CTS_N_SOURCES; s++) {
        auto &rows = choices->rows[p][s];
        if (!rows.channels)
          continue;
        rows.down = divide (count_blocks_down (step, p, s), most);
        warps +=
            cts_div_up (
                count_chunks (step, *choices, p, s) << rows.down.shift, WARPS) *
            WARPS * cts_div_up (bands[p], rows.down.bands_each);
      }
    if (warps <= at_once || most > 3 * WAVE_BLOCKS ||
        (is_large && most > WAVE_BLOCKS && warps > 2 * at_once))
      return;
  }
}

void
divide_across (
    const CtsStep *step, const CtsCapabilities *gpu, Choices *choices)
{
  const int at_once = ROOMY_BLOCKS * WARPS * gpu->multiprocessors;
  double blocks[CTS_MAX_PASSES] = {}, all = 0;
  int tiles = 0, warps = 0;

  for (int p = 0; p < step->n_passes; p++) {
    const int own =
        count_shown (step, *choices, p, 0) * count_shown (step, *choices, p, 1);
    for (int s = 0; s < CTS_N_SOURCES; s++)
      if (choices->rows[p][s].channels)
        blocks[p] +=
            span_of (step->passes[p].sources[s].axes[0], FRAGMENT) / FRAGMENT;
    all += own * blocks[p];
    tiles += own;
    warps += count_bands (step, p, 0) * count_bands (step, p, 1);
  }
  const double most = MAX (step->color.has_alpha ? 3 : 5, all / at_once * 1.2);
  choices->is_roomy =
      all > 3 * tiles && (choices->is_fine || warps < at_once / 2);
  for (int p = 0; p < step->n_passes; p++) {
    const int shift = divide (blocks[p], most).shift;
    choices->across[p] = { shift,
      shift ? 1 : CLAMP (tiles / (4 * at_once), 1, 4) };
  }
}

/* Makes all the choices but the division of the work. Returns the bytes of the
 * rows. */
gsize
choose (const CtsStep *step, const CtsCapabilities *gpu, Choices *choices)
{
  const gsize most = CLAMP (step->spare_bytes, LEAST_BYTES, MOST_BYTES);
  gsize band_bytes[CTS_MAX_PASSES] = {}, all = 0, slab = 0;

  choose_ways (step, gpu, choices);
  for (int p = 0; p < step->n_passes; p++) {
    band_bytes[p] = choose_rows (step, p, choices);
    all += band_bytes[p] * count_bands (step, p, 1);
  }
  choices->slabs =
      (int) MIN ((all + most - 1) / most, (gsize) count_bands (step, 0, 1));
  for (int p = 0; p < step->n_passes; p++)
    slab +=
        band_bytes[p] * cts_div_up (count_bands (step, p, 1), choices->slabs);
  return slab;
}

/* In microseconds. */
double
estimate (
    const CtsStep *step, const Choices &choices, const CtsCapabilities *gpu)
{
  const double block = COSTS.blocks[(int) choices.taking] *
      (choices.is_fine ? COSTS.fine : 1) *
      (step->read_mode == CTS_READ_NORMALIZED_FLOAT ? COSTS.normalized : 1);
  double all = 0;

  for (int p = 0; p < step->n_passes; p++) {
    const int bands = Zones::count_filtered (step->passes[p], 1, FRAGMENT);
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const auto &rows = choices.rows[p][s];
      if (!rows.channels)
        continue;
      const double stored = (1. + choices.is_fine) * rows.channels *
          rows.n_quads * QUAD_SAMPLES / FRAGMENT;
      all += bands *
              (block * count_chunks (step, choices, p, s) *
                      count_blocks_down (step, p, s) +
                  COSTS.stored_tile * stored) +
          COSTS.tile * rows.channels * count_bands (step, p, 0) *
              count_bands (step, p, 1);
    }
  }
  return COSTS.slab * choices.slabs + all / gpu->multiprocessors;
}

} // namespace

bool
cts_two_stage_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *gpu)
{
  if (step->kind != CTS_STEP_FILTER)
    return false;

  Choices choices;
  choose (step, gpu, &choices);
  return estimate (step, choices, gpu) < cts_banded_estimate (step, gpu);
}

bool
cts_two_stage_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  if (step->kind != CTS_STEP_FILTER)
    return false;

  Choices &choices = choices_in<Choices> (prepared);
  prepared->work_bytes = choose (step, gpu, &choices);
  for (int p = 0; p < step->n_passes; p++)
    choices.shown[p] = Zones::find_shown (step->passes[p], 1, FRAGMENT);
  divide_down (step, gpu, &choices);
  divide_across (step, gpu, &choices);
  if (is_decoded (choices.taking))
    choices.quads = Quads::prepare (step, prepared);
  else
    prepared->texel_mode = prepared->texel_mode == CTS_TEXELS_WORDS
        ? CTS_TEXELS_WIDE
        : CTS_TEXELS_WIDE_NORMALIZED;

  for (int p = 0; p < step->n_passes; p++)
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource &source = step->passes[p].sources[s];
      CtsTable *tables = prepared->tables.axes[p][s];
      if (!source.count)
        continue;
      tables[0].banding = cut_fragments (
          source.axes[0], FRAGMENT, QUAD_SAMPLES, 1 + choices.is_fine, true);
      tables[1].banding = cut_fragments (source.axes[1], FRAGMENT, 0,
          1 + (choices.is_fine || !takes_codes (choices.taking)), false);
    }
  prepared->launch = launch_stages;
  prepared->has_tables = true;
  prepared->writes_items = choices.is_fine || cts_step_is_full (step);
  return true;
}
