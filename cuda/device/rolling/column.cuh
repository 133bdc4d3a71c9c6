/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One source of a pass, as a warp walks down its strip. */
#pragma once

#include "device/rolling/params.cuh"

namespace rolling
{
namespace
{

/* In a rare branch, keeps what follows from @value from being worked out before
 * the loop, and held in registers. */
__device__ __forceinline__ int
opaque (int value)
{
  asm volatile("" : "+r"(value));
  return value;
}

/* To and from the order in which each product's operand is in neighbouring
 * registers. */
__device__ __forceinline__ uint4
reorder (uint4 rows)
{
  return { rows.x, rows.z, rows.y, rows.w };
}

/* What a band along y takes, counted in blocks. Those that the band before has
 * left in the ring are not new. */
union Turn {
  struct {
    uint32_t count : 4, slot : 4;
    uint32_t n_new : 4, new_slot : 4, first_new : 16;
  };
  uint32_t bits;
};

/* For a whole warp, whose lanes have the strip's bands in order. A picture that
 * is flipped is read upwards. */
__device__ __forceinline__ Turn
find_turn (const Ring &ring, int first, int count)
{
  const int end = first + count, held_first = __shfl_up_sync (~0u, first, 1),
            held_end = __shfl_up_sync (~0u, end, 1);
  const bool follows = threadIdx.x > 0;
  int lo = first, hi = end;
  if (follows && held_first <= first && first < held_end)
    lo = min (held_end, end);
  else if (follows && held_first < end && end <= held_end)
    hi = held_first;
  return { { (uint32_t) count, ring.slot_of (first), (uint32_t) (hi - lo),
      ring.slot_of (lo), (uint32_t) lo } };
}

/* Filters N components from FIRST, in BANDS neighbouring bands along x. With
 * two, a lane has 8 neighbours in each row: the first 4 in its first sums. */
template <Samples SAMPLES, int FIRST, int N, int BANDS>
class Column
{
  using Products = BandProducts<SAMPLES, 4, N, N>;
  static constexpr int PARTS = Products::PARTS, FRAGMENTS = PARTS * WARP_SIZE;
  static constexpr int AT_ONCE =
      2; /* blocks that are loaded, along either axis */
  using Weights = uint4[1][PARTS];
  /* 16 rows that are filtered across. */
  using Block = uint4[N][PARTS][BANDS][WARP_SIZE];

  const Params &params;
  const Source &source;
  const Bands *const axes = source.axes;
  const int x_band;
  Block *const ring;

  /* Along x. To hold the weights would take more registers than it repays. */
  const uint4 *const x_weights = axes[0].fragments +
      (uint32_t) (x_band * axes[0].band_fragments * WARP_SIZE + threadIdx.x);
  int starts[BANDS], counts[BANDS], most = 0;
  float lefts[AT_ONCE][BANDS]; /* of the first blocks */

  Turn own_turn, turn;
  const uint4 *y_weights;
  Weights weights[AT_ONCE];

  __device__ __forceinline__ int wrap (int a, int i) const
  {
    return i - (i >= axes[a].end ? axes[a].period : 0);
  }

  /* Where the lane's texel lies in block @i of band @b. */
  __device__ __forceinline__ float find_left (int i, int b) const
  {
    return wrap (0, starts[b] + i * BLOCK_TEXELS + threadIdx.x % 4) + .5f;
  }

  /* Adds K blocks from @first, in rows @v. */
  template <bool SHARED, int K, typename Fetch>
  __device__ __forceinline__ void add_across (Products *products, int first,
      const float (*u)[BANDS], const float (&v)[2], Fetch fetch) const
  {
    Weights own[K * BANDS] = {};
    uint4 words[N][K * BANDS * 2];
#pragma unroll
    for (int k = 0; k < K * BANDS; k++)
      if (BANDS == 1 || first + k / BANDS < counts[k % BANDS])
        Products::load (own[k],
            x_weights +
                (k % BANDS * axes[0].band_fragments * WARP_SIZE +
                    (first + k / BANDS) * FRAGMENTS));
#pragma unroll
    for (int c = 0; c < (SHARED ? 1 : N); c++)
      fetch (FIRST + c, words[c], [&] (int i) {
        return float2{ u[i / 2 / BANDS][i / 2 % BANDS], v[i % 2] };
      });
#pragma unroll
    for (int k = 0; k < K * BANDS; k++) {
      typename Products::Texels texels;
#pragma unroll
      for (int i = 0; i < 2 * N; i++)
        texels[i / 2][i % 2] = words[SHARED ? 0 : i / 2][2 * k + i % 2];
      products[k % BANDS].add_across (texels, own[k]);
    }
  }

  template <bool SHARED, typename Fetch>
  __device__ __forceinline__ void add_all_across (
      Products *products, const float (&v)[2], Fetch fetch) const
  {
    /* Two planes of two bands leave the registers for one. */
    constexpr int FIRST_BLOCKS = SHARED || BANDS == 1 ? AT_ONCE : 1;
    if (FIRST_BLOCKS > 1 && most <= 1)
      return add_across<SHARED, 1> (products, 0, lefts, v, fetch);
    add_across<SHARED, FIRST_BLOCKS> (products, 0, lefts, v, fetch);
#pragma unroll 1
    for (int i = FIRST_BLOCKS; i < most; i++) {
      float u[BANDS];
#pragma unroll
      for (int b = 0; b < BANDS; b++)
        u[b] = find_left (opaque (i), b);
      add_across<SHARED, 1> (products, i, &u, v, fetch);
    }
  }

