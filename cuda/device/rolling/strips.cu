/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a step into the rolling kernel's strips, and launches it. The numbers
 * are from the survey's jobs on an H100. */
#include "device/rolling/params.cuh"

using namespace rolling;

namespace
{

constexpr int MOST_SHARED_BYTES = 48 << 10;

struct Choices {
  Kernel kernel;
  Quads quads;
  int shared_bytes;
  int strip_bands[CTS_MAX_PASSES];
  Zones zones[CTS_MAX_PASSES];
  Ring rings[CTS_MAX_PASSES][CTS_N_SOURCES];
};

int
count_parts (const CtsStep *step)
{
  return samples_of (step) == Samples::BYTES ? 1 : 2;
}

CtsBanding
cut (const CtsStep *step, const CtsSource &source, int a)
{
  return cut_fragments (source.axes[a], FRAGMENT, a ? 0 : QUAD_SAMPLES,
      count_parts (step), !a, a);
}

/* Planes of 4:4:4 are read as luma and chroma that share their tables. */
int
find_tables (const CtsPass &pass, int s)
{
  return pass.sources[s].count ? s : !s;
}

bool
writes_apart (const CtsStep *step)
{
  return step->n_passes > 1 || !step->out.format->components[1].bits;
}

int
count_across (const CtsStep *step, const CtsPass &pass)
{
  return bands_across (samples_of (step), pass.kind);
}

/* Returns whether they fit. */
bool
place_rings (const CtsStep *step, Choices *choices)
{
  const int parts = count_parts (step);
  int most = 0;

  for (int p = 0; p < step->n_passes; p++) {
    const CtsPass &pass = step->passes[p];
    int room = 0;
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const bool skips = p > s && cts_step_chroma_skips_luma (step);
      const int count = step->reads == CTS_READS_SPLIT ? 1 + s - skips
                                                       : pass.sources[s].count;
      const int slots =
          cut (step, pass.sources[find_tables (pass, s)], 1).band_fragments /
          parts;
      if (slots > Ring::MOST_SLOTS)
        return false;
      choices->rings[p][s] = { slots, room };
      room += slots * count * parts * count_across (step, pass) * WARP_SIZE;
    }
    most = MAX (most, room);
  }
  choices->shared_bytes = most * WARPS * sizeof (uint4);
  return choices->shared_bytes <= MOST_SHARED_BYTES;
}

/* Chooses the kernel and its rings. False if it cannot run the step. */
bool
choose (const CtsStep *step, const CtsCapabilities *gpu, Choices *choices)
{
  const CtsComponent first = step->in.format->components[0];
  if (step->kind != CTS_STEP_FILTER || !gpu->mma_takes_subnormals ||
      step->transposed || step->color.float_bits ||
      cts_component_is_float (first))
    return false;
  for (int p = 0; p < step->n_passes; p++)
    for (const CtsSource &source : step->passes[p].sources)
      for (int a = 0; a < 2 && source.count; a++)
        if (source.axes[a].max_taps > count_most_taps (step, gpu))
          return false;

  choices->kernel =
      find_kernel (samples_of (step), step->reads, writes_apart (step));
  return choices->kernel && place_rings (step, choices);
}

int
strip_width (const CtsStep *step, const CtsPass &pass)
{
  return WARPS * FRAGMENT * count_across (step, pass);
}

/* What a warp takes to start a strip of pass @p, and for each tile. The unit is
 * a tile's writing, and the rest is mostly waits for texels. */
struct Work {
  double start, tile = 1;

  Work (const CtsStep *step, int p) : start (cts_step_is_full (step) ? 1 : 2)
  {
    constexpr double WAIT = 1.2;
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsAxis *axes = step->passes[p].sources[s].axes;
      if (!cts_step_filters (step, p, s))
        continue;
      const double waits =
          MAX (ceil (span_of (axes[0], FRAGMENT) / FRAGMENT) - 1, 1);
      start += WAIT * waits;
      tile += WAIT * waits * fabs (axes[1].step);
    }
    /* Chroma has as much to do in one band as luma has in two. */
    if (p > 0 && !cts_step_is_full (step))
      tile *= count_across (step, step->passes[p]);
  }
};

/* In that unit. Strips of border end early, so others do not end in waves. */
double
estimate (const CtsStep *step, const CtsCapabilities *gpu, const Work *works,
    const int *strip_bands)
{
  const double at_once = RESIDENT_BLOCKS * gpu->multiprocessors;
  double waves = 0, all = 0, longest = 0;

  for (int p = 0; p < step->n_passes; p++) {
    const CtsPass &pass = step->passes[p];
    const int width = strip_width (step, pass),
              height = strip_bands[p] * FRAGMENT;
    const int strips = cts_div_up (pass.width, width) *
        cts_div_up (pass.height, height),
              shown = Zones::count_shown (pass, 0, width) *
        Zones::count_shown (pass, 1, height);
    const double time = works[p].start + strip_bands[p] * works[p].tile;
    waves += strips / at_once;
    all += shown * time + (strips - shown) * (1 + .8 * strip_bands[p]);
    longest = MAX (longest, time);
  }
  if (step->passes[0].has_border)
    return MAX (all / at_once + .6 * longest, longest);
  return (MAX (.5 * (waves + ceil (waves)), 1) +
             (cts_step_is_full (step) ? .3 : 0)) *
      longest;
}

