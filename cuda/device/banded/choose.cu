/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Picks the banded kernel's instance for a step, and cuts its axes into bands.
 */
#include "device/banded/kernel.cuh"

using namespace banded;

namespace
{

/* The tensor cores truncate as they sum. Past these lengths that could move a
 * flat picture by a code. Each guard bit that they lack halves the lengths. */
constexpr int MAX_TAPS = 1024, MAX_TAPS_16_BIT = 40;

struct Choices {
  const CtsKernel *kernel;
  const Instance *instance;
};

Samples
samples_of (const CtsStep *step)
{
  const CtsComponent *components = step->in.format->components;
  if (step->color.premultiply && step->color.has_alpha)
    return Samples::PREMULTIPLIED;
  if (components[0].bits == 10 &&
      (step->reads == CTS_READS_PER_PLANE ||
          cts_components_share_words (components[1], components[2])))
    return Samples::TEN_BITS;
  if (components[0].bits > 8)
    return Samples::WORDS;
  /* Beside a transparent border, colour is divided by a small coverage. */
  return step->out.format->components[0].bits > 8 ||
          (step->color.premultiply && step->passes[0].has_border)
      ? Samples::FINE_BYTES
      : Samples::BYTES;
}

const Instance *
find_instance (const CtsStep *step)
{
  const CtsComponent *components = step->in.format->components;
  const CtsColor &color = step->color;
  const bool full = cts_step_is_full (step);
  const bool packed =
      step->reads == CTS_READS_PACKED_3 || step->reads == CTS_READS_PACKED_4;
  const CtsComponent chroma = components[color.has_chroma];
  const Samples samples = samples_of (step);
  if ((step->reads == CTS_READS_ANY && color.has_chroma) || color.float_bits ||
      cts_component_is_float (components[0]) ||
      (color.has_alpha && (!color.premultiply || components[0].bits != 8)))
    return nullptr;

  const int main_n = packed ? 3 + color.has_alpha : 1;
  const int chroma_n = color.has_chroma &&
          cts_components_share_words (components[1], components[2])
      ? 2
      : 1;
  const Instances all = samples == Samples::BYTES
      ? (full ? joint_bytes () : per_plane_bytes ())
      : (full ? joint_fine () : per_plane_fine ());
  for (const Instance *it = all.first; it < all.first + all.count; it++)
    if (it->samples == samples && it->main_n == main_n &&
        it->main_step == components[0].word_bytes &&
        (packed ||
            (it->chroma_step == chroma.word_bytes && it->chroma_n == chroma_n)))
      return it;
  return nullptr;
}

int
count_columns (const CtsAxis &axis, int sharers)
{
  return cts_div_up (axis.n_out, WARPS / sharers * FRAGMENT);
}

/* In a LaunchGrid, pass 1 cannot be the wider. */
bool
can_share (const CtsStep *step, const int sharers[CTS_MAX_PASSES])
{
  if (step->n_passes == 1)
    return sharers[1] == sharers[0];
  return count_columns (cts_pass_axes (&step->passes[1])[0], sharers[1]) <=
      count_columns (cts_pass_axes (&step->passes[0])[0], sharers[0]);
}

bool
can_stage (const Instance *it, CtsTileShape tile, const CtsWriter &writer)
{
  const CtsTarget &target = writer.targets[0];
  return tile == CTS_TILE_TALL && it->samples == Samples::BYTES &&
      writer.kind == CTS_PASS_LUMA && !writer.has_border &&
      target.wide_bytes == 1 &&
      ((guintptr) target.data | target.stride_bytes) % sizeof (uint4) == 0;
}

CtsBanding
cut_fragments (
    const CtsAxis &axis, int outputs, int texel_samples, int parts, bool across)
{
  CtsBanding banding = cut_axis (axis, outputs, texel_samples);
  banding.parts = parts;
  banding.across = across;
  banding.band_fragments =
      cts_div_up (banding.band_samples, block_samples (banding)) *
      block_fragments (banding);
  return banding;
}

LaunchGrid
long_grid (const CtsStep *step, const int sharers[CTS_MAX_PASSES])
{
  LaunchGrid grid = {};
  for (int p = 0; p < step->n_passes; p++) {
    const CtsAxis *axes = cts_pass_axes (&step->passes[p]);
    grid.add (p, count_columns (axes[0], sharers[p]),
        cts_div_up (axes[1].n_out, FRAGMENT));
  }
  return grid;
}

int
long_blocks_at_once (const CtsCapabilities *gpu)
{
  return resident_warps (Samples::BYTES, false, CTS_TILE_LONG) / WARPS *
      gpu->multiprocessors;
}

/* Where a block's warps already share one tile, blocks do too, while they can
 * all run at once and each warp has rows to filter. */
void
split_tiles (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsTables *tables)
{
  const LaunchGrid tiles = long_grid (step, kernel->sharers);
  const int places = (int) (tiles.grid ().x * tiles.grid ().y);
  const double rows = span_of (cts_pass_axes (&step->passes[0])[1], FRAGMENT);
  const int splits = MIN (long_blocks_at_once (gpu) / tiles.count (),
      (int) (rows / (WARPS * FRAGMENT)));
  if (kernel->sharers[0] == WARPS && splits > 1 &&
      places <= CTS_MAX_SPLIT_TILES) {
    tables->splits = splits;
    tables->split_tiles = places;
  }
}

cudaError_t
launch_banded (const CtsLaunch *launch)
{
  const auto [entry, it] = choices_in<Choices> (launch->prepared);
  Params params = { *launch->io };

  for (int p = 0; p < launch->step->n_passes; p++) {
    const CtsPass &pass = launch->step->passes[p];
    params.sharing.warps[p] = entry->sharers[p];
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource &from = pass.sources[s];
      const CtsTable *tables = launch->prepared->tables.axes[p][s];
      if (!from.count)
        continue;
      int columns = count_columns (from.axes[0], entry->sharers[p]);
      int rows = cts_div_up (from.axes[1].n_out, tables[1].banding.outputs);
      if (p == 0 && entry->tile == CTS_TILE_TRANSPOSED &&
          params.luma.init (launch))
        params.luma.count_tiles (&columns, &rows);
      params.launch_grid.add (p, columns, rows);

      Source &to = params.sources[p][s];
      for (int a = 0; a < 2; a++) {
        const CtsBanding &banding = tables[a].banding;
        to.axes[a] = { tables[a].bands, tables[a].fragments, tables[a].rows,
          banding.band_fragments, from.axes[a].n_out,
          band_end (banding, from.axes[a]), banding.period };
      }
      if (p == 0 || !cts_step_is_full (launch->step))
        to.prefetch.init (
            launch, cts_source_first (s), from.axes, columns * rows);
    }
    /* Planes of 4:4:4 are read as luma and chroma that share their tables, and
     * so is grey. */
    Source *sources = params.sources[p];
    if (pass.sources[CTS_SOURCE_MAIN].count &&
        !pass.sources[CTS_SOURCE_CHROMA].count) {
      sources[CTS_SOURCE_CHROMA] = sources[CTS_SOURCE_MAIN];
      sources[CTS_SOURCE_CHROMA].prefetch = {};
    }
  }
  params.staged = can_stage (it, entry->tile, params.io.writers[0]);

