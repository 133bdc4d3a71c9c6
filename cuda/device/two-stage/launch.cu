/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills in the two stages' parameters for a frame, and launches them. */
#include "device/common/mma.cuh"
#include "device/two-stage/choices.cuh"

using namespace two_stage;

namespace
{

/* A stored value is a code times @scale, less @centre. Single halves are finest
 * about zero. */
struct Coding {
  float scale, centre;

  /* Of component @c. Alpha that is decoded is from 0 to 1. */
  Coding (const CtsFormat *format, const Choices &choices, int c)
      : scale (scale_for_halves (format, takes_codes (choices.taking) ? 0 : c) /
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
  if (takes_pixels (choices.taking))
    return c - first;
  return component.shift /
      (choices.taking == Taking::PACKED_TENS
              ? component.bits
              : cts_component_channel_bits (component));
}

/* The codes that a filtered value of 1 is worth. The sample lies @shift bits up
 * in its word. */
float
count_codes (const Choices &choices, const Coding &coding, int shift)
{
  if (weighs_in_halves (choices.taking))
    return 1.f / 255;
  if (is_decoded (choices.taking))
    return 1 / coding.scale;
  /* A subnormal half's unit is 2^-24. */
  return ldexpf (1, choices.taking == Taking::BYTES ? 24 - shift : 24);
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
      (takes_pixels (choices.taking) ||
          cts_components_share_words (own, components[c + reader.count])))
    reader.count++;
  reader.width =
      cts_div_up (step->in.width, cts_format_sub (step->in.format, c, 0));
  reader.layout =
      (Reader::Layout) (spread_bytes (own.word_bytes) / 2 + 2 * is_deep);
  const uint32_t mask = is_deep && choices.taking == Taking::BYTES
      ? (((1u << own.bits) - 1) << shift) * 0x10001
      : ~0u;
  reader.masks[0] = mask & 0x00ff00ff;
  reader.masks[1] = mask;
  reader.shift = shift;

  memset (reader.channels, -1, sizeof reader.channels);
  for (int k = c; k < c + reader.count; k++) {
    const Coding coding (step->in.format, choices, k);
    const int place = place_of (step, choices, c, k);
    const float to_code = count_codes (choices, coding, shift);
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

  down->is_fine = choices.is_fine;
  down->mixes = choices.mixes;
  for (int c = 0; c < 4; c++) {
    const Coding coding (step->in.format, choices, c);
    const float unit =
        (c == 3 && takes_codes (choices.taking) ? color.alpha_scale : 1) /
        coding.scale;
    const bool is_absent = c > 0 && !color.has_chroma;
    across->gains[c] = unit / X_WEIGHT_SCALE;
    across->centres[c] = is_absent ? color.absent[c] : unit * coding.centre;
    if (c % 3 == 0)
      down->scales[c / 3] = coding.scale;
  }
  for (int i = 0; i < 2; i++)
    down->selectors[i] = 0x4400 +
        0x101 * (step->in.format->components[2 * i].shift / 8) +
        0x1010 * (step->in.format->components[2 * i + 1].shift / 8);
  if (choices.mixes)
    down->mix.init (step, Coding (step->out.format, choices, 0).scale,
        X_WEIGHT_SCALE, across,
        [&] (int c) { return place_of (step, choices, 0, c); });
}

/* Places pass @p's rows from @work on, and adds its readers at @end. Returns
 * where the rows end. */
uint4 *
init_pass (const CtsLaunch *launch, const Choices &choices, int p, uint4 *work,
    Reader **end, AcrossParams *across)
{
  const CtsStep *step = launch->step;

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
    for (int c = first; own.channels && c < first + from.count;) {
      Reader &reader = *(*end)++ =
          make_reader (step, choices, s, c, from.count);
      reader.pass = p;
      reader.share = { own.down };
      reader.first_texel = own.first_quad / quads;
      reader.n_chunks = own.n_quads / quads / CHUNK_TEXELS;
      reader.columns = cts_div_up (reader.n_chunks << own.down.shift, WARPS);
      reader.axis = source.axes[1];
      reader.rows = source.rows;
      c += reader.count;
    }
  }
  return work;
}

/* Gives each reader the bands that show, of those that the second stage is to
 * make. Returns the grid: a block at least, to wait for the tables. */
dim3
share_bands (
    const Choices &choices, const AcrossParams &across, DownParams *down)
{
  int columns = 0, rows = INT_MAX;

  for (Reader &reader : down->readers) {
    if (!reader.count)
      continue;
    const Share &all = across.shares[reader.pass];
    const CtsRange shown = choices.shown[reader.pass];
    Share &own = reader.share;
    own.top_band = all.first_band;
    own.first_band = MAX (all.first_band, shown.lo);
    own.n_bands =
        MAX (MIN (all.first_band + all.n_bands, shown.hi) - own.first_band, 0);
    reader.lines = cts_div_up (own.n_bands, own.bands_each);
    rows = CLAMP (reader.lines, 1, rows);
  }
  for (int r = 0; r < MAX_READERS; r++)
    down->end_blocks[r] = columns +=
        down->readers[r].columns * cts_div_up (down->readers[r].lines, rows);
  return dim3 (MAX (columns, 1), rows);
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

  Reader *end = down.readers;

  init_colors (step, choices, &down, &across);
  for (int p = 0; p < step->n_passes; p++)
    work = init_pass (launch, choices, p, work, &end, &across);

  const DownKernel first = find_down (choices.taking,
      choices.is_long
          ? Precision::LONG
          : (choices.is_fine ? Precision::FINE : Precision::SINGLE));
  const AcrossKernel second =
      find_across (choices.is_fine, cts_step_is_full (step) && !choices.mixes,
          step->color.has_alpha, choices.is_roomy);
  const dim3 block (WARP_SIZE, WARPS);
  cudaError_t status = launch->prepared->tables.are_built
      ? cudaSuccess
      : cts_tables_launch (launch);

  for (int slab = 0; slab < choices.slabs && status == cudaSuccess; slab++) {
    for (int p = 0; p < step->n_passes; p++) {
      const int all = count_bands (step, p, 1),
                start = all * slab / choices.slabs,
                n = all * (slab + 1) / choices.slabs - start;
      const Division division = choices.across[p];
      across.shares[p] = { division, start, n, start };
      across.launch_grid.add (p,
          cts_div_up (count_bands (step, p, 0) << division.shift, WARPS),
          cts_div_up (n, division.bands_each));
    }
    int *columns = across.launch_grid.columns;
    columns[0] = MAX (columns[0], columns[1]);

    const dim3 grid = share_bands (choices, across, &down);

    down.follows_builder = slab == 0 && !launch->prepared->tables.are_built;

    status = launch_kernel (first, grid, block, launch, down);
    if (status == cudaSuccess)
      status = launch_kernel (
          second, across.launch_grid.grid (), block, launch, across);
  }
  return status;
}
