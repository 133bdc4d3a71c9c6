/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernels that make a batch share. Each takes two launches, however
 * many items there are. The first brings the items to the device and builds
 * their weights. In the second, a block makes a tile of one item, from the
 * filter through any colour operations to the tensor. */
#pragma once

#include "device/common/launch.cuh"
#include "device/convert/color-ops.cuh"

/* One axis of one item in the work memory. */
struct Weights {
  CtsRow *rows;
  float *taps; /* by tap, and then by output */

  __host__ __device__ __forceinline__ Weights (
      guint8 *work, const CtsItem &item, int s, int a)
      : rows ((CtsRow *) (work + item.filter.offsets[s][a])),
        taps ((float *) (rows + item.filter.axes[s][a].n_out))
  {
  }
};

/* A pixel's weighted sums over the picture, and that share of each source's
 * weights. */
template <int N>
struct ItemPixels {
  float sums[N][4], coverages[N][CTS_N_SOURCES];
};

struct BatchParams {
  CtsReader reader;
  CtsColor color;
  CtsTensorWriter writer;
  guint8 *work; /* starts with the items */
  int counts[CTS_N_SOURCES];
  bool has_ops;
  ColorOps ops;

  void init (const CtsLaunch *launch)
  {
    const CtsStep *step = launch->step;
    reader = launch->io->reader;
    color = step->color;
    writer = *launch->writer;
    work = launch->work;
    for (int s = 0; s < CTS_N_SOURCES; s++)
      counts[s] = step->passes[0].sources[s].count;
    has_ops = step->ops.count > 0;
    ops.init (step->ops, *launch->color_tables);
  }

  __device__ __forceinline__ const CtsItem &item () const
  {
    return ((const CtsItem *) work)[blockIdx.z];
  }

  /* @place (i) gives each pixel's x and y, which may be past the item. */
  template <int N, typename Place>
  __device__ __forceinline__ void write (ItemPixels<N> &own, Place place) const
  {
    complete (own);
    auto store = [&] (int element_bytes) {
#pragma unroll
      for (int i = 0; i < N; i++) {
        const auto [x, y] = place (i);
        if (x >= writer.tensor.width || y >= writer.tensor.height)
          continue;
        const uint32_t at = cts_tensor_place (&writer, blockIdx.z, x, y);
        const float dither = element_bytes == 1 && color.dither
            ? cts_pixel_dither (&color, 0, cts_dither_rank (x, y))
            : 0;
#pragma unroll
        for (int c = 0; c < 3; c++)
          if (c < writer.tensor.channels)
            cts_tensor_store (&writer, element_bytes, at, c,
                cts_pixel_convert (&color, true, c, own.sums[i]) + dither);
      }
    };
    if (writer.tensor.element_bytes == 4)
      store (4);
    else if (writer.tensor.element_bytes == 2)
      store (2);
    else
      store (1);
  }

private:
  /* Tensors have no alpha. */
  template <int N>
  __device__ __forceinline__ void complete (ItemPixels<N> &own) const
  {
    CtsColor opaque = color;
    opaque.has_alpha = opaque.premultiply = opaque.isolates = false;
    if (!has_ops) {
#pragma unroll
      for (int i = 0; i < N; i++) {
        cts_pixel_complete (
            &opaque, own.coverages[i][0], own.coverages[i][1], own.sums[i]);
        cts_pixel_preround (&opaque, own.sums[i]);
      }
      return;
    }
#pragma unroll
    for (int i = 0; i < N; i++) {
      cts_pixel_isolate (
          false, own.coverages[i][0], own.coverages[i][1], own.sums[i]);
      cts_pixel_supply (&opaque, own.sums[i]);
    }
    ops.apply<false> (own.sums, N);
#pragma unroll
    for (int i = 0; i < N; i++)
      cts_pixel_rejoin (&opaque, own.coverages[i][0], own.sums[i]);
  }
};

/* The first launch. */
cudaError_t launch_items (const CtsLaunch *launch);
