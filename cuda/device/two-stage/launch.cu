/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills in the two stages' parameters for a frame, and launches them. */
#include "device/common/mma.cuh"
#include "device/two-stage/choices.cuh"

using namespace two_stage;

namespace
{

/* A larger frame would push its own rows out of the L2. */
constexpr gsize MOST_PREFETCHED_BYTES = 36 << 20;

/* A stored value is a code times @scale, less @centre. Single halves are finest
 * about zero. */
struct Coding {
  float scale, centre;

  /* Of component @c. Alpha that is decoded is from 0 to 1. */
  Coding (const CtsFormat *format, const Choices &choices, int c)
      : scale (scale_for_halves (format, choices.reads_bytes ? 0 : c) /
            (choices.is_fine ? 1 : 64)),
        centre (choices.is_fine ? 0 : 128)
  {
  }
};

/* Where component @c is among the values that a warp filters for each pixel. */
int
place_of (const CtsStep *step, const Choices &choices, int first, int c)
{
  const CtsComponent component = step->in.format->components[c];
  return choices.reads_bytes
      ? component.shift / cts_component_channel_bits (component)
      : c - first;
}

/* The components from @c on, of the @count in source @s. */
Reader
make_reader (
    const CtsStep *step, const Choices &choices, int s, int c, int count)
{
  const CtsComponent *components = step->in.format->components,
                     own = components[c];
  const int first = cts_source_first (s);
  const bool is_deep = own.bits > 8;
  const int shift = own.shift % cts_component_channel_bits (own);
  Reader reader = { c, 1 };

  while (c + reader.count < first + count &&
      (!choices.reads_bytes ||
          cts_components_share_words (own, components[c + reader.count])))
    reader.count++;
  reader.width =
      cts_div_up (step->in.width, cts_format_sub (step->in.format, c, 0));
  reader.layout =
      (Reader::Layout) (spread_bytes (own.word_bytes) / 2 + 2 * is_deep);
  reader.mask = is_deep && choices.reads_bytes
      ? (((1u << own.bits) - 1) << shift) * 0x10001
      : ~0u;

  memset (reader.channels, -1, sizeof reader.channels);
  for (int k = c; k < c + reader.count; k++) {
    const Coding coding (step->in.format, choices, k);
    const int place = place_of (step, choices, c, k);
    /* Bytes are worth 2^-24, and decoded samples are scaled already. */
    const float to_code =
        choices.reads_bytes ? ldexpf (1, 24 - shift) : 1 / coding.scale;
    reader.channels[place] = (signed char) (k - first);
    reader.gains[place] = to_code / Y_WEIGHT_SCALE * coding.scale;
    reader.bias = -coding.centre;
    if (choices.mixes)
      reader.gains[0] = to_code / Y_WEIGHT_SCALE;
  }
  return reader;
}

void
init_colors (const CtsStep *step, const Choices &choices, DownParams *down,
    AcrossParams *across)
{
  const CtsColor &color = step->color;
  const CtsComponent first = step->in.format->components[0];

  down->is_fine = choices.is_fine;
  down->mixes = choices.mixes;
  down->is_exact = first.bits <= 11 && !color.has_alpha;
  for (int c = 0; c < 4; c++) {
    const Coding coding (step->in.format, choices, c);
    const float unit =
        (c == 3 && choices.reads_bytes ? color.alpha_scale : 1) / coding.scale;
    const bool is_absent = c > 0 && !color.has_chroma;
    across->gains[c] = unit / X_WEIGHT_SCALE;
    across->centres[c] = is_absent ? color.absent[c] : unit * coding.centre;
    if (c % 3 == 0)
      down->scales[c / 3] = coding.scale;
  }
  if (choices.mixes)
    down->mix.init (step, Coding (step->out.format, choices, 0).scale,
        X_WEIGHT_SCALE, across,
        [&] (int c) { return place_of (step, choices, 0, c); });
}

/* Places pass @p's rows from @work on. Returns where they end. */
uint4 *
init_pass (const CtsLaunch *launch, const Choices &choices, int p, uint4 *work,
    DownParams *down, AcrossParams *across)
{
  const CtsStep *step = launch->step;
  Reader *reader = down->readers[p];
  int column = 0;

  for (int s = 0; s < CTS_N_SOURCES; s++) {
    const CtsSource &from = step->passes[p].sources[s];
    const CtsTable *tables = launch->prepared->tables.axes[p][s];
    const auto &own = choices.rows[p][s];
    if (!from.count)
      continue;
    const Source source = { { Bands::of (tables[0], from.axes[0]),
                                Bands::of (tables[1], from.axes[1]) },
      { work, own.channels, own.first_quad, own.n_quads } };
    across->sources[p][choices.mixes ? p : s] = source;
    work += (gsize) cts_div_up (count_bands (step, p, 1), choices.slabs) *
        own.channels * source.rows.channel_size (1 + choices.is_fine);

    const int first = cts_source_first (s),
              quads = count_texel_quads (step, choices, s);
    for (int c = first; own.channels && c < first + from.count;
         c += reader++->count) {
      *reader = make_reader (step, choices, s, c, from.count);
      reader->first_texel = own.first_quad / quads;
      reader->n_chunks = own.n_quads / quads / CHUNK_TEXELS;
      reader->end_column = column +=
          cts_div_up (reader->n_chunks << choices.shifts[0][p], WARPS);
      reader->axis = source.axes[1];
      reader->rows = source.rows;
    }
  }
  for (; reader < down->readers[p] + 4; reader++)
    reader->end_column = INT_MAX;
  for (int i = 0; i <= p; i++)
    down->launch_grid.columns[i] = MAX (down->launch_grid.columns[i], column);
  return work;
}

/* A warp of each block asks for a plane's rows in this @slab. */
void
init_prefetch (const CtsLaunch *launch, int slab, int slabs, DownParams *down)
{
  const CtsStep *step = launch->step;
  const dim3 grid = down->launch_grid.grid ();

  if (cts_layout_count_bytes (&step->in) > MOST_PREFETCHED_BYTES)
    return;
  for (int c = 0; c < 3 + step->color.has_alpha; c++) {
    const CtsComponent component = step->in.format->components[c];
    const CtsPass &pass = step->passes[c ? step->n_passes - 1 : 0];
    if (!component.bits ||
        (c && component.plane == step->in.format->components[c - 1].plane) ||
        (c && pass.kind == CTS_PASS_LUMA))
      continue;
    const CtsSource &source =
        pass.sources[c && pass.sources[CTS_SOURCE_CHROMA].count];
    CtsAxis axes[2] = { source.axes[0], source.axes[1] };
    axes[1].n_out = cts_div_up (axes[1].n_out, slabs);
    axes[1].origin += axes[1].step * axes[1].n_out * slab;
    down->prefetch[c].init (launch, c, axes, (int) (grid.x * grid.y));
  }
}

} // namespace

