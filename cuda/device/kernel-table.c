/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "device/kernel-table.h"

/* clang-format off */
/* The slowest warp ends the frame, and one of chroma filters two components. So
 * the long tiles go from most blocks to fewest. */
#define LONG(luma, chroma) { "banded-long-" #luma "-" #chroma, cts_banded_prepare, \
  cts_banded_long_suits, CTS_TILE_LONG, { luma, chroma } }

static const CtsKernel kernels[] = {
  { "deinterlace", .prepare = cts_deinterlace_prepare },
  { "repack", .prepare = cts_repack_prepare },
  { "upsample-420", .prepare = cts_upsample_420_prepare },
  { "convert", .prepare = cts_convert_prepare },
  { "bilinear", .prepare = cts_bilinear_prepare },
  { "paired", .prepare = cts_paired_prepare, cts_paired_suits },
  { "rolling", .prepare = cts_rolling_prepare, cts_rolling_suits },
  { "two-stage", .prepare = cts_two_stage_prepare, cts_two_stage_suits },
  LONG (4, 4),
  LONG (2, 4),
  LONG (2, 2),
  LONG (1, 2),
  LONG (1, 1),
  { "banded-transposed", cts_banded_prepare, NULL, CTS_TILE_TRANSPOSED, { 1, 1 } },
  { "banded-tall", cts_banded_prepare, cts_banded_tall_suits, CTS_TILE_TALL, { 1, 1 } },
  { "banded-short", cts_banded_prepare, NULL, CTS_TILE_SHORT, { 1, 1 } },
  /* Again, for all that the banded kernel cannot run. */
  { "two-stage", .prepare = cts_two_stage_prepare },
  { "warp-linear", .prepare = cts_warp_linear_prepare },
  { "warp-pyramid-splat", .prepare = cts_pyramid_splat_prepare, cts_pyramid_splat_suits },
  { "warp-pyramid-filter", .prepare = cts_pyramid_filter_prepare, cts_pyramid_suits },
  { "warp-splat", .prepare = cts_warp_splat_prepare, cts_warp_splat_suits },
  { "warp-filter", .prepare = cts_warp_filter_prepare },
  { "batch-filter", .prepare = cts_batch_filter_prepare },
  { "batch-warp", .prepare = cts_batch_warp_prepare },
  { "mipmap", .prepare = cts_mipmap_prepare },
};
/* clang-format on */

const char *
cts_kernel_table_nth (guint index)
{
  return index < G_N_ELEMENTS (kernels) ? kernels[index].name : NULL;
}

static bool
try_kernel (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared)
{
  const CtsComponent component = step->in.format->components[0];
  const bool reads_words = step->read_mode == CTS_READ_ELEMENT_TYPE;

  /* Only their own kernels read a mipmap, make a batch or do without passes. */
  if ((step->n_passes == 0) !=
          (kernel->prepare == cts_deinterlace_prepare ||
              kernel->prepare == cts_repack_prepare) ||
      (step->texture_memory == CTS_TEXTURE_MIPMAP) !=
          (kernel->prepare == cts_mipmap_prepare) ||
      step->is_batch !=
          (kernel->prepare == cts_batch_filter_prepare ||
              kernel->prepare == cts_batch_warp_prepare))
    return false;
  prepared->texel_mode = reads_words ? CTS_TEXELS_WORDS : CTS_TEXELS_NORMALIZED;
  prepared->gathers = gpu->can_gather && component.word_bytes != 3 &&
      (!cts_component_is_float (component) || component.bits == 32);
  return kernel->prepare (kernel, step, gpu, prepared);
}

const char *
cts_kernel_table_choose (const CtsStep *step, const CtsCapabilities *gpu,
    const char *preferred, CtsPrepared *prepared)
{
  const CtsKernel *end = kernels + G_N_ELEMENTS (kernels);

  *prepared = (CtsPrepared){ 0 };
  for (const CtsKernel *kernel = kernels; preferred && kernel < end; kernel++)
    if (g_str_has_prefix (kernel->name, preferred) &&
        try_kernel (kernel, step, gpu, prepared))
      return kernel->name;
  for (const CtsKernel *kernel = kernels; kernel < end; kernel++)
    if ((!kernel->suits || kernel->suits (kernel, step, gpu)) &&
        try_kernel (kernel, step, gpu, prepared))
      return kernel->name;
  g_assert_not_reached ();
}

cudaError_t
cts_kernel_launch (const CtsLaunch *launch)
{
  return launch->prepared->launch (launch);
}
