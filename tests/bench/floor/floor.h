/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU's floor: no filter can be quicker than moving its bytes. */
#pragma once

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Queues one launch that reads all of @in and writes all of @out. Addresses
 * and sizes are multiples of 16 bytes. */
cudaError_t bench_floor_launch (const void *in, size_t in_bytes, void *out,
    size_t out_bytes, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
