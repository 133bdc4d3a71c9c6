/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels as C sees them. Each makes a whole step. */
#pragma once

#include <cuda_runtime_api.h>

#include "plan/tensor/batch.h"
#include "plan/tensor/store.h"

G_BEGIN_DECLS

typedef struct {
  int base_alignment, pitch_alignment; /* of a pitched texture, in bytes */
  int max_pitch_bytes;
  int multiprocessors;
  int shared_bytes; /* the most that a block may ask for */
  gboolean overlaps; /* a kernel may start while the one before it ends */

  /* What CUDA leaves open, as cts_capabilities_probe() found it. */
  gboolean can_gather; /* tex2Dgather reads pitched memory */
  gboolean mma_takes_subnormals;
  /* The bits below a float's last that the tensor cores keep while they sum: 2
   * on Hopper, and 1 on Ampere and Ada. */
  int mma_guard_bits;
} CtsCapabilities;

/* How a kernel wants the input bound. */
typedef enum {
  CTS_TEXELS_WORDS, /* each word as an unsigned integer */
  CTS_TEXELS_WIDE, /* CTS_WIDE_BYTES of a row in each texel */
  CTS_TEXELS_WIDE_NORMALIZED, /* half as many, in four channels from 0 to 1 */
  CTS_TEXELS_QUADS, /* four words in each texel, one in each channel */
  CTS_TEXELS_QUADS_NORMALIZED, /* from 0 to 1; a word of 4 bytes takes two */
  CTS_TEXELS_NORMALIZED, /* each word from 0 to 1, in two halves if of 4 bytes
                          */
  CTS_TEXELS_LINEAR, /* each component from 0 to 1, interpolated */
} CtsTexelMode;

#define CTS_WIDE_BYTES 16

typedef struct {
  cudaTextureObject_t textures[4]; /* by component; equal where shared */
  CtsComponent components[4];
  CtsTexelMode texel_mode;
  /* Words of 3 bytes are in a 1D texture, with rows this far apart. Otherwise
   * 0. Its texels have 8 bytes in place of wide ones or quads, and otherwise 4.
   */
  int stride_bytes;
  bool gathers; /* the words can be read 2x2 at a time */
  int wide_strides[4]; /* by component, in CTS_WIDE_BYTES; 0 for an array */
  guint32
      byte_selectors[4]; /* with which __byte_perm() takes out a component */
  guint32 masks[4]; /* of a component's bits, once they are shifted down */
  /* For linear texels: each component's channel, and its codes for 1.0. */
  int channels[4];
  float channel_scale;
} CtsReader;

/* A store, and the plane that it writes. */
typedef struct {
  guint8 *data;
  int stride_bytes;
  /* The word's size if the words lie side by side and the rows are aligned for
   * storing 16 bytes at once (8 for words of 1 or 3); otherwise 0. */
  int wide_bytes;
  CtsStore store;
} CtsTarget;

typedef struct {
  CtsPassKind kind;
  int width, height;
  bool has_border;
  guint8 planar_bytes; /* the targets' wide_bytes if each has one component */
  int n_targets;
  CtsTarget targets[CTS_MAX_PLANES];
} CtsWriter;

/* An item of floats that a kernel writes in place of its 16-bit output. */
typedef struct {
  int element_bytes; /* 0 where there is none */
  bool is_interleaved;
  CtsTensorChannel channels[3];
} CtsItemWriter;

/* One frame's input and output: the part of the parameters that all kernels
 * have in common. */
typedef struct {
  CtsReader reader;
  CtsColor color;
  CtsWriter writers[CTS_MAX_PASSES];
  /* The plane of coverage in a scratch frame that is written or read, or NULL.
   */
  guint8 *coverage;
  int coverage_stride_bytes;
  CtsItemWriter item;
} CtsIo;

/* A band is the stretch of input that a group of outputs reads. */
typedef struct {
  int start; /* the first wide texel along x, or row along y */
  int n_blocks; /* of 4 texels or 16 rows */
  guint64 claim, stamp; /* the tables' stamp, once it is begun and complete */
} CtsBand;

