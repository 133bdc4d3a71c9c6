/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first stage's kernel, which gives each warp a chunk and its bands. */
#include "device/two-stage/chunk.cuh"

namespace two_stage
{
namespace
{

template <Taking TAKING, Precision PRECISION>
__global__ void
__launch_bounds__ (WARPS *WARP_SIZE, DOWN_BLOCKS)
    down_kernel (const __grid_constant__ DownParams params)
{
  /* The shuffle shows the compiler that a warp stays together. */
  const int warp = __shfl_sync (~0u, threadIdx.y, 0);
  int r = 0, first = 0;
#pragma unroll
  for (const int end : params.end_blocks)
    if ((int) blockIdx.x >= end) {
      r++;
      first = end;
    }
  if (params.follows_builder || r == MAX_READERS)
    await_previous_kernel ();
  if (r == MAX_READERS)
    return;

  const Reader &reader = params.readers[r];
  const unsigned block = blockIdx.x - first, columns = reader.columns;
  const Share &share = reader.share;
  const int line = reader.lines * blockIdx.y / gridDim.y + block / columns;
  if (line >= reader.lines * (blockIdx.y + 1) / gridDim.y)
    return;

  const int place = block % columns * WARPS + warp,
            top = share.first_band + line * share.bands_each,
            end =
                min (top + share.bands_each, share.first_band + share.n_bands),
            band = top + threadIdx.x;
  const Band header (reader.axis, min (band, end - 1), true);

  /* The filter has no registers to spare for them. */
  __shared__ Task tasks[WARPS][WARP_SIZE];
  tasks[warp][threadIdx.x] = { place,
    band < end && place >> share.shift < reader.n_chunks ? band : -1,
    header.start, header.n_blocks };
  __syncwarp ();
  await_previous_kernel ();
#pragma unroll 1
  for (const Task *task = tasks[warp]; __all_sync (~0u, task->band >= 0);
       task++)
    Chunk<TAKING, PRECISION> (params, reader, *task).filter ();
}

/* Samples that are not plain codes always have weights of two parts. */
template <Taking TAKING>
DownKernel
find_for_taking (Precision precision)
{
  if constexpr (takes_codes (TAKING))
    if (precision == Precision::SINGLE)
      return down_kernel<TAKING, Precision::SINGLE>;
  return precision == Precision::LONG ? down_kernel<TAKING, Precision::LONG>
                                      : down_kernel<TAKING, Precision::FINE>;
}

} // namespace

DownKernel
find_down (Taking taking, Precision precision)
{
  static constexpr DownKernel (*finders[]) (Precision) = {
    find_for_taking<Taking::BYTES>,
    find_for_taking<Taking::TRIPLES>,
    find_for_taking<Taking::TENS>,
    find_for_taking<Taking::PACKED_TENS>,
    find_for_taking<Taking::WEIGHED>,
    find_for_taking<Taking::PREMULTIPLIED>,
    find_for_taking<Taking::PACKED>,
    find_for_taking<Taking::PLANES>,
  };
  return finders[(int) taking](precision);
}

} // namespace two_stage
