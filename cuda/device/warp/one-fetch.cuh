/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame of the warp kernels that have the texture unit filter each sample.
 *
 * A thread first makes all its samples the quick way, which keeps that loop
 * lean. Those where that failed come afterwards. A Method has
 *   ROWS, the most samples that a thread makes (up to 8), and AT_ONCE, how many
 *       together; BLOCKS, how many should fit on a multiprocessor;
 *   ISOLATES, if its output may have a plane of coverage; then REACH is 0;
 *   REACH, how far its taps lie, or 0 if they are stretched;
 *   bool quickly<SOURCE, COUNT, INSIDE> (params, footprint, &sample), where
 * INSIDE promises a footprint that is REACH from the edges; CtsSample
 * generally<SOURCE, COUNT> (params, position, footprint). */
#pragma once

#include <type_traits>

#include "device/common/store.cuh"
#include "device/warp/sampler.cuh"

/* For maps with no mask that are plain or a lens. Where only the position is
 * used, the compiler drops the Jacobian. */
template <int N>
CTS_SAMPLING void
locate_smoothly (const WarpParams &params, const WarpPass &pass, int x, int y,
    CtsPosition positions[N])
{
#pragma unroll
  for (int r = 0; r < N; r++)
    positions[r] = cts_position_project (&params.warp.first,
        cts_grid_position (&pass.grid, 0, x),
        cts_grid_position (&pass.grid, 1, y + r * BLOCK_LINES));
  if (params.warp.camera.sensor == CTS_SENSOR_NONE)
    return;
  /* The same call twice, so that each branch has one model for all N. */
  auto apply = [&] (CtsSensor sensor) {
    CtsCamera camera = params.warp.camera;
    camera.sensor = sensor;
#pragma unroll
    for (int r = 0; r < N; r++)
      cts_camera_apply (&camera, true, false, &positions[r]);
  };
  if (params.warp.camera.sensor == CTS_SENSOR_PINHOLE)
    apply (CTS_SENSOR_PINHOLE);
  else
    apply (CTS_SENSOR_FISHEYE);
}

/* Whether a column, by its middle sample, looks fit for INSIDE. If so, @room
 * says how far from the picture's centre each of its samples may be. */
template <typename Method, CtsReads READS, CtsPassKind KIND>
__device__ __forceinline__ bool
looks_inside (const WarpParams &params, const WarpPass &pass, int x, int top,
    float room[2])
{
  const int reach = params.rows / 2 * BLOCK_LINES;
  const float pixels = reach * pass.grid.step[1];
  CtsPosition pos;
  locate_smoothly<1> (params, pass, x, top + reach, &pos);
  bool inside = (pos.coverage == 1) &
      ((fabsf (pos.bend[0]) + fabsf (pos.bend[1])) * pixels < .02f);
  /* The rim of a lens fades, which takes the Jacobian. */
  if (params.warp.camera.sensor != CTS_SENSOR_NONE)
    inside &= pos.to_rim > 2 * pixels;

  /* Chroma's taps reach twice as far, from a position up to a pixel off. */
  const float taps = KIND == CTS_PASS_LUMA || READS == CTS_READS_PACKED_3 ||
          READS == CTS_READS_PACKED_4
      ? Method::REACH
      : 2 * Method::REACH + 1;
#pragma unroll
  for (int a = 0; a < 2; a++) {
    room[a] = params.warp.half_size[a] - taps - fabsf (pos.jacobian[a][0]) -
        fabsf (pos.jacobian[a][1]);
    inside &=
        fabsf (pos.at[a]) + fabsf (pos.jacobian[a][1]) * pixels <= room[a];
  }
  return inside;
}

/* Makes the samples from row @y down. Returns a bit for each that failed, from
 * bit @first. */
