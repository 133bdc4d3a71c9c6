/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A separable filter as two banded matrix products on the tensor cores, all in
 * registers. A warp filters 16 rows of wide texels at a time along x; the
 * result is already laid out as an operand of the product along y.
 *
 * The ratio and the filter change only the tables and the bands' length. */
#pragma once

#include "device/common/wide.cuh"
#include "device/scale/products.cuh"

/* Which loop filters a band of @n_blocks along x: that number if its bit is set
 * in @held, and otherwise 0, the loop for any length. */
constexpr __host__ __device__ int
loop_for (unsigned held, int n_blocks)
{
  return n_blocks < 32 && held >> n_blocks & 1 ? n_blocks : 0;
}

/* Filters N components in words of WORD_BYTES. They share those, unless each
 * has one of the PLANES. In a sum, lane 4g + t holds outputs 4t to 4t + 3 along
 * x, at g and g + 8 along y; TRANSPOSED swaps the two by swapping the second
 * product's operands.
 *
 * HELD is for loop_for(). A ROOMY kernel has the registers to ask for more at
 * once, and a LONG one for everything early.
 */
template <Samples KIND, int WORD_BYTES, int N, int TILES, int PLANES = 1,
    bool TRANSPOSED = false, unsigned HELD = 0, bool LONG = false,
    bool ROOMY = false>
class BandFilter
{
  static_assert (HELD < 1 << 7, "run() has loops for 1 to 6 blocks");
  using Products = BandProducts<KIND, WORD_BYTES, N, PLANES>;
  using Texels = typename Products::Texels;
  static constexpr bool SPLIT = Products::PARTS > 1;
  static constexpr int PARTS = Products::PARTS, STEPS = Products::STEPS;

  /* Warps that filter whole pixels, long tiles or in two parts are few, so each
   * must hide its own fetches. Many warps hide each other's, and need the
   * registers more. */
  static constexpr bool FETCHES_AHEAD = N == 3 || LONG || SPLIT;
  /* The weights along y then share a wait with the texels. */
  static constexpr bool WEIGHTS_FIRST = SPLIT ? N < 3 : ROOMY && N * TILES < 6;

  /* A wait for one fetch is a wait for all. So the loop for any length asks for
   * as many blocks as there are registers for. */
  static constexpr int AT_ONCE =
      ROOMY && STEPS * PARTS <= 2 && TILES == 1 && PLANES < 4
      ? 3
      : (ROOMY && PLANES < 4 ? 2 : MAX (2 / PLANES, 1));

  Products products;
  const WideTexels wide[4]; /* by plane */
  const int stride_bytes; /* for words of 3 bytes */

  __device__ __forceinline__ uint4 fetch (int plane, int u, int v) const
  {
    return WORD_BYTES == 3
        ? spread_triples (fetch_triples (wide->texture, stride_bytes, u, v), u)
        : wide[plane].fetch_plain (u, v);
  }

  /* @fetch_one (plane, u, v) gives each. */
  template <typename Fetch>
  static __device__ __forceinline__ void fill (
      Texels &texels, int u, int v, Fetch fetch_one)
  {
#pragma unroll
    for (int k = 0; k < 2 * PLANES; k++)
      texels[k / 2][k % 2] = fetch_one (k / 2, u, v + k % 2 * 8);
  }

  __device__ __forceinline__ void fetch (Texels &texels, int u, int v) const
  {
    fill (texels, u, v, [&] (int p, int x, int y) { return fetch (p, x, y); });
  }

  /* Wherever `wrap` puts them, from any kind of texel. */
  __device__ __forceinline__ void fetch_generally (
      const Bands axes[2], Texels &texels, int u, int v) const
  {
    auto wrapped = [&] (int a, int i) {
      return i - (i >= axes[a].end ? axes[a].period : 0);
    };
#pragma unroll
    for (int p = 0; p < PLANES; p++) {
      auto both = [&] (auto fetch_one) {
        texels[p][0] = fetch_one (wrapped (0, u), wrapped (1, v));
        texels[p][1] = fetch_one (wrapped (0, u), wrapped (1, v + 8));
      };
      if (WORD_BYTES == 3)
        both ([&] (int x, int y) { return fetch (0, x, y); });
      else
        wide[p].with_fetch (both);
    }
  }

public:
  __device__ __forceinline__ BandFilter (const CtsReader &reader, int first)
      : products (reader.components + first), wide{ { reader, first },
          { reader, first + 1 % PLANES }, { reader, first + 2 % PLANES },
          { reader, first + 3 % PLANES } },
        stride_bytes (reader.stride_bytes)
  {
  }

