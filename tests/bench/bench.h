/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The benchmark's parts. A job is timed on three runners in one run: our
 * element, a peer, and a floor that only moves the job's bytes. */
#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

#define BENCH_ERROR (bench_error_quark ())
GQuark bench_error_quark (void);

typedef enum {
  BENCH_ERROR_UNAVAILABLE, /* this machine cannot run it: a skip */
  BENCH_ERROR_FAILED,
} BenchError;

/* Outputs alternate between this many buffers, as they do behind a consumer
 * that holds one frame. */
#define BENCH_OUTPUTS 2

/* Jobs */

typedef struct BenchPeer BenchPeer;

typedef enum {
  BENCH_GPU,
  BENCH_CPU,
} BenchDevice;

typedef enum {
  BENCH_FRAME_TIME, /* in a steady stream */
  BENCH_FIRST_FRAME_TIME, /* from making the element, once a context exists */
  BENCH_DEVICE_MEMORY, /* held beyond the pools */
} BenchMetric;

typedef enum {
  BENCH_LENS_NONE,
  BENCH_LENS_WEBCAM,
  BENCH_LENS_RADIAL, /* about as wide, with no tangential terms */
} BenchLens;

/* A property that takes a new value at every frame, to and fro. */
typedef struct {
  const char *property; /* NULL: none */
  double from, to;
} BenchAnimation;

typedef struct {
  const char *name;
  BenchDevice device;
  const char *in_caps, *out_caps;
  const char *properties; /* ours, as on a launch line */
  const BenchPeer *peer; /* may be NULL */
  double target; /* our figure over the peer's, at most; 0: none is set */
  const char *baseline; /* in the peer's place: ours, doing the job so named */
  gboolean against_floor; /* the target is for our time over the floor's */
  double limit; /* in the target's place: our figure itself, at most */
  BenchMetric metric;
  BenchAnimation animation;
  guint streams; /* above 1: this many elements at once, a thread for each */
  BenchLens lens; /* which ours undistorts */
  /* The input is smooth, as pictures are, since the cost of a colour table
   * depends on that. Otherwise it is noise. */
  gboolean ramps;
  /* Input in system memory is pageable, unless the source takes the pool that
   * the element proposes. Ours is then pinned. */
  gboolean takes_pool;
  int regions; /* each frame has this many metas, of 60 to 400 pixels a side */
  int lut_size; /* above 0: ours applies a 3D table of this size */
  /* A ladder: the caps of further outputs behind a tee, and then NULL. A tee
   * proposes no pool, and the source's own may name a stream, as a decoder's
   * does, or none, as cudaupload's. */
  const char *const *rungs;
  gboolean source_names_stream;
} BenchJob;

/* Returns NULL past the last job. */
const BenchJob *bench_job_nth (guint index);

/* Returns NULL where there is no such job. */
const BenchJob *bench_job_find (const char *name);

/* Whether the project sets a target for the job. These run by default. */
gboolean bench_job_has_target (const BenchJob *job);

/* A job with its caps parsed. */
typedef struct {
  const BenchJob *job;
  GstCaps *in_caps, *out_caps;
  GstVideoInfo in, out;
  gboolean in_cuda, out_cuda;
  guint ring_frames; /* distinct inputs: enough to overflow the cache */
} BenchWork;

/* Fixes the fields that jobs leave out. Of a tensor, @info has only the size.
 */
GstCaps *bench_parse_caps (
    const char *text, GstVideoInfo *info, gboolean *in_cuda_memory);

/* The ring's frames are windows on one block of noise, this far apart. */
#define BENCH_NOISE_STEP_BYTES 4096

/* That block, with the spare bits of deep formats clear. */
guint8 *bench_noise_new (const BenchWork *work, gsize frame_bytes);

/* Ramps with 3 bits of noise, laid out as @buffer is. */
guint8 *bench_ramps_new (const BenchWork *work, GstBuffer *buffer);

/* Writes a .cube file. The caller removes it, and frees the path. */
char *bench_lut_write (int size, GError **error);