template <typename Method, CtsReads READS, CtsPassKind KIND, bool INSIDE>
__device__ __forceinline__ uint32_t
warp_quickly (const WarpParams &params, int p, int x, int y, int first,
    const float room[2])
{
  constexpr int N = INSIDE ? Method::AT_ONCE : 1;
  const WarpPass &pass = params.passes[p];
  CtsPosition positions[N];
  float pixels[N][1][4];
  uint32_t failed = 0;

  if constexpr (INSIDE)
    locate_smoothly<N> (params, pass, x, y, positions);
  else
    positions[0] = Method::REACH > 0 && cts_warp_is_plain (&params.warp)
        ? cts_warp_locate (&params.warp, &pass.grid, true, x, y)
        : locate_generally (params, p, false, x, y);
#pragma unroll
  for (int r = 0; r < N; r++) {
    CtsPosition &pos = positions[r];
    const bool is_border = !INSIDE && !(pos.coverage > 0);
    bool done = INSIDE ? pos.exists & (fabsf (pos.at[0]) <= room[0]) &
            (fabsf (pos.at[1]) <= room[1])
                       : (pos.coverage == 1) & (pos.other_lens == 0);
    pos.coverage = 1;
    /* A texture can be read anywhere, and a branch would keep fetches apart. */
    if (INSIDE || done)
      warp_pixel<READS, KIND> (params, pass, pos, pixels[r][0],
          [&] (auto tag, const CtsFootprint &footprint, CtsSample *sample) {
            using Tag = decltype (tag);
            done &= Method::template quickly<Tag::SOURCE, Tag::COUNT, INSIDE> (
                params, footprint, sample);
            sample->coverage = 1;
          });
    else
      cts_pixel_set_border (&params.io.color, pixels[r][0]);
    failed |= (!done && !is_border) << r << first;
    const float coverage = !is_border;
    if (Method::ISOLATES)
      write_coverage<1> (params.io, p, x, y + r * BLOCK_LINES, &coverage);
  }
  write_pixels<KIND, Depth::INTEGER> (
      params.io.color, params.io.writers[p], x, y, BLOCK_LINES, pixels);
  return failed;
}

template <typename Method, CtsReads READS, CtsPassKind KIND>
__device__ __noinline__ void
warp_generally (const WarpParams &params, int p, int x, int y)
{
  const WarpPass &pass = params.passes[p];
  const CtsPosition first = locate_generally (params, p, false, x, y);
  float pixels[1][1][4];
  cts_pixel_set_border (&params.io.color, pixels[0][0]);
  float coverage = 0;
  if (first.coverage > 0)
    coverage = warp_pixel<READS, KIND> (params, pass, first, pixels[0][0],
        [&] (auto tag, const CtsFootprint &, CtsSample *sample) {
          using Tag = decltype (tag);
#pragma unroll 1
          for (int lens = 0; lens <= (first.other_lens > 0); lens++) {
            const CtsPosition pos =
                lens ? locate_generally (params, p, true, x, y) : first;
            const CtsSample seen =
                Method::template generally<Tag::SOURCE, Tag::COUNT> (params,
                    pos,
                    cts_footprint_of (
                        &pos, &pass.grid, &params.planes[Tag::SOURCE]));
            cts_sample_blend (sample, &seen, lens ? first.other_lens : 1);
          }
        });
  write_pixels<KIND, Depth::INTEGER> (
      params.io.color, params.io.writers[p], x, y, 0, pixels);
  if (Method::ISOLATES)
    write_coverage<1> (params.io, p, x, y, &coverage);
}