  params.interleaves = launch->step->n_passes > 1;
  params.skips_luma = cts_step_chroma_skips_luma (launch->step);
  params.transposes = launch->step->transposed;
  params.sharing.shares = launch->prepared->tables.shares;
  params.sharing.arrivals = launch->prepared->tables.arrivals;

  dim3 grid = params.launch_grid.grid ();
  grid.z = MAX (launch->prepared->tables.splits, 1);
  if (!launch->prepared->tables.are_built && params.builder.is_plain (launch)) {
    params.builder.init (launch);
    params.building_rows = cts_div_up (params.builder.n_bands, (int) grid.x);
    grid.y += params.building_rows;
  } else if (!launch->prepared->tables.are_built) {
    if (const cudaError_t status = cts_tables_launch (launch))
      return status;
  }
  return launch_kernel (
      it->kernels[entry->tile], grid, dim3 (WARP_SIZE, WARPS), launch, params);
}

} // namespace

/* All the blocks of a long tile's launch must run at once, unless each share is
 * long enough to repay its start. */
bool
cts_banded_long_suits (
    const CtsKernel *kernel, const CtsStep *step, const CtsCapabilities *gpu)
{
  const CtsAxis *first = cts_pass_axes (&step->passes[0]);
  const double columns = span_of (first[0], FRAGMENT),
               rows = span_of (first[1], FRAGMENT);
  const double share_bytes = rows * columns *
      step->in.format->components[0].word_bytes / kernel->sharers[0];
  return (rows > LONG_ROWS || (columns > WIDE_COLUMNS && rows > WIDE_ROWS)) &&
      ((kernel->sharers[0] > 1 && share_bytes > LONG_SHARE_BYTES) ||
          long_grid (step, kernel->sharers).count () <=
              long_blocks_at_once (gpu));
}

