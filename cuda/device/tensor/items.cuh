/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernels that make a batch share. Each takes two launches, however
 * many items there are. The first brings the items to the device and builds
 * their weights. In the second, a block makes a tile of one item, from the
 * filter through any colour operations to the tensor. */
#pragma once

#include "device/common/launch.cuh"
#include "device/convert/color-ops.cuh"

struct alignas (16) ItemRow : CtsRow {
  float scale; /* normalises its weights */
};

/* One axis of one item in the work memory. */
struct Weights {
  ItemRow *rows;
  float *taps; /* by tap, and then by output */

  __device__ __forceinline__ Weights (guint8 *work, const CtsItemAxis &axis)
      : rows ((ItemRow *) (work + axis.offset)),
        taps ((float *) (rows + axis.axis.n_out))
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
    uint32_t at[N];
    bool inside[N];
#pragma unroll
    for (int i = 0; i < N; i++) {
      const auto [x, y] = place (i);
      at[i] = cts_tensor_place (&writer, blockIdx.z, x, y);
      inside[i] = x < writer.tensor.width && y < writer.tensor.height;
    }
    auto store = [&] (int element_bytes) {
#pragma unroll 1
      for (int c = 0; c < writer.tensor.channels; c++) {
        const CtsTensorChannel channel = cts_tensor_channel (&writer, c);
        const float *m = color.matrix[c], row[4] = { m[0], m[1], m[2], m[3] };
#pragma unroll
        for (int i = 0; i < N; i++) {
          const auto [x, y] = place (i);
          const float dither = element_bytes == 1 && color.dither
              ? cts_pixel_dither (&color, 0, cts_dither_rank (x, y))
              : 0;
          const float value = cts_pixel_mix (row, own.sums[i]);
          if (inside[i])
            cts_tensor_store (channel, element_bytes, at[i],
                element_bytes == 1 ? value + dither : value);
        }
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