/* Long strips share their start among more tiles, but leave the GPU idle for
 * longer at the end. Those of both passes should take as long. */
void
cut_strips (
    const CtsStep *step, const CtsCapabilities *gpu, int best[CTS_MAX_PASSES])
{
  const Work works[] = { { step, 0 }, { step, step->n_passes - 1 } };
  const double quickest = MIN (works[0].tile, works[1].tile);
  double least = INFINITY;

  for (int n = 1; n <= WARP_SIZE; n++) {
    int bands[CTS_MAX_PASSES];
    for (int p = 0; p < CTS_MAX_PASSES; p++)
      bands[p] = MAX ((int) rint (n * quickest / works[p].tile), 1);
    if (const double time = estimate (step, gpu, works, bands); time < least) {
      least = time;
      memcpy (best, bands, sizeof bands);
    }
  }
}

void
init_pass (
    const CtsLaunch *launch, const Choices &choices, int p, Params *params)
{
  const CtsStep *step = launch->step;
  const CtsPass &pass = step->passes[p];
  const CtsComponent *components = step->in.format->components;
  const int columns = cts_div_up (pass.width, strip_width (step, pass)),
            rows = cts_div_up (pass.height, choices.strip_bands[p] * FRAGMENT);
  Pass &to = params->passes[p];

  params->launch_grid.add (p, columns, rows);
  to.n_bands = cts_div_up (pass.height, FRAGMENT);
  to.strip_bands = choices.strip_bands[p];
  to.zones = choices.zones[p];
  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const int own = find_tables (pass, s), first = cts_source_first (s);
    const CtsAxis *axes = pass.sources[own].axes;
    to.sources[s].ring = choices.rings[p][s];
    for (int a = 0; a < 2; a++)
      to.sources[s].axes[a] =
          Bands::of (launch->prepared->tables.axes[p][own][a], axes[a]);
    for (int c = first; c < first + pass.sources[s].count; c++)
      if ((p == 0 || !cts_step_is_full (step)) &&
          (c == 0 || components[c].plane != components[c - 1].plane))
        to.prefetches[c].init (launch, c, axes, columns * rows);
  }
}

cudaError_t
launch_rolling (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  const Choices &choices = choices_in<Choices> (launch->prepared);
  Params params = { *launch->io, choices.quads };

  params.layouts.init (params.io, !writes_apart (step));
  params.follows_builder = !launch->prepared->tables.are_built;
  params.skips_luma = cts_step_chroma_skips_luma (step);
  params.room = choices.shared_bytes / (WARPS * sizeof (uint4));
  for (int p = 0; p < step->n_passes; p++)
    init_pass (launch, choices, p, &params);
  int *columns = params.launch_grid.columns;
  columns[0] = MAX (columns[0], columns[1]);

  const cudaError_t status =
      params.follows_builder ? cts_tables_launch (launch) : cudaSuccess;
  return status != cudaSuccess
      ? status
      : launch_kernel (choices.kernel, params.launch_grid.grid (),
            dim3 (WARP_SIZE, WARPS), launch, params, choices.shared_bytes);
}

} // namespace

/* Strips must be long, and their tiles must share most of their blocks. The
 * banded kernel loses sooner with normalized texels, with wide bars, and where
 * it has only short tiles. */
bool
cts_rolling_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *gpu)
{
  if (step->kind != CTS_STEP_FILTER)
    return false;
  const CtsPass &pass = step->passes[0];
  const bool is_normalized = step->read_mode == CTS_READ_NORMALIZED_FLOAT,
             is_joint = cts_step_is_full (step),
             is_fine = count_parts (step) > 1;
  const int tiles = pass.width / FRAGMENT * (pass.height / FRAGMENT),
            tiles_each = is_normalized || (is_joint && is_fine)
      ? 25
      : (is_joint || is_fine ? 75 : 100);
  if (tiles < tiles_each * gpu->multiprocessors)
    return false;

  const CtsAxis *axes = cts_pass_axes (&pass);
  const bool has_wide_bars = 2 * Zones::count_shown (pass, 0, FRAGMENT) *
          Zones::count_shown (pass, 1, FRAGMENT) <
      tiles;
  Choices choices;
  return MAX (fabs (axes[0].step), fabs (axes[1].step)) <=
      (is_normalized || has_wide_bars ? 2 : 1.55) &&
      choose (step, gpu, &choices) &&
      (RESIDENT_BLOCKS - 1) *
          (choices.shared_bytes + CTS_RESERVED_SHARED_BYTES) <=
      gpu->shared_bytes;
}

bool
cts_rolling_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  Choices &choices = choices_in<Choices> (prepared);
  if (!choose (step, gpu, &choices))
    return false;

  choices.quads = Quads::prepare (step, prepared);
  cut_strips (step, gpu, choices.strip_bands);
  for (int p = 0; p < step->n_passes; p++) {
    choices.zones[p].init (step->passes[p]);
    for (int s = 0; s < CTS_N_SOURCES; s++)
      for (int a = 0; a < 2 && step->passes[p].sources[s].count; a++)
        prepared->tables.axes[p][s][a].banding =
            cut (step, step->passes[p].sources[s], a);
  }
  prepared->launch = launch_rolling;
  prepared->has_tables = true;
  prepared->writes_items =
      writes_items (samples_of (step), cts_step_is_full (step));
  return true;
}