  /* Filters the outputs of bands @x and @y into @sums, as a pixel's components
   * before cts_pixel_complete(). Only if GENERAL may the bands wrap, or the
   * texels be normalized. */
  template <bool GENERAL>
  __device__ __forceinline__ void run (
      const Bands axes[2], const Band &x, const Band &y, Sums<TILES> *sums)
  {
    const uint4 *x_fragments = x.fragments, *y_fragments = y.fragments;
    const int left = x.start + threadIdx.x % 4;
    const int bottom = y.start + y.n_blocks * FRAGMENT;
    int v = y.start + threadIdx.x / 4;

    Products::template clear_down<TILES> (sums);

    auto for_each_block_down = [&] (auto filter_across, auto look_ahead) {
#pragma unroll 1
      while (v < bottom) {
        uint4 y_weights[TILES][PARTS], rows[N][PARTS];
        if (WEIGHTS_FIRST)
          y_fragments = Products::load (y_weights, y_fragments);
        products.clear_across ();
        filter_across ();
#pragma unroll
        for (int c = 0; c < N; c++)
          products.pack_across (c, rows[c]);
        if (!WEIGHTS_FIRST)
          y_fragments = Products::load (y_weights, y_fragments);
        v += FRAGMENT;
        look_ahead ();
#pragma unroll
        for (int k = 0; k < N * TILES; k++)
          Products::template add_down<TRANSPOSED> (sums[k / TILES][k % TILES],
              y_weights[k % TILES], rows[k / TILES]);
      }
    };

    /* Holds the weights in registers, and has all of a row's fetches in flight
     * together. Returns whether the band was of that length. */
    auto run_held = [&] (auto length) {
      constexpr int BLOCKS = decltype (length)::value;
      if constexpr (loop_for (HELD, BLOCKS) == BLOCKS)
        if (x.n_blocks == BLOCKS) {
          uint4 weights[BLOCKS][STEPS][PARTS];
          Texels texels[BLOCKS];
          auto fetch_rows = [&] {
#pragma unroll
            for (int i = 0; i < BLOCKS; i++)
              fetch (texels[i], left + i * BLOCK_TEXELS, v);
          };
#pragma unroll
          for (int i = 0; i < BLOCKS; i++)
            x_fragments = Products::load (weights[i], x_fragments);
          if (FETCHES_AHEAD)
            fetch_rows ();
          for_each_block_down (
              [&] {
                if (!FETCHES_AHEAD)
                  fetch_rows ();
#pragma unroll
                for (int i = 0; i < BLOCKS; i++)
                  products.add_across (texels[i], weights[i]);
              },
              [&] {
                if (FETCHES_AHEAD && v < bottom)
                  fetch_rows ();
              });
          return true;
        }
      return false;
    };

    auto run_any = [&] (auto at_once, auto fetch_rows) {
      for_each_block_down (
          [&] {
            const uint4 *from = x_fragments;
            int u = left, rest = x.n_blocks;
            auto add = [&] (auto count) {
              constexpr int COUNT = decltype (count)::value;
              uint4 weights[COUNT][STEPS][PARTS];
              Texels texels[COUNT];
#pragma unroll
              for (int i = 0; i < COUNT; i++, u += BLOCK_TEXELS) {
                from = Products::load (weights[i], from);
                fetch_rows (u, texels[i]);
              }
#pragma unroll
              for (int i = 0; i < COUNT; i++)
                products.add_across (texels[i], weights[i]);
            };
            constexpr int MOST = decltype (at_once)::value;
#pragma unroll 1
            for (; rest >= MOST; rest -= MOST)
              add (at_once);
            if (MOST > 2 && rest == 2)
              add (Count<2> ());
            else if (MOST > 1 && rest == 1)
              add (Count<1> ());
          },
          [] {});
    };

    const bool is_plain = WORD_BYTES == 3 || wide->are_plain ();
    const bool wraps = x.start + x.n_blocks * BLOCK_TEXELS > axes[0].end ||
        bottom > axes[1].end;
    if (GENERAL && !is_plain && wide->stride && !wraps)
      run_any (Count<MAX (2 / PLANES, 1)> (), [&] (int u, Texels &texels) {
        fill (texels, u, v, [&] (int p, int x, int y) {
          return wide[p].fetch_normalized (x, y);
        });
      });
    else if (GENERAL && (!is_plain || wraps))
      run_any (Count<1> (), [&] (int u, Texels &texels) {
        fetch_generally (axes, texels, u, v);
      });
    else if (!GENERAL && !is_plain)
      run_any (Count<1> (), [&] (int u, Texels &texels) {
        fill (texels, u, v, [&] (int p, int x, int y) {
          return wide[p].fetch_from_array (x, y);
        });
      });
    else if (!run_held (Count<1> ()) && !run_held (Count<2> ()) &&
        !run_held (Count<3> ()) && !run_held (Count<4> ()) &&
        !run_held (Count<5> ()) && !run_held (Count<6> ()))
      run_any (Count<AT_ONCE> (),
          [&] (int u, Texels &texels) { fetch (texels, u, v); });

    Products::template end_down<TILES> (sums);
  }
};
