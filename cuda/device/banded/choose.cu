/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Picks the banded kernel's instance for a step, and cuts its axes into bands.
 */
#include "device/banded/kernel.cuh"

using namespace banded;

namespace
{

struct Choices {
  const CtsKernel *kernel;
  const Instance *instance;
  Zones zones[CTS_MAX_PASSES];
};

const Instance *
find_instance (const CtsStep *step)
{
  const CtsComponent *components = step->in.format->components;
  const CtsColor &color = step->color;
  const bool full = cts_step_is_full (step);
  const CtsComponent chroma = components[color.has_chroma];
  const Samples samples = samples_of (step);
  const bool floats = samples == Samples::FLOATS;
  const bool is_one_source = step->reads == CTS_READS_PACKED_3 ||
      step->reads == CTS_READS_PACKED_4 || (floats && color.has_alpha);
  if ((step->reads == CTS_READS_ANY && color.has_chroma && !is_one_source) ||
      color.float_bits != 32 * floats || (floats && components[0].bits != 32) ||
      (color.has_alpha && !color.premultiply))
    return nullptr;

  const int main_n = is_one_source ? 3 + color.has_alpha : 1;
  const int chroma_n = color.has_chroma &&
          cts_components_share_words (components[1], components[2])
      ? 2
      : 1;
  Instances all = samples == Samples::BYTES
      ? (full ? joint_bytes () : per_plane_bytes ())
      : (full ? joint_fine () : per_plane_fine ());
  if (floats)
    all = full ? joint_floats () : per_plane_floats ();
  for (const Instance *it = all.first; it < all.first + all.count; it++)
    if (it->samples == samples && it->main_n == main_n &&
        it->main_step == components[0].word_bytes &&
        (is_one_source ||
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
      writer.kind == CTS_PASS_LUMA && target.wide_bytes == 1 &&
      ((guintptr) target.data | target.stride_bytes) % sizeof (uint4) == 0;
}

/* Those that are all border end at once. */
int
count_long_blocks (const CtsStep *step, const int sharers[CTS_MAX_PASSES])
{
  int blocks = 0;
  for (int p = 0; p < step->n_passes; p++)
    blocks +=
        Zones::count_shown (step->passes[p], 0, WARPS / sharers[p] * FRAGMENT) *
        Zones::count_shown (step->passes[p], 1, FRAGMENT);
  return blocks;
}

int
long_blocks_at_once (const CtsCapabilities *gpu)
{
  return resident_warps (Samples::BYTES, false, CTS_TILE_LONG) / WARPS *
      gpu->multiprocessors;
}

/* Then the pass for chroma has the longest bands by far. */
bool
filters_twice (const CtsStep *step)
{
  return step->n_passes > 1 && cts_step_is_full (step);
}

bool
has_tall_tiles (const CtsStep *step, const CtsCapabilities *gpu)
{
  const Instance *it = find_instance (step);
  return it && it->kernels[CTS_TILE_TALL] && !step->transposed &&
      step->read_mode != CTS_READ_NORMALIZED_FLOAT &&
      step->geometry.address[0] != CTS_ADDRESS_WRAP &&
      cts_banded_tall_suits (nullptr, step, gpu);
}

/* What a tile of each pass takes. */
struct Work {
  double tiles, components, rows, blocks, products;
  double shown; /* the tiles that have all their taps */

  static Work of (const CtsStep *step, int p)
  {
    static constexpr int PRODUCTS[] = { 1, 2, 2, 3, 4, 4, 4 }; /* by Samples */
    const CtsPass &pass = step->passes[p];
    const CtsComponent *components = step->in.format->components;
    const CtsAxis *first = cts_pass_axes (&pass);
    Work work = { (double) cts_div_up (first[0].n_out, FRAGMENT) *
          cts_div_up (first[1].n_out, FRAGMENT),
      cts_step_is_full (step) ? 3. : 1. + p };

    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource &source = pass.sources[s];
      if (!cts_step_filters (step, p, s))
        continue;
      const int word_bytes = components[s].word_bytes,
                bytes = spread_bytes (word_bytes);
      const bool is_general = source.axes[0].address == CTS_ADDRESS_WRAP ||
          step->read_mode == CTS_READ_NORMALIZED_FLOAT;
      const double rows = span_of (source.axes[1], FRAGMENT) / FRAGMENT + .5;
      const double blocks = rows *
          (span_of (source.axes[0], FRAGMENT) * bytes /
                  (BLOCK_TEXELS * CTS_WIDE_BYTES) +
              .6);
      work.rows = MAX (work.rows, rows);
      work.blocks += blocks *
          (cts_components_share_words (components[s], components[s + 1])
                  ? 1
                  : source.count) *
          (1 + is_general) * (word_bytes == 3 ? 1.5 : 1);
      work.products +=
          blocks * source.count * 4 / bytes * PRODUCTS[(int) samples_of (step)];
    }
    work.shown = Zones::count_filtered (pass, 0, FRAGMENT) *
        Zones::count_filtered (pass, 1, FRAGMENT);
    return work;
  }
};

/* Of the input, leaving out what is cropped or beyond the output. */
double
count_bytes_read (const CtsStep *step)
{
  const CtsAxis *axes = cts_pass_axes (&step->passes[0]);
  double samples = 1;
  for (int a = 0; a < 2; a++)
    samples *= MIN (span_of (axes[a], axes[a].n_out), axes[a].n_in);
  return samples / step->in.width / step->in.height *
      (double) cts_layout_count_bytes (&step->in);
}

/* Gives the sharers that would be the quickest, and returns their microseconds.
 */
double
find_best_sharers (
    const CtsStep *step, const CtsCapabilities *gpu, int best[CTS_MAX_PASSES])
{
  const Work works[] = { Work::of (step, 0),
    step->n_passes > 1 ? Work::of (step, 1) : Work{} };
  double least = INFINITY;

  for (int sharers[] = { 1, 1 }; sharers[1] <= WARPS;
       sharers[sharers[0] == sharers[1]] *= 2) {
    if (!can_share (step, sharers) && sharers[1] > 1)
      continue;
    double all = 0, blocks = 0, products = 0;
    for (int p = 0; p < step->n_passes; p++) {
      const Work &work = works[p];
      const double share =
          sharers[p] > 1 ? ceil (work.rows / sharers[p]) / work.rows : 1;
      all += work.shown *
              (COSTS.block * work.blocks + COSTS.product * work.products) +
          work.tiles * COSTS.tile * work.components * sharers[p];
      blocks = MAX (blocks, share * work.blocks);
      products = MAX (products, share * work.products);
    }
    const double time =
        (all / gpu->multiprocessors + COSTS.serial_block * blocks +
            COSTS.serial_product * products) *
        (sharers[1] == 1 && !filters_twice (step) && has_tall_tiles (step, gpu)
                ? COSTS.tall
                : 1);
    if (time < least) {
      least = time;
      memcpy (best, sharers, sizeof sharers);
    }
  }
  return COSTS.launch + least + COSTS.megabyte * 1e-6 * count_bytes_read (step);
}

cudaError_t
launch_banded (const CtsLaunch *launch)
{
  const auto &[entry, it, zones] = choices_in<Choices> (launch->prepared);
  Params params = { *launch->io };

  for (int p = 0; p < launch->step->n_passes; p++) {
    const CtsPass &pass = launch->step->passes[p];
    params.sharers[p] = entry->sharers[p];
    params.zones[p] = zones[p];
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
      for (int a = 0; a < 2; a++)
        to.axes[a] = Bands::of (tables[a], from.axes[a]);
      if (p == 0 || !cts_step_is_full (launch->step))
        to.prefetch.init (launch, cts_source_first (s), from.axes,
            columns * rows, Prefetch::HEAD_BYTES);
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

  dim3 grid = params.launch_grid.grid ();
  if (!launch->prepared->tables.are_built && params.builder.is_plain (launch)) {
    params.builder.init (launch);
    params.building_rows = cts_div_up (params.builder.n_bands, (int) grid.x);
    grid.y += params.building_rows;
  } else if (!launch->prepared->tables.are_built) {
    params.follows_builder = true;
    if (const cudaError_t status = cts_tables_launch (launch))
      return status;
  }
  return launch_kernel (
      it->kernels[entry->tile], grid, dim3 (WARP_SIZE, WARPS), launch, params);
}

} // namespace

double
cts_banded_estimate (const CtsStep *step, const CtsCapabilities *gpu)
{
  int sharers[CTS_MAX_PASSES];
  const double time = find_best_sharers (step, gpu, sharers);
  return filters_twice (step) && sharers[1] == WARPS ? time * COSTS.long_twice
                                                     : time;
}

/* Where long tiles have a kernel of their own, all its blocks must run at once,
 * unless each share is long enough to repay its start. */
bool
cts_banded_long_suits (
    const CtsKernel *kernel, const CtsStep *step, const CtsCapabilities *gpu)
{
  if (step->kind != CTS_STEP_FILTER)
    return false;
  if (samples_of (step) != Samples::BYTES ||
      step->in.format->components[0].word_bytes > 1 || filters_twice (step)) {
    int best[CTS_MAX_PASSES];
    find_best_sharers (step, gpu, best);
    return best[1] > 1 && memcmp (best, kernel->sharers, sizeof best) == 0;
  }

  const CtsAxis *first = cts_pass_axes (&step->passes[0]);
  const double columns = span_of (first[0], FRAGMENT),
               rows = span_of (first[1], FRAGMENT);
  const double share_bytes = rows * columns *
      step->in.format->components[0].word_bytes / kernel->sharers[0];
  return (rows > LONG_ROWS || (columns > WIDE_COLUMNS && rows > WIDE_ROWS)) &&
      ((kernel->sharers[0] > 1 && share_bytes > LONG_SHARE_BYTES) ||
          count_long_blocks (step, kernel->sharers) <=
              long_blocks_at_once (gpu));
}

bool
cts_banded_tall_suits (
    const CtsKernel *, const CtsStep *step, const CtsCapabilities *gpu)
{
  const int tiles = step->out.width / FRAGMENT * (step->out.height / FRAGMENT);
  const bool is_busy =
      filters_twice (step) || step->reads == CTS_READS_PACKED_3;
  return tiles >= (is_busy ? BUSY_TALL_TILES_EACH : TALL_TILES_EACH) *
          gpu->multiprocessors &&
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
  const int max_taps = count_most_taps (step, gpu);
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
  Choices &choices = choices_in<Choices> (prepared) = { kernel, it };
  for (int p = 0; p < step->n_passes; p++)
    choices.zones[p].init (step->passes[p]);
  prepared->launch = launch_banded;
  prepared->texel_mode = prepared->texel_mode == CTS_TEXELS_WORDS
      ? CTS_TEXELS_WIDE
      : CTS_TEXELS_WIDE_NORMALIZED;
  prepared->has_tables = true;
  prepared->writes_items = writes_items (it->samples, cts_step_is_full (step));
  return true;
}
