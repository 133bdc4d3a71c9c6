/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tries what CUDA does not promise, and the fast kernels rely on: gathers from
 * pitched memory, and how the tensor cores treat small numbers. */
#include "device/common/fetch.cuh"
#include "device/common/launch.cuh"
#include "device/common/mma.cuh"

namespace
{

constexpr uint32_t SMALLEST_HALF = 1;

constexpr __device__ uint32_t
half_power_of_2 (int exponent)
{
  return (uint32_t) (exponent + 15) << 10;
}

/* One warp. Lane 4g + t holds samples 2t and 2t + 1 of the left operand's rows
 * g and g + 8, and of the right one's column g. */
__global__ void
run_probe (cudaTextureObject_t texture, CtsProbe *probe)
{
  const int g = threadIdx.x / 4, t = threadIdx.x % 4;
  const uint32_t BOTH = 0x10001;
  const bool adds = g < CTS_PROBED_GUARD_BITS && t < 1 << g;
  const uint4 left = { adds ? BOTH * half_power_of_2 (-12 - g) : 0,
    t > 0 ? 0 : (g == 0 ? half_power_of_2 (14) : SMALLEST_HALF), 0, 0 };
  float sums[4] = { 1, 1, 0, 0 };

  multiply (
      sums, left, BOTH * (g == 0 ? half_power_of_2 (-12) : SMALLEST_HALF), 0);
  if (t > 0)
    return;
  if (g < CTS_PROBED_GUARD_BITS)
    probe->sums[g] = sums[0];
  if (g < 2)
    probe->subnormal_products[g] = g ? sums[2] : sums[3];
  if (g == 0)
    *(uint4 *) probe->gathered = gather_words (texture, 1, 1);
}

} // namespace

cudaError_t
cts_kernels_load (int *built_for)
{
  cudaFuncAttributes attributes = {};
  cudaError_t status = cudaFuncGetAttributes (&attributes, run_probe);
  *built_for = attributes.ptxVersion;
  return status;
}

cudaError_t
cts_probe_launch (
    cudaTextureObject_t texture, CtsProbe *probe, cudaStream_t stream)
{
  void *arguments[] = { &texture, &probe };
  return cudaLaunchKernel (
      (const void *) run_probe, 1, WARP_SIZE, arguments, 0, stream);
}
