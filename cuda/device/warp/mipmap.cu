/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* texture-memory=mipmap: builds each source's levels through surface writes,
 * then reads them with the hardware's trilinear, anisotropic filter. */
#include "device/warp/one-fetch.cuh"

namespace
{

constexpr int SIDE = 16; /* threads in a block, each way */

struct Level {
  cudaSurfaceObject_t surface;
  int width, height;
};

struct LevelParams {
  CtsReader reader;
  CtsColor color;
  struct {
    int count;
    int lo[2]; /* of the picture in its plane */
    Level from, to; /* @from is empty for level 0, and @to past the last */
  } sources[CTS_N_SOURCES];
};

/* What 1.0 in component @c's channel stands for. */
__device__ __forceinline__ float
channel_max (const CtsReader &reader, int c)
{
  return c == 3 ? 1.f : cts_component_max (reader.components[c]);
}

template <int COUNT>
__device__ __forceinline__ ushort4
load_texel (const Level &level, int x, int y)
{
  if (COUNT > 2)
    return surf2Dread<ushort4> (level.surface, 8 * x, y);
  if (COUNT == 1)
    return { surf2Dread<unsigned short> (level.surface, 2 * x, y) };
  const ushort2 pair = surf2Dread<ushort2> (level.surface, 4 * x, y);
  return { pair.x, pair.y };
}

template <int COUNT>
__device__ __forceinline__ void
store_texel (const Level &level, int x, int y, const float channels[4])
{
  unsigned short codes[4];
#pragma unroll
  for (int i = 0; i < 4; i++)
    codes[i] = (unsigned short) cts_pixel_round (channels[i], 65535);
  if (COUNT > 2)
    surf2Dwrite (make_ushort4 (codes[0], codes[1], codes[2], codes[3]),
        level.surface, 8 * x, y);
  else if (COUNT == 2)
    surf2Dwrite (make_ushort2 (codes[0], codes[1]), level.surface, 4 * x, y);
  else
    surf2Dwrite (codes[0], level.surface, 2 * x, y);
}

/* The mean of what texel @x, @y of @to covers in @from: 2 texels each way, or
 * parts of 3 where a side is odd. */
template <int COUNT>
__device__ __forceinline__ void
reduce (const Level &from, const Level &to, int x, int y, float channels[4])
{
  const int64_t fw = from.width, fh = from.height, tw = to.width,
                th = to.height;
  const float unit = 1.f / (65535.f * from.width * from.height);
  for (int j = (int) (y * fh / th); j * th < (y + 1) * fh; j++)
    for (int i = (int) (x * fw / tw); i * tw < (x + 1) * fw; i++) {
      const float weight = unit *
          (float) (min ((i + 1) * tw, (x + 1) * fw) - max (i * tw, x * fw)) *
          (float) (min ((j + 1) * th, (y + 1) * fh) - max (j * th, y * fh));
      const ushort4 texel = load_texel<COUNT> (from, i, j);
      channels[0] += weight * texel.x;
      channels[1] += weight * texel.y;
      channels[2] += weight * texel.z;
      channels[3] += weight * texel.w;
    }
}

template <int SOURCE, int COUNT>
__device__ __forceinline__ void
build_texel (const LevelParams &params, int x, int y)
{
  const auto &source = params.sources[SOURCE];
  const int first = cts_source_first (SOURCE);
  float channels[4] = {};
  if (x >= source.to.width || y >= source.to.height)
    return;

  if (source.from.surface) {
    reduce<COUNT> (source.from, source.to, x, y, channels);
  } else {
    const CtsFetcher fetcher = { params.reader, Words::ANY };
    float pixel[4];
    cts_fetch (
        &fetcher, first, COUNT, source.lo[0] + x, source.lo[1] + y, pixel);
    if (COUNT == 4)
      cts_pixel_premultiply (&params.color, pixel);
#pragma unroll
    for (int i = 0; i < COUNT; i++)
      channels[i] = pixel[first + i] / channel_max (params.reader, first + i);
  }
  store_texel<COUNT> (source.to, x, y, channels);
}

/* A thread makes one texel of the same level in each source. */
__global__ void
build_level (const __grid_constant__ LevelParams params)
{
  const int x = blockIdx.x * SIDE + threadIdx.x,
            y = blockIdx.y * SIDE + threadIdx.y;
  const int count = params.sources[CTS_SOURCE_MAIN].count;
  if (count == 1)
    build_texel<CTS_SOURCE_MAIN, 1> (params, x, y);
  else if (count == 3)
    build_texel<CTS_SOURCE_MAIN, 3> (params, x, y);
  else
    build_texel<CTS_SOURCE_MAIN, 4> (params, x, y);
  if (params.sources[CTS_SOURCE_CHROMA].count)
    build_texel<CTS_SOURCE_CHROMA, 2> (params, x, y);
}

struct Mipmapped {
  static constexpr int ROWS = 4, AT_ONCE = 1, BLOCKS = 8;
  static constexpr float REACH = 0;
  static constexpr bool ISOLATES = true;