  /* Other warps hide the wait for the texels. To ask for them a band early
   * takes more registers than it repays. */
  __device__ __forceinline__ void filter_across (int number, Block &to) const
  {
    const CtsReader &reader = params.io.reader;
    Products products[2] = { reader.components + FIRST,
      reader.components + FIRST };
    const int row = number * FRAGMENT + threadIdx.x / 4;
    const float v[2] = { wrap (1, row) + .5f, wrap (1, row + 8) + .5f };
#pragma unroll
    for (int b = 0; b < BANDS; b++)
      products[b].clear_across ();
    __builtin_assume (N > 1 || reader.components[0].word_bytes < 4);
    params.quads.with_fetch<N == 3> (reader, [&] (auto fetch) {
      if (N != 2 || params.quads.share[1])
        add_all_across<true> (products, v, fetch);
      else
        add_all_across<false> (products, v, fetch);
    });
#pragma unroll
    for (int k = 0; k < BANDS * N; k++) {
      uint4 rows[PARTS];
      products[k / N].pack_across (k % N, rows);
#pragma unroll
      for (int p = 0; p < PARTS; p++)
        to[k % N][p][k / N][threadIdx.x] = reorder (rows[p]);
    }
  }

  __device__ __forceinline__ void add_down (
      const Block &from, const Weights &own, Sums<BANDS> *sums) const
  {
    const unsigned lane = threadIdx.x;
    /* Of two bands, each takes every second group of 4 columns. */
    const unsigned place = BANDS == 1 ? lane : (lane & 24) * 2 + (lane & 7);
#pragma unroll
    for (int k = 0; k < BANDS * N; k++) {
      uint4 rows[PARTS];
#pragma unroll
      for (int p = 0; p < PARTS; p++)
        rows[p] = reorder ((&from[k % N][p][0][0])[place + k / N * 8]);
      Products::add_down (sums[k % N][k / N], own[0], rows);
    }
  }

  __device__ __forceinline__ int after (int slot) const
  {
    return slot + 1 == source.ring.slots ? 0 : slot + 1;
  }

  /* Every band has room for as many. */
  __device__ __forceinline__ void load_down ()
  {
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++)
      Products::load (weights[i], y_weights + i * FRAGMENTS);
  }

public:
  /* Each lane has the strip's @own_band, which is all border unless it @shows.
   * The kernel has yet to wait for the one before. */
  __device__ __forceinline__ Column (const Params &params, const Source &source,
      int x_band, int own_band, bool shows, uint4 *room)
      : params (params), source (source), x_band (x_band),
        ring ((Block *) (room + source.ring.start))
  {
#pragma unroll
    for (int b = 0; b < BANDS; b++) {
      const bool exists = (x_band + b) * FRAGMENT < axes[0].n_out;
      const Band band (axes[0], x_band + (exists ? b : 0), true);
      starts[b] = band.start;
      counts[b] = exists ? __shfl_sync (~0u, band.n_blocks, 0) : 0;
      most = max (most, counts[b]);
#pragma unroll
      for (int i = 0; i < AT_ONCE; i++)
        lefts[i][b] = find_left (i, b);
    }
    const Band own (axes[1], own_band, true);
    own_turn = find_turn (source.ring, own.start / (unsigned) FRAGMENT,
        shows ? max (own.n_blocks, 1) : 0);
  }

  /* At the strip's first @band. */
  __device__ __forceinline__ void begin (int band)
  {
    y_weights = axes[1].fragments +
        (uint32_t) (band * axes[1].band_fragments * WARP_SIZE + threadIdx.x);
    load_down ();
  }

  /* Puts the blocks of the strip's band @k in the ring. */
  __device__ __forceinline__ void fill (int k)
  {
    turn.bits = __shfl_sync (~0u, own_turn.bits, k);
    if (!turn.n_new)
      return;
    if (BANDS > 1)
      __syncwarp ();
    int slot = turn.new_slot;
#pragma unroll 1
    for (int i = 0; i < turn.n_new; i++, slot = after (slot))
      filter_across (turn.first_new + i, ring[slot]);
    if (BANDS > 1)
      __syncwarp ();
  }

  /* Adds them to @sums, which are by component. */
  __device__ __forceinline__ void filter (Sums<BANDS> *sums) const
  {
    int slot = turn.slot;
    add_down (ring[slot], weights[0], sums);
    if (turn.count == 1)
      return;
    slot = after (slot);
    add_down (ring[slot], weights[1], sums);
#pragma unroll 1
    for (int i = AT_ONCE; i < turn.count; i++) {
      Weights more;
      Products::load (more, y_weights + i * FRAGMENTS);
      slot = after (slot);
      add_down (ring[slot], more, sums);
    }
  }

  /* Asks for the first weights of the next band. */
  __device__ __forceinline__ void advance ()
  {
    y_weights += axes[1].band_fragments * WARP_SIZE;
    load_down ();
  }
};

} // namespace
} // namespace rolling
