/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Picks the banded kernel's instance for a plan, and cuts its axes into bands.
 */
#include "device/banded.cuh"

using namespace banded;

namespace
{

/* The tensor cores truncate as they sum. Past these lengths that could move a
 * flat picture by a code. Each guard bit that they lack halves the lengths. */
constexpr int MAX_TAPS = 1024, MAX_TAPS_16_BIT = 40;

const Instance *
find_instance (const CtsPlan *plan)
{
  const CtsField *fields = plan->in.format->fields;
  const CtsColor &color = plan->color;
  const bool full = cts_plan_is_full (plan);
  const bool packed =
      color.has_chroma && cts_fields_share_words (fields[0], fields[1]);
  const CtsField chroma = fields[color.has_chroma];

  const int bits = fields[0].bits, out_bits = plan->out.format->fields[0].bits;
  if (plan->grade.active || (full && !color.has_chroma) || bits > 16)
    return nullptr;
  Samples samples = bits > 8
      ? Samples::WORDS
      : (out_bits > 8 ? Samples::FINE_BYTES : Samples::BYTES);
  if (bits == 10 && !full)
    samples = Samples::TEN_BITS;
  if (color.weigh && color.has_alpha && bits == 8)
    samples = Samples::WEIGHED;
  else if (color.weigh || color.has_alpha)
    return nullptr;

  const int main_n = packed ? 3 + color.has_alpha : 1;
  const int chroma_n =
      color.has_chroma && cts_fields_share_words (fields[1], fields[2]) ? 2 : 1;
  const Instances all = full ? instances_full () : instances_apart ();
  for (const Instance *it = all.first; it < all.first + all.count; it++)
    if (it->samples == samples && it->main_n == main_n &&
        it->main_step == fields[0].word_bytes &&
        (packed ||
            (it->chroma_step == chroma.word_bytes && it->chroma_n == chroma_n)))
      return it;
  return nullptr;
}

/* The samples that @outputs neighbours read. */
double
span_of (const CtsAxis &axis, int outputs)
{
  return (outputs - 1) * fabs (axis.step) + axis.max_taps;
}

/* The warps that make each long tile, by pass, from fewest blocks to most. The
 * slowest warp ends the frame, and one of chroma filters two components. */
constexpr struct {
  const char *variant;
  int sharers[CTS_MAX_PASSES];
} sharings[] = {
  { "long-1-1", { 1, 1 } },
  { "long-1-2", { 1, 2 } },
  { "long-2-2", { 2, 2 } },
  { "long-2-4", { 2, 4 } },
  { "long-4-4", { 4, 4 } },
};

int
count_columns (const CtsAxis &axis, int sharers)
{
  return cts_div_up (axis.n_out, WARPS / sharers * FRAGMENT);
}

/* The last of the sharings whose blocks all run at once, or -1. */
int
find_sharing (const CtsPlan *plan, int multiprocessors)
{
  for (int i = G_N_ELEMENTS (sharings) - 1; i >= 0; i--) {
    const int *sharers = sharings[i].sharers;
    int columns[CTS_MAX_PASSES] = {}, blocks = 0;
    for (int p = 0; p < plan->n_passes; p++) {
      const CtsPass &pass = plan->passes[p];
      const CtsAxis *axes =
          pass.sources[pass.kind == CTS_PASS_CHROMA ? CTS_SOURCE_CHROMA
                                                    : CTS_SOURCE_MAIN]
              .axes;
      columns[p] = count_columns (axes[0], sharers[p]);
      blocks += columns[p] * cts_div_up (axes[1].n_out, FRAGMENT);
    }
    /* In a Tiling, pass 1 cannot be the wider. */
    const bool suits = plan->n_passes > 1 ? columns[1] <= columns[0]
                                          : sharers[1] == sharers[0];
    if (suits && blocks * WARPS <= LONG_RESIDENT_WARPS * multiprocessors)
      return i;
  }
  return -1;
}

/* Sets the tile and its sharing. */
void
choose_tile (const CtsPlan *plan, const Instance *it, int multiprocessors,
    CtsTables *tables)
{
  const int tiles = plan->out.width / FRAGMENT * (plan->out.height / FRAGMENT);
  const CtsAxis *axes = plan->passes[0].sources[CTS_SOURCE_MAIN].axes;
  const double columns = span_of (axes[0], FRAGMENT);
  const double rows = span_of (axes[1], FRAGMENT);
  const bool can_be_long = it->kernels[(int) Tile::LONG] && !plan->transposed &&
      (rows > 5 * FRAGMENT || (columns > 7 * FRAGMENT && rows > 3 * FRAGMENT));
  const int sharing = can_be_long ? find_sharing (plan, multiprocessors) : -1;
  /* Past a threefold reduction, bytes are faster in short tiles. */
  const bool can_be_tall = tiles >= 13 * multiprocessors &&
      (it->samples != Samples::BYTES || rows <= 4 * FRAGMENT);

  Tile tile = can_be_tall ? Tile::TALL : Tile::SHORT;
  if (plan->transposed)
    tile = Tile::TRANSPOSED;
  else if (sharing >= 0)
    tile = Tile::LONG;
  tables->tile = (int) tile;
  tables->sharing = MAX (sharing, 0);
}

bool
can_stage (const Instance *it, Tile tile, const CtsWriter &writer)
{
  const CtsTarget &target = writer.targets[0];
  return tile == Tile::TALL && it->samples == Samples::BYTES &&
      writer.kind == CTS_PASS_LUMA && !writer.has_border &&
      target.wide_bytes == 1 &&
      ((guintptr) target.data | target.stride_bytes) % sizeof (uint4) == 0;
}

CtsBanding
cut_axis (
    const CtsAxis &axis, int outputs, int texel_samples, int parts, bool across)
{
  CtsBanding banding = { outputs, texel_samples, parts, 0, across };
  /* The slack covers rounding, and the seam between two mirrored repeats of a
   * picture that is not a whole number of samples. */
  double span = span_of (axis, outputs) + 6;
  int samples = (int) MIN (span, axis.n_in) + texel_samples;
  banding.band_fragments =
      cts_div_up (samples, block_samples (banding)) * block_fragments (banding);
  return banding;
}

} // namespace