bool
cts_banded_tall_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *gpu)
{
  const int tiles = step->out.width / FRAGMENT * (step->out.height / FRAGMENT);
  return tiles >= TALL_TILES_EACH * gpu->multiprocessors &&
      (samples_of (step) != Samples::BYTES ||
          span_of (cts_pass_axes (&step->passes[0])[1], FRAGMENT) <=
              TALL_BYTE_ROWS);
}

bool
cts_banded_prepare (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  if (step->kind != CTS_STEP_FILTER || !gpu->mma_takes_subnormals ||
      kernel->tile ==
          (step->transposed ? CTS_TILE_TALL : CTS_TILE_TRANSPOSED) ||
      !can_share (step, kernel->sharers))
    return false;
  const Instance *it = find_instance (step);
  if (!it || !it->kernels[kernel->tile])
    return false;

  const int parts = it->samples == Samples::BYTES ? 1 : 2;
  const int max_taps = (step->final_bits > 12 ? MAX_TAPS_16_BIT : MAX_TAPS) >>
      (CTS_PROBED_GUARD_BITS - gpu->mma_guard_bits);
  for (int p = 0; p < step->n_passes; p++) {
    const CtsPass &pass = step->passes[p];
    const int tiles = tiles_for (it->samples,
        cts_step_is_full (step) ? CTS_PASS_FULL : pass.kind, kernel->tile);
    for (int s = 0; s < CTS_N_SOURCES; s++)
      for (int a = 0; a < 2 && pass.sources[s].count; a++) {
        const CtsAxis &axis = pass.sources[s].axes[a];
        /* Tall tiles have no registers to spare. */
        const bool is_general = axis.address == CTS_ADDRESS_WRAP ||
            prepared->texel_mode != CTS_TEXELS_WORDS;
        if (axis.max_taps > max_taps ||
            (is_general &&
                (kernel->tile == CTS_TILE_TALL ||
                    kernel->tile == CTS_TILE_TRANSPOSED)))
          return false;
        const int word_bytes =
            s == CTS_SOURCE_MAIN ? it->main_step : it->chroma_step;
        prepared->tables.axes[p][s][a].banding = a
            ? cut_fragments (axis, tiles * FRAGMENT, 0, parts,
                  kernel->tile == CTS_TILE_TRANSPOSED)
            : cut_fragments (axis, FRAGMENT,
                  CTS_WIDE_BYTES / spread_bytes (word_bytes), parts,
                  kernel->tile != CTS_TILE_TRANSPOSED);
      }
  }
  choices_in<Choices> (prepared) = { kernel, it };
  prepared->launch = launch_banded;
  prepared->texel_mode = prepared->texel_mode == CTS_TEXELS_WORDS
      ? CTS_TEXELS_WIDE
      : CTS_TEXELS_WIDE_NORMALIZED;
  if (kernel->tile == CTS_TILE_LONG)
    split_tiles (kernel, step, gpu, &prepared->tables);
  prepared->has_tables = true;
  return true;
}