cudaError_t
two_stage::launch_stages (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  const Choices &choices = choices_in<Choices> (launch->prepared);
  DownParams down = { launch->io->reader, step->color, choices.quads };
  AcrossParams across = { Finish::of (launch) };
  uint4 *work = (uint4 *) launch->work;

  init_colors (step, choices, &down, &across);
  for (int p = 0; p < step->n_passes; p++)
    work = init_pass (launch, choices, p, work, &down, &across);
  across.bands_each = choices.bands_each;

  const DownKernel first = choices.reads_bytes
      ? find_for_bytes (choices.is_fine, launch->io->reader.stride_bytes)
      : find_for_pixels (choices.quads.share[0]);
  const AcrossKernel second = find_across (choices.is_fine,
      cts_step_is_full (step) && !choices.mixes, step->color.has_alpha);
  const dim3 block (WARP_SIZE, WARPS);
  cudaError_t status = launch->prepared->tables.are_built
      ? cudaSuccess
      : cts_tables_launch (launch);

  for (int slab = 0; slab < choices.slabs && status == cudaSuccess; slab++) {
    for (int p = 0; p < step->n_passes; p++) {
      const int all = count_bands (step, p, 1),
                start = all * slab / choices.slabs,
                n = all * (slab + 1) / choices.slabs - start;
      down.shares[p] = { start, n, choices.shifts[0][p] };
      across.shares[p] = { start, n, choices.shifts[1][p] };
      down.launch_grid.rows[p] = n;
      across.launch_grid.add (p,
          cts_div_up (count_bands (step, p, 0) << choices.shifts[1][p], WARPS),
          cts_div_up (n, choices.bands_each));
    }
    int *columns = across.launch_grid.columns;
    columns[0] = MAX (columns[0], columns[1]);

    init_prefetch (launch, slab, choices.slabs, &down);

    status =
        launch_kernel (first, down.launch_grid.grid (), block, launch, down);
    if (status == cudaSuccess)
      status = launch_kernel (
          second, across.launch_grid.grid (), block, launch, across);
  }
  return status;
}