bool
cts_banded_accept (const CtsPlan *plan, const CtsCard *gpu, CtsTables *tables)
{
  const Instance *it = find_instance (plan);
  if (!it || !gpu->mma_takes_subnormals)
    return false;
  const int parts = it->samples == Samples::BYTES ? 1 : 2;
  const int max_taps =
      (plan->out.format->fields[0].bits > 12 ? MAX_TAPS_16_BIT : MAX_TAPS) >>
      (CTS_PROBED_GUARD_BITS - gpu->mma_guard_bits);

  CtsTables result = {};
  result.instance = it;
  choose_tile (plan, it, gpu->multiprocessors, &result);
  const Tile tile = (Tile) result.tile;
  for (int p = 0; p < plan->n_passes; p++) {
    const CtsPass &pass = plan->passes[p];
    const int tiles = tiles_for (it->samples, pass.kind, tile);
    for (int s = 0; s < CTS_N_SOURCES; s++)
      for (int a = 0; a < 2 && pass.sources[s].count; a++) {
        const CtsAxis &axis = pass.sources[s].axes[a];
        if (axis.address == CTS_ADDRESS_WRAP || axis.max_taps > max_taps)
          return false;
        int step = s == CTS_SOURCE_MAIN ? it->main_step : it->chroma_step;
        result.axes[p][s][a].banding = a
            ? cut_axis (axis, tiles * FRAGMENT, 0, parts, plan->transposed)
            : cut_axis (axis, FRAGMENT, CTS_WIDE_BYTES / spread_bytes (step),
                  parts, !plan->transposed);
      }
  }
  *tables = result;
  return true;
}

cudaError_t
cts_banded_launch (const CtsLaunch *launch)
{
  Params params = { *launch->io };
  const Instance *it = (const Instance *) launch->tables->instance;
  const Tile tile = (Tile) launch->tables->tile;
  const auto &sharing = sharings[launch->tables->sharing];
  for (int p = 0; p < launch->plan->n_passes; p++) {
    const CtsPass &pass = launch->plan->passes[p];
    params.sharers[p] = sharing.sharers[p];
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const CtsSource &from = pass.sources[s];
      const CtsTable *tables = launch->tables->axes[p][s];
      if (!from.count)
        continue;
      int columns = count_columns (from.axes[0], sharing.sharers[p]);
      int rows = cts_div_up (from.axes[1].n_out, tables[1].banding.outputs);
      if (p == 0 && params.luma.init (launch))
        params.luma.count_tiles (&columns, &rows);
      params.tiling.add (p, columns, rows);

      Source &to = params.sources[p][s];
      for (int a = 0; a < 2; a++)
        to.axes[a] = { tables[a].bands, tables[a].fragments, tables[a].rows,
          tables[a].banding.band_fragments, from.axes[a].n_out };
      to.prefetch.init (
          launch, cts_source_first (s), from.axes, columns * rows);
    }
    /* Planes of 4:4:4 are read as luma and chroma that share their tables. */
    Source *sources = params.sources[p];
    if (pass.sources[CTS_SOURCE_MAIN].count == 3) {
      sources[CTS_SOURCE_CHROMA] = sources[CTS_SOURCE_MAIN];
      sources[CTS_SOURCE_CHROMA].prefetch = {};
    }
  }
  const char *const names[] = { "short", "tall", "transposed",
    sharing.variant };
  params.staged = can_stage (it, tile, params.io.writers[0]);
  launch->stats->variant = params.luma.active
      ? "transposed-copy"
      : (params.staged ? "tall-staged" : names[(int) tile]);

  dim3 grid = params.tiling.grid ();
  if (!launch->tables->are_built && BandBuilder::is_plain (launch)) {
    params.builder.init (launch);
    params.loops = launch->loops;
    /* With a block for each band, all are built at once. */
    grid.y =
        MAX ((int) grid.y, cts_div_up (params.builder.n_bands, (int) grid.x));
  } else if (!launch->tables->are_built) {
    if (const cudaError_t status = cts_tables_launch (launch))
      return status;
  }
  return launch_kernel (
      it->kernels[(int) tile], grid, dim3 (WARP, WARPS), launch, params);
}
