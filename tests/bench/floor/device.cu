/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "floor.h"

#define BLOCK_THREADS 256
#define THREAD_WORDS 4

/* A thread reads up to THREAD_WORDS 16-byte words, a grid apart, and writes up
 * to as many. */
static __global__ void
move_bytes (const uint4 *__restrict__ in, unsigned in_words,
    uint4 *__restrict__ out, unsigned out_words)
{
  unsigned first = blockIdx.x * BLOCK_THREADS + threadIdx.x;
  unsigned step = gridDim.x * BLOCK_THREADS;
  uint4 words[THREAD_WORDS];
  uint4 sum = make_uint4 (0, 0, 0, 0);

  /* All loads are in flight before the first is used. */
#pragma unroll
  for (unsigned k = 0; k < THREAD_WORDS; k++)
    words[k] = first + k * step < in_words ? in[first + k * step] : sum;
#pragma unroll
  for (unsigned k = 0; k < THREAD_WORDS; k++)
    sum = make_uint4 (sum.x ^ words[k].x, sum.y ^ words[k].y,
        sum.z ^ words[k].z, sum.w ^ words[k].w);
#pragma unroll
  for (unsigned k = 0; k < THREAD_WORDS; k++)
    if (first + k * step < out_words)
      out[first + k * step] = sum;

  /* Never true of the benchmark's input. Without it, the compiler could drop
   * the loads of threads that have nothing to write. */
  if ((sum.x ^ sum.y ^ sum.z ^ sum.w) == 0x12345678)
    out[0] = sum;
}

cudaError_t
bench_floor_launch (const void *in, size_t in_bytes, void *out,
    size_t out_bytes, cudaStream_t stream)
{
  unsigned in_words = in_bytes / sizeof (uint4);
  unsigned out_words = out_bytes / sizeof (uint4);
  unsigned most = in_words > out_words ? in_words : out_words;
  unsigned blocks = (most - 1) / (BLOCK_THREADS * THREAD_WORDS) + 1;

  move_bytes<<<blocks, BLOCK_THREADS, 0, stream>>> (
      (const uint4 *) in, in_words, (uint4 *) out, out_words);
  return cudaGetLastError ();
}