/* How an axis is cut into bands. */
typedef struct {
  int outputs; /* in a group */
  int texel_samples; /* 0 along y */
  int band_samples; /* the room that each band has */
  int parts; /* halves in each weight */
  int band_fragments; /* that room, in fragments */
  int period; /* for `wrap`: the texels or rows after which a band starts again
               */
  bool across; /* the axis runs along the output's rows */
  bool is_aligned; /* bands start on whole blocks, so two can share them */
  bool is_exact; /* weights are whole numbers, so flat bytes sum exactly */
} CtsBanding;

/* One axis's weights in device memory. */
typedef struct {
  CtsRow *rows;
  CtsBand *bands;
  uint4 *fragments; /* 32 to a tensor-core operand, one for each lane */
  CtsBanding banding;
} CtsTable;

#define CTS_MAX_AXES (CTS_MAX_PASSES * CTS_N_SOURCES * 2)

#define CTS_MAX_COUNTERS 32

typedef struct {
  CtsTable axes[CTS_MAX_PASSES][CTS_N_SOURCES][2];
  bool are_built; /* if not, the next frame's launcher builds them */
  guint64 stamp; /* nothing in the tables' memory has this value yet */
  /* For a warp: the queue of samples that it defers, with counters that are 0
   * between launches; and the maps that are fitted to its tiles. */
  guint32 *counters;
  int queue_length;
  guint32 *queue;
  int n_levels; /* of its pyramid, or 0 */
  float guard_reach; /* of most taps beyond a cube's seam, in samples; or 0 */
  float ramp; /* see Tiling */
  float long_rounds; /* likewise */
  gsize patch_bytes;
  guint8 *patches;
} CtsTables;

/* Enough for CTS_MAX_SIDE. */
#define CTS_MAX_LEVELS 16

/* One source's picture in a mipmapped array. Its channels are the components
 * as 16-bit fractions, already weighed by alpha. */
typedef struct {
  int count; /* of components; 0 where there is no such source */
  int n_levels;
  int width, height;
  cudaMipmappedArray_t array;
  cudaSurfaceObject_t levels[CTS_MAX_LEVELS];
  cudaTextureObject_t texture;
} CtsMipmap;

/* A pitched texture of floats, which holds the levels of one source's pyramid.
 */
typedef struct {
  int channels; /* 0 where there is none */
  int channel_bits;
  int size[2];
} CtsAtlasShape;

typedef struct {
  CtsAtlasShape shape;
  void *data;
  gsize stride_bytes;
  cudaTextureObject_t texture;
} CtsAtlas;

CTS_INLINE gsize
cts_atlas_count_row_bytes (const CtsAtlasShape *shape)
{
  return (gsize) shape->size[0] * shape->channels * shape->channel_bits / 8;
}

typedef struct {
  const float *entries[CTS_N_LUTS];
  cudaTextureObject_t
      cube; /* the 3D table again, if it is interpolated there */
} CtsColorTables;

typedef struct CtsLaunch CtsLaunch;

/* What the driver adds to each block's shared memory. */
#define CTS_RESERVED_SHARED_BYTES 1024

/* A kernel that needs a large texture cache, or else all the shared memory. */
typedef struct {
  const void *kernel; /* or NULL */
  int threads; /* in a block */
  bool needs_shared_memory;
} CtsCacheUser;

/* A kernel made ready for one step. */
typedef struct {
  cudaError_t (*launch) (const CtsLaunch *launch);
  CtsTexelMode texel_mode;
  bool gathers; /* the words can be read 2x2 at a time */
  CtsCacheUser cache_users[2];
  bool writes_items; /* it follows CtsIo's @item */
  bool has_tables;
  CtsTables tables;
  gsize work_bytes; /* of memory that carries nothing from frame to frame */
  CtsAtlasShape atlases[CTS_N_SOURCES];
  char own[208] __attribute__ ((aligned (8))); /* the kernel's own choices */
} CtsPrepared;

struct CtsLaunch {
  const CtsStep *step;
  const CtsPrepared *prepared;
  const CtsFrame *src, *dst;
  const CtsIo *io;
  const CtsMipmap *mipmaps; /* by source */
  const CtsAtlas *atlases; /* likewise */
  const CtsColorTables *color_tables;
  const float *map; /* the camera's table */
  guint8 *work;
  /* For a tensor. A batch's items are in pinned memory. */
  const CtsTensorWriter *writer;
  const CtsItem *items;
  int n_items;
  cudaStream_t stream;
  guint64 *n_launches;
  const CtsCapabilities *gpu;
  bool overlap; /* may start before the stream's previous kernel has ended */
};