/* Along an edge a few lanes hold all the failures, so they are dealt out. */
template <typename Method, CtsReads READS, CtsPassKind KIND>
__device__ __forceinline__ void
redo_failures (
    const WarpParams &params, int p, int top, int left, uint32_t failed)
{
  __shared__ guint8 lists[BLOCK_LINES][BLOCK_COLUMNS * Method::ROWS];
  guint8 *list = lists[threadIdx.y];
  const int lane = threadIdx.x;
  int count = 0;
  for (int r = 0; r < params.rows; r++) {
    const uint32_t lanes = __ballot_sync (~0u, failed >> r & 1);
    if (failed >> r & 1)
      list[count + __popc (lanes & ((1u << lane) - 1))] =
          r * BLOCK_COLUMNS + lane;
    count += __popc (lanes);
  }
  __syncwarp ();
#pragma unroll 1
  for (int i = lane; i < count; i += BLOCK_COLUMNS)
    warp_generally<Method, READS, KIND> (params, p,
        left + list[i] % BLOCK_COLUMNS,
        top + list[i] / BLOCK_COLUMNS * BLOCK_LINES);
}

template <typename Method, CtsReads READS, CtsPassKind KIND>
__device__ __forceinline__ void
warp_pass (const WarpParams &params, int p, int x, int top)
{
  const int rows = x < params.io.writers[p].width
      ? min (params.rows,
            cts_div_up (params.io.writers[p].height - top, BLOCK_LINES))
      : 0;

  uint32_t failed = 0;
  float room[2] = {};
  auto run = [&] (auto inside) {
    constexpr bool INSIDE = decltype (inside)::value;
#pragma unroll 1
    for (int r = 0; r < rows; r += INSIDE ? Method::AT_ONCE : 1)
      failed |= warp_quickly<Method, READS, KIND, INSIDE> (
          params, p, x, top + r * BLOCK_LINES, r, room);
  };
  if (Method::REACH > 0 && params.is_smooth &&
      looks_inside<Method, READS, KIND> (
          params, params.passes[p], x, top, room))
    run (std::bool_constant<(Method::REACH > 0)> ());
  else
    run (std::false_type ());

  failed &= (1u << rows) - 1;
  if (__any_sync (~0u, failed))
    redo_failures<Method, READS, KIND> (
        params, p, top, x - threadIdx.x, failed);
}

/* A thread makes every fourth sample of a short column. */
template <typename Method, CtsReads READS>
__global__ void
__launch_bounds__ (BLOCK_COLUMNS *BLOCK_LINES, Method::BLOCKS)
    warp_kernel (const __grid_constant__ WarpParams params)
{
  int pass, column, row;
  await_previous_kernel ();
  if (!params.launch_grid.locate (blockIdx, &pass, &column, &row))
    return;
  const int x = column * BLOCK_COLUMNS + threadIdx.x;
  const int y = row * BLOCK_LINES * params.rows + threadIdx.y;
  if constexpr (READS != CTS_READS_PER_PLANE)
    warp_pass<Method, READS, CTS_PASS_FULL> (params, pass, x, y);
  else if (pass == 0)
    warp_pass<Method, READS, CTS_PASS_LUMA> (params, 0, x, y);
  else
    warp_pass<Method, READS, CTS_PASS_CHROMA> (params, 1, x, y);
}

template <typename Method, CtsReads READS>
static cudaError_t
launch_warp (const CtsLaunch *launch)
{
  const CtsStep *step = launch->step;
  /* Long columns save work, but a small frame needs all the threads it can get.
   */
  const int threads = 4 * launch->gpu->multiprocessors * Method::BLOCKS *
      BLOCK_COLUMNS * BLOCK_LINES;
  int rows = Method::ROWS;
  while (rows > (Method::AT_ONCE > 2 ? Method::AT_ONCE : 1) &&
      step->out.width * step->out.height < threads * rows)
    rows /= 2;

  WarpParams params = WarpParams::of (launch, rows);
  params.is_smooth = rows >= Method::AT_ONCE &&
      (cts_warp_is_plain (&step->warp) ||
          (!step->warp.masked && cts_camera_is_lens (&step->warp.camera)));
  return launch_kernel (warp_kernel<Method, READS>, params.launch_grid.grid (),
      dim3 (BLOCK_COLUMNS, BLOCK_LINES), launch, params);
}
