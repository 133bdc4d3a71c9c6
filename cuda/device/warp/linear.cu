/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The warp kernels for the texture unit's bilinear. */
#include "device/warp/one-fetch.cuh"

namespace
{

struct Linear {
  static constexpr int ROWS = 8, AT_ONCE = 4, BLOCKS = 8;
  static constexpr float REACH = .51f;
  static constexpr bool ISOLATES = false;

  template <int SOURCE, int COUNT, bool INSIDE>
  static __device__ __forceinline__ bool quickly (const WarpParams &params,
      const CtsFootprint &footprint, CtsSample *sample)
  {
    const CtsFetcher fetcher = { params.io.reader, Words::LINEAR };
    const CtsSampler sampler =
        sampler_of<SOURCE, COUNT, INSIDE> (params, fetcher);
    return cts_sample_interpolated (&sampler, &footprint, sample);
  }

  template <int SOURCE, int COUNT>
  static __device__ __forceinline__ CtsSample generally (
      const WarpParams &params, const CtsPosition &,
      const CtsFootprint &footprint)
  {
    const CtsFetcher fetcher = { params.io.reader, Words::LINEAR };
    const CtsSampler sampler =
        sampler_of<SOURCE, COUNT, false> (params, fetcher);
    const float x = footprint.at[0] - .5f, y = footprint.at[1] - .5f;
    CtsSample sample = {};
    float total = 0;
#pragma unroll 1
    for (int k = 0; k < 4; k++) {
      const float column = floorf (x) + k % 2, row = floorf (y) + k / 2;
      const float weight = cts_filter_kernel (CTS_FILTER_LINEAR, column - x) *
          cts_filter_kernel (CTS_FILTER_LINEAR, row - y);
      cts_sample_tap (&sampler, &sample, (int) column, (int) row, weight);
      total += weight;
    }
    cts_sample_normalize (&sampler, &footprint, total, &sample);
    return sample;
  }
};

} // namespace

bool
cts_warp_linear_prepare (const CtsKernel *, const CtsStep *step,
    const CtsCapabilities *, CtsPrepared *prepared)
{
  static constexpr decltype (prepared->launch) launchers[] = {
    launch_warp<Linear, CTS_READS_PER_PLANE>,
    launch_warp<Linear, CTS_READS_SPLIT>,
    launch_warp<Linear, CTS_READS_PACKED_3>,
    launch_warp<Linear, CTS_READS_PACKED_4>,
  };
  if (step->kind != CTS_STEP_WARP || !step->interpolate ||
      step->reads == CTS_READS_ANY || step->color.float_bits ||
      cts_warp_has_seams (&step->warp))
    return false;
  prepared->launch = launchers[step->reads];
  prepared->texel_mode = CTS_TEXELS_LINEAR;
  return true;
}