  template <int SOURCE, int COUNT>
  static __device__ __forceinline__ CtsSample fetch (
      const WarpParams &params, const CtsFootprint &footprint, float coverage)
  {
    const CtsSourceGrid &plane = params.planes[SOURCE];
    const float u = 1.f / plane.size[0], v = 1.f / plane.size[1];
    const float4 texel = tex2DGrad<float4> (params.mipmaps[SOURCE],
        footprint.at[0] * u, footprint.at[1] * v,
        { footprint.jacobian[0][0] * u, footprint.jacobian[1][0] * v },
        { footprint.jacobian[0][1] * u, footprint.jacobian[1][1] * v });
    const float channels[4] = { texel.x, texel.y, texel.z, texel.w };

    CtsSample sample = { {}, coverage };
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      const int c = cts_source_first (SOURCE) + i;
      sample.pixel[c] =
          coverage * channels[i] * channel_max (params.io.reader, c);
    }
    return sample;
  }

  template <int SOURCE, int COUNT, bool>
  static __device__ __forceinline__ bool quickly (const WarpParams &params,
      const CtsFootprint &footprint, CtsSample *sample)
  {
    if (params.warp.address[0] == CTS_ADDRESS_BORDER ||
        params.warp.address[1] == CTS_ADDRESS_BORDER)
      return false;
    *sample = fetch<SOURCE, COUNT> (params, footprint, 1);
    return true;
  }

  /* The texture clamps, and `border` gets the smooth edge of `auto`. */
  template <int SOURCE, int COUNT>
  static __device__ __forceinline__ CtsSample generally (
      const WarpParams &params, const CtsPosition &pos,
      const CtsFootprint &footprint)
  {
    const float here[2] = {};
    float coverage = 1;
#pragma unroll
    for (int a = 0; a < 2; a++)
      if (params.warp.address[a] == CTS_ADDRESS_BORDER)
        coverage *=
            cts_edge_coverage (&pos, a, params.warp.half_size[a], here, false);
    return fetch<SOURCE, COUNT> (params, footprint, coverage);
  }
};

Level
level_of (const CtsMipmap &mipmap, int l)
{
  if (l < 0 || l >= mipmap.n_levels)
    return {};
  return { mipmap.levels[l], MAX (mipmap.width >> l, 1),
    MAX (mipmap.height >> l, 1) };
}

} // namespace

static cudaError_t
launch_mipmap (const CtsLaunch *launch)
{
  const CtsMipmap *mipmaps = launch->mipmaps;
  LevelParams params = { launch->io->reader, launch->io->color };
  for (int l = 0; l < mipmaps[CTS_SOURCE_MAIN].n_levels; l++) {
    for (int s = 0; s < CTS_N_SOURCES; s++) {
      const int *lo = launch->step->passes[0].sources[s].plane.lo;
      params.sources[s] = { mipmaps[s].count, { lo[0], lo[1] },
        level_of (mipmaps[s], l - 1), level_of (mipmaps[s], l) };
    }
    const Level &level = params.sources[CTS_SOURCE_MAIN].to;
    const dim3 grid (
        cts_div_up (level.width, SIDE), cts_div_up (level.height, SIDE));
    cudaError_t status =
        launch_kernel (build_level, grid, dim3 (SIDE, SIDE), launch, params);
    if (status != cudaSuccess)
      return status;
  }
  return launch_warp<Mipmapped, CTS_READS_ANY> (launch);
}

bool
cts_mipmap_prepare (const CtsKernel *, const CtsStep *, const CtsCapabilities *,
    CtsPrepared *prepared)
{
  prepared->launch = launch_mipmap;
  prepared->texel_mode = CTS_TEXELS_WORDS;
  return true;
}