/* Likewise, an OpenCV calibration of a barrel lens at the input's size. */
char *bench_lens_write (
    BenchLens which, const GstVideoInfo *in, GError **error);

/* Where the webcam's lens shows output pixel @x, @y, as in OpenCV's maps. */
void bench_lens_map (
    const GstVideoInfo *in, int x, int y, float *in_x, float *in_y);

/* Runners. Each kind embeds this as its first member. */

typedef struct BenchRunner BenchRunner;
struct BenchRunner {
  /* Does the next @frames of the ring, and returns when they are complete. */
  gboolean (*run) (BenchRunner *self, guint frames, GError **error);
  void (*free) (BenchRunner *self);
  /* The `stats` of the element that a launch line named "ours". NULL for
   * runners of other kinds. */
  GstStructure *(*get_stats) (BenchRunner *self);
};

struct BenchPeer {
  const char *name;
  BenchRunner *(*open) (
      const BenchWork *work, const char *argument, GError **error);
  const char *argument;
};

/* Runs the elements of a launch line, with no source or sink of its own. */
BenchRunner *bench_element_open (
    const BenchWork *work, const char *launch, GError **error);

/* Like its run(), but does not wait for the GPU. */
gboolean bench_element_push (BenchRunner *runner, guint frames, GError **error);

/* How long it took to make and start the elements, without their input. */
GstClockTime bench_element_get_startup_time (BenchRunner *runner);

/* Shares the frames among the job's streams, each a copy of the launch line. */
BenchRunner *bench_streams_open (
    const BenchWork *work, const char *launch, GError **error);

/* The job's ladder behind a tee, with @element on each rung. */
BenchRunner *bench_ladder_open (
    const BenchWork *work, const char *element, GError **error);

/* Each rung by itself in turn, so that a frame's time is the sum of theirs. */
BenchRunner *bench_rungs_open (
    const BenchWork *work, const char *element, GError **error);

/* On one thread: zimg's Lanczos of I420, and OpenCV's linear warp of 32-bit RGB
 * by the job's `matrix`. Neither takes an argument. */
BenchRunner *bench_zimg_open (
    const BenchWork *work, const char *argument, GError **error);
BenchRunner *bench_opencv_warp_open (
    const BenchWork *work, const char *argument, GError **error);

/* FFmpeg's zscale and tonemap from PQ to SDR, on one thread. */
BenchRunner *bench_ffmpeg_tonemap_open (
    const BenchWork *work, const char *argument, GError **error);

/* Its bwdif, of I420 and at the frame rate. */
BenchRunner *bench_ffmpeg_bwdif_open (
    const BenchWork *work, const char *argument, GError **error);

BenchRunner *bench_host_floor_open (const BenchWork *work, GError **error);

/* Bytes read and written in a microsecond, by one thread's large copy. */
double bench_host_copy_rate (void);

/* The GPU. One context serves the whole process, since making one is slow. */

typedef struct {
  char *description; /* name, cache and CUDA versions */
  gsize l2_bytes;
  GstContext *context;
} BenchGpu;

/* The calls after this one need it to have succeeded. */
const BenchGpu *bench_gpu_get (GError **error);

/* Waits for every stream of the context, and copies nothing. */
gboolean bench_gpu_wait (GError **error);

/* The source's own pool of CUDA memory. */
GstBufferPool *bench_gpu_new_pool (const BenchWork *work);

/* Fills a buffer of CUDA memory with the @bytes at @data, over and over. */
gboolean bench_gpu_fill (
    GstBuffer *buffer, const guint8 *data, gsize bytes, GError **error);

/* Copies between two buffers of one pool, on the device. */
gboolean bench_gpu_copy (GstBuffer *to, GstBuffer *from, GError **error);

/* Bytes read and written in a microsecond, by a large copy on the device. */
gboolean bench_gpu_copy_rate (double *rate, GError **error);

/* Fails unless the host memory at @data is pinned, or is not, as @pinned says.
 */
gboolean bench_gpu_check_pinned (
    gconstpointer data, gboolean pinned, GError **error);