/* The shapes of the banded kernel's work. Tall tiles read fewer rows twice, but
 * need more registers and a job large enough to fill the GPU. Transposed ones
 * are tall, to write longer runs. A strong reduction has too few tiles to fill
 * the GPU, so several warps may share a long one, and each has the registers to
 * hold long bands and fetch ahead. */
typedef enum {
  CTS_TILE_SHORT,
  CTS_TILE_TALL,
  CTS_TILE_TRANSPOSED,
  CTS_TILE_LONG,
} CtsTileShape;

/* An entry in the table of kernels. */
typedef struct CtsKernel CtsKernel;
/* @prepared comes with the texel mode and the gathers that the step's read mode
 * gives. False if the kernel cannot run the step; it may then have set only
 * what the next one will. */
typedef bool CtsPrepareFunc (const CtsKernel *kernel, const CtsStep *step,
    const CtsCapabilities *gpu, CtsPrepared *prepared);
/* Whether the kernel would be faster than those after it. */
typedef bool CtsSuitsFunc (
    const CtsKernel *kernel, const CtsStep *step, const CtsCapabilities *gpu);

struct CtsKernel {
  const char *name;
  CtsPrepareFunc *prepare;
  CtsSuitsFunc *suits; /* NULL: always */
  CtsTileShape tile; /* for the banded kernel */
  int sharers[CTS_MAX_PASSES]; /* the warps that make each tile, by pass */
};

CtsPrepareFunc cts_mipmap_prepare, cts_upsample_420_prepare,
    cts_convert_prepare, cts_bilinear_prepare, cts_banded_prepare,
    cts_rolling_prepare, cts_paired_prepare, cts_two_stage_prepare,
    cts_warp_linear_prepare, cts_pyramid_splat_prepare,
    cts_pyramid_filter_prepare, cts_warp_splat_prepare, cts_warp_filter_prepare,
    cts_batch_filter_prepare, cts_batch_warp_prepare, cts_deinterlace_prepare,
    cts_repack_prepare;
CtsSuitsFunc cts_banded_long_suits, cts_banded_tall_suits, cts_rolling_suits,
    cts_paired_suits, cts_two_stage_suits, cts_pyramid_suits,
    cts_pyramid_splat_suits, cts_warp_splat_suits;

/* About the microseconds that the banded kernel would take. */
double cts_banded_estimate (const CtsStep *step, const CtsCapabilities *gpu);

/* Loads the smallest module, and gives the compute capability that it was built
 * for. */
cudaError_t cts_kernels_load (int *built_for);

/* Places the tables from @base, by the banding already in @tables, and returns
 * the bytes that they take. */
gsize cts_tables_place (CtsTables *tables, const CtsStep *step, guint8 *base);
/* The launchers that read tables call this. */
cudaError_t cts_tables_launch (const CtsLaunch *launch);

/* Gives a batch's @items their places in its work memory, and returns the bytes
 * of that. */
gsize cts_batch_place (const CtsStep *step, CtsItem *items, int n_items);

/* Writes the launch's source, a frame of @format, as that @item of its tensor.
 */
cudaError_t cts_pack_launch (
    const CtsLaunch *launch, const CtsFormat *format, int item);

/* Copies the source. The rows of both frames start on 16 bytes. */
cudaError_t cts_copy_launch (const CtsLaunch *launch, const CtsLayout *layout);

#define CTS_PROBED_GUARD_BITS 2

typedef struct {
  guint32 gathered[4]; /* the first 2x2 words of a texture, by rows */
  /* 2^14 times the smallest half, and the smallest half times 2^-12. */
  float subnormal_products[2];
  /* Sum i adds to 1 as many products of 2^-(24 + i) as make 2^-23. */
  float sums[CTS_PROBED_GUARD_BITS];
} CtsProbe;

/* @probe is in device memory. */
cudaError_t cts_probe_launch (
    cudaTextureObject_t texture, CtsProbe *probe, cudaStream_t stream);

G_END_DECLS
