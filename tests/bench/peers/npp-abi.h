/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The little of NPP 12's and 13's binary interface that the benchmark calls,
 * so that it builds without NPP. A status of 0 is success. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdint.h>

enum {
  NPP_FILTER_LINEAR = 2,
  NPP_FILTER_CUBIC = 4,
  NPP_FILTER_SUPER = 8,
  NPP_FILTER_LANCZOS = 16,
};

typedef struct {
  int width, height;
} NppSize;

typedef struct {
  int x, y, width, height;
} NppRect;

/* NppStreamContext */
typedef struct {
  cudaStream_t stream;
  int device;
  int multiprocessors;
  int threads_per_multiprocessor;
  int threads_per_block;
  size_t shared_bytes_per_block;
  int major, minor;
  unsigned int stream_flags;
  int reserved;
} NppContext;

/* nppiResize_8u_C1R_Ctx */
typedef int (*NppResize) (const uint8_t *in, int in_pitch, NppSize in_size,
    NppRect in_rect, uint8_t *out, int out_pitch, NppSize out_size,
    NppRect out_rect, int filter, NppContext context);

/* nppiWarpPerspective_8u_C4R_Ctx. Here the size comes before the pitch. */
typedef int (*NppWarpPerspective) (const uint8_t *in, NppSize in_size,
    int in_pitch, NppRect in_rect, uint8_t *out, int out_pitch,
    NppRect out_rect, const double matrix[3][3], int filter,
    NppContext context);

/* nppiRemap_8u_C4R_Ctx */
typedef int (*NppRemap) (const uint8_t *in, NppSize in_size, int in_pitch,
    NppRect in_rect, const float *map_x, int map_x_pitch, const float *map_y,
    int map_y_pitch, uint8_t *out, int out_pitch, NppSize out_size, int filter,
    NppContext context);