/* In CUDA memory: one launch a frame that reads the input's bytes and writes
 * the output's. In system memory: plain copies of them, up from the job's kind
 * of memory and down to pinned. */
BenchRunner *bench_gpu_floor_open (const BenchWork *work, GError **error);

/* NPP's resize of planar 8-bit formats, and its warp of 32-bit RGB by the job's
 * `matrix` or by the lens's map. @filter is "linear", "cubic", "lanczos" or,
 * for the resize, "super". */
BenchRunner *bench_npp_resize_open (
    const BenchWork *work, const char *filter, GError **error);
BenchRunner *bench_npp_warp_open (
    const BenchWork *work, const char *filter, GError **error);
BenchRunner *bench_npp_remap_open (
    const BenchWork *work, const char *filter, GError **error);

/* Measuring */

typedef struct {
  int rounds;
  int frames; /* above 0: just this many in all, with no warm-up */
  gboolean brief; /* short rounds, and a shorter ring */
  gboolean alone; /* leave out the peer and the floor */
  char *properties; /* added to each job's; may be NULL */
} BenchOptions;

typedef enum {
  BENCH_OURS,
  BENCH_PEER,
  BENCH_FLOOR,
  BENCH_N_ROLES,
} BenchRole;

typedef struct {
  /* Microseconds, or megabytes of memory; 0 where it did not run. */
  double figures[BENCH_N_ROLES];
  double spread; /* the widest interquartile range, over its median */
  char kernel[48];
  guint64 device_bytes; /* that ours holds beyond the pools */
  char note[256]; /* what the reader must know; usually empty */
} BenchResult;

gboolean bench_measure (const BenchJob *job, const BenchOptions *options,
    BenchResult *result, GError **error);

/* Batches of jobs. Each kind embeds this as its first member. */

typedef struct BenchBatch BenchBatch;
struct BenchBatch {
  guint count;
  guint timeout_seconds; /* for each job */
  /* Once, when GStreamer has started. FALSE ends the batch. */
  gboolean (*begin) (BenchBatch *self);
  /* FALSE is a failure, after which the rest get a new process. */
  gboolean (*run) (BenchBatch *self, guint index);
  /* In the parent, for a job that crashed or hung. */
  void (*lose) (BenchBatch *self, guint index, const char *reason);
};

/* Runs the jobs in child processes, and returns FALSE if any failed. A single
 * job, or a set number of frames, runs in this process with no time limit, as
 * debuggers and profilers want. */
gboolean bench_batch_run (BenchBatch *batch, const BenchOptions *options);

/* Zeroed memory that those processes share. It is never freed. */
gpointer bench_shared_new (gsize bytes);

/* Pictures */

/* Puts one 8-bit YUV frame through a runner that has not run yet. @in and @out
 * are luma planes of the job's sizes, with no padding. */
typedef gboolean (*BenchScaleLuma) (
    BenchRunner *runner, const guint8 *in, guint8 *out, GError **error);
gboolean bench_element_scale_luma (
    BenchRunner *runner, const guint8 *in, guint8 *out, GError **error);
gboolean bench_npp_scale_luma (
    BenchRunner *runner, const guint8 *in, guint8 *out, GError **error);

typedef struct {
  BenchScaleLuma scale; /* for the runner's kind */
  const guint8 *in;
  guint8 *out;
} BenchPicture;

/* Times the job's peer alone, or ours where it has none. That runner first
 * scales @picture, unless it is NULL. */
gboolean bench_measure_one (const BenchJob *job, const BenchOptions *options,
    const BenchPicture *picture, double *us, GError **error);

/* Aliasing */

/* Makes @folder, clears earlier results from it, and returns the jobs. */
GPtrArray *bench_aliasing_begin (const char *folder, GError **error);

void bench_aliasing_print_heading (void);

/* Prints the row of one of those jobs, adds it to @folder's aliasing.csv, and
 * writes its luma to NAME.pgm there. */
gboolean bench_aliasing_run (const BenchJob *listed,
    const BenchOptions *options, const char *folder, GError **error);
