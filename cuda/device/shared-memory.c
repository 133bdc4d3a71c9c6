/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shared memory and the texture cache divide one store. Left to itself, the
 * driver gives shared memory enough for more blocks than a kernel's registers
 * allow, and can leave the cache a ninth of its size. That suits most kernels
 * all the same: a change of the split keeps two of them from overlapping. */
#include "device/kernel.h"

/* Of a multiprocessor. */
#define REGISTERS 65536
/* What the driver adds for each block. */
#define RESERVED_BYTES 1024

static cudaError_t
fit_to_blocks (const CtsCapabilities *gpu, const void *kernel, int threads)
{
  struct cudaFuncAttributes attributes = { 0 };
  const cudaError_t status = cudaFuncGetAttributes (&attributes, kernel);
  if (status != cudaSuccess)
    return status;

  const int blocks = REGISTERS / (MAX (attributes.numRegs, 32) * threads);
  const int bytes =
      blocks * ((int) attributes.sharedSizeBytes + RESERVED_BYTES);
  return cudaFuncSetAttribute (kernel,
      cudaFuncAttributePreferredSharedMemoryCarveout,
      MIN (cts_div_up (100 * bytes, gpu->shared_bytes), 100));
}

cudaError_t
cts_shared_memory_settle (const CtsLaunch *launch, const void *kernel,
    int threads, gsize dynamic_bytes)
{
  if (g_hash_table_contains (launch->settled, kernel))
    return cudaSuccess;

  const cudaError_t status = dynamic_bytes
      ? cudaFuncSetAttribute (kernel,
            cudaFuncAttributeMaxDynamicSharedMemorySize,
            launch->gpu->shared_bytes)
      : fit_to_blocks (launch->gpu, kernel, threads);
  if (status == cudaSuccess)
    g_hash_table_add (launch->settled, (gpointer) kernel);
  return status;
}
