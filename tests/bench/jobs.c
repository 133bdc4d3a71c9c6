/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is timed, and against what. */
#include "bench.h"

#define FRAME(f, w, h) "format=" #f ",width=" #w ",height=" #h
#define CUDA(f, w, h) "video/x-raw(memory:CUDAMemory)," FRAME (f, w, h)
#define HOST(f, w, h) "video/x-raw," FRAME (f, w, h)
#define HALVES(dimensions) \
  "other/tensors(memory:CUDAMemory),types=float16,dimensions=" dimensions
#define IMAGENET \
  "tensor-mean=\"<0.485,0.456,0.406>\" tensor-std=\"<0.229,0.224,0.225>\""
#define FIELDS ",interlace-mode=interleaved"
#define PQ ",colorimetry=bt2100-pq"

/* For 4K. It enlarges the top by 12% and shrinks the bottom by 5%, and the
 * picture covers 99% of the output. */
#define KEYSTONE "matrix=\"<1.1163,0.15504,-223.3,0,1.1744,0,0,0.00008075,1>\""
#define KEYSTONE_1080P \
  "matrix=\"<1.1163,0.15504,-111.65,0,1.1744,0,0,0.0001615,1>\""
#define VIEW "input-projection=equirect yaw=30 pitch=10"
/* For 1080p. A floor at full size along the bottom, with its horizon a quarter
 * of the way down. */
#define HORIZON \
  "matrix=\"<810,960,-1036800,0,0,-656100,0,1,-270>\" matrix-inverse=true"
/* It shrinks one diagonal 20 times, and the other not at all. */
#define SHEAR "matrix=\"<10.5,9.5,0,9.5,10.5,0>\" matrix-inverse=true"
/* A job for one thread of the CPU, beside a slight turn. */
#define COSTLY(name, settings) \
  { \
    "cpu-costly-" name, BENCH_CPU, HOST (NV12, 1920, 1080), \
        HOST (NV12, 1920, 1080), settings " n-threads=1", \
        .baseline = "cpu-costly-turn", .target = 10 \
  }

static const BenchPeer cudaconvertscale = { "cudaconvertscale",
  bench_element_open, "cudaconvertscale" };
static const BenchPeer cudaconvertscale_90r = { "cudaconvertscale",
  bench_element_open, "cudaconvertscale video-direction=90r" };
static const BenchPeer npp_lanczos = { "NPP lanczos", bench_npp_resize_open,
  "lanczos" };
static const BenchPeer npp_warp_linear = { "NPP warp linear",
  bench_npp_warp_open, "linear" };
static const BenchPeer npp_warp_cubic = { "NPP warp cubic", bench_npp_warp_open,
  "cubic" };
static const BenchPeer npp_remap_linear = { "NPP remap linear",
  bench_npp_remap_open, "linear" };
static const BenchPeer zimg_lanczos = { "zimg lanczos", bench_zimg_open, NULL };
static const BenchPeer opencv_warp = { "OpenCV warp linear",
  bench_opencv_warp_open, NULL };
static const BenchPeer ffmpeg_tonemap = { "FFmpeg zscale+tonemap",
  bench_ffmpeg_tonemap_open, NULL };
static const BenchPeer ffmpeg_bwdif = { "FFmpeg bwdif", bench_ffmpeg_bwdif_open,
  NULL };
static const BenchPeer cuda_round_trip = { "up!cudascale!down",
  bench_element_open, "cudaupload ! cudascale ! cudadownload" };
/* Its envelope is the number of lobes, and ours has three. */
static const BenchPeer videoscale_lanczos = { "videoscale lanczos",
  bench_element_open, "videoscale method=lanczos envelope=3 n-threads=1" };
static const BenchPeer videoconvertscale = { "videoconvertscale",
  bench_element_open, "videoconvertscale n-threads=1" };

static const BenchPeer rungs_alone = { "its rungs, added up", bench_rungs_open,
  "cudatexscale backend=cuda" };
static const BenchPeer cudaconvertscale_ladder = { "cudaconvertscale",
  bench_ladder_open, "cudaconvertscale" };

static const char *const lower_rungs[] = { CUDA (NV12, 1280, 720),
  CUDA (NV12, 854, 480), CUDA (NV12, 640, 360), NULL };

/* clang-format off */
static const BenchJob jobs[] = {
  /* Before any job that would load the kernels for it. */
  { "first-frame", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", .metric = BENCH_FIRST_FRAME_TIME, .limit = 100000 },
  { "nv12-4k-1080p", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", &cudaconvertscale, .target = 1.0 },
  { "nv12-4k-1080p-linear", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "filter-mode=linear antialias=false", &cudaconvertscale, .target = 0.8 },
  { "nv12-4k-720p", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1280, 720),
    "", &cudaconvertscale, .target = 1.6 },
  { "nv12-4k-480p", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 854, 480),
    "", &cudaconvertscale, .target = 1.6 },
  { "nv12-4k-360p", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 640, 360),
    "", &cudaconvertscale, .target = 1.6 },
  { "ladder-after-upload", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", &rungs_alone, .target = 1.0, .rungs = lower_rungs },
  { "ladder-after-decoder", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", &rungs_alone, .target = 1.0, .rungs = lower_rungs,
    .source_names_stream = TRUE },
  { "ladder-upstream", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", &cudaconvertscale_ladder, .target = 0, .rungs = lower_rungs },
  { "nv12-1080p-720p", BENCH_GPU,
    CUDA (NV12, 1920, 1080), CUDA (NV12, 1280, 720),
    "", &cudaconvertscale, .target = 1.1 },
  { "nv12-1918x1078-1001x563", BENCH_GPU,
    CUDA (NV12, 1918, 1078), CUDA (NV12, 1001, 563),
    "", &cudaconvertscale, .target = 1.1 },
  { "nv12-1080p-4k", BENCH_GPU,
    CUDA (NV12, 1920, 1080), CUDA (NV12, 3840, 2160),
    "", &cudaconvertscale, .target = 0.5 },
  { "p010-4k-1080p", BENCH_GPU,
    CUDA (P010_10LE, 3840, 2160), CUDA (P010_10LE, 1920, 1080),
    "", &cudaconvertscale, .target = 1.4 },
  { "rgbx-4k-1080p", BENCH_GPU,
    CUDA (RGBx, 3840, 2160), CUDA (RGBx, 1920, 1080),
    "", &cudaconvertscale, .target = 1.4 },
  { "rgba-4k-1080p", BENCH_GPU,
    CUDA (RGBA, 3840, 2160), CUDA (RGBA, 1920, 1080),
    "", &cudaconvertscale, .target = 0 },
  { "i420-4k-1080p", BENCH_GPU,
    CUDA (I420, 3840, 2160), CUDA (I420, 1920, 1080),
    "", &cudaconvertscale, .target = 0 },
  { "i420-4k-1080p-npp", BENCH_GPU,
    CUDA (I420, 3840, 2160), CUDA (I420, 1920, 1080),
    "", &npp_lanczos, .target = 0.125 },
  { "system-nv12-4k-1080p", BENCH_GPU,
    HOST (NV12, 3840, 2160), HOST (NV12, 1920, 1080),
    "", &cuda_round_trip, .target = 0.45 },
  { "system-pinned-nv12-4k-1080p", BENCH_GPU,
    HOST (NV12, 3840, 2160), HOST (NV12, 1920, 1080),
    "", &cuda_round_trip, .target = 1.3, .against_floor = TRUE,
    .takes_pool = TRUE },

  { "convert-nv12-rgba-4k", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (RGBA, 3840, 2160),
    "", &cudaconvertscale, .target = 0.5 },
  { "convert-nv12-1080p-rgbp-640", BENCH_GPU,
    CUDA (NV12, 1920, 1080), CUDA (RGBP, 640, 640),
    "filter-mode=linear antialias=false", &cudaconvertscale, .target = 1.0 },
  { "convert-p010-4k-nv12-1080p", BENCH_GPU,
    CUDA (P010_10LE, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", &cudaconvertscale, .target = 0 },
  { "convert-rgba-nv12-4k", BENCH_GPU,
    CUDA (RGBA, 3840, 2160), CUDA (NV12, 3840, 2160),
    "", &cudaconvertscale, .target = 0 },
  { "rgb-4k-1080p", BENCH_GPU,
    CUDA (RGB, 3840, 2160), CUDA (RGB, 1920, 1080),
    "", &cudaconvertscale, .target = 0 },
  { "light-nv12-4k-1080p", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "linear-light=true", &cudaconvertscale, .target = 0 },
  { "lut33-nv12-4k-1080p", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", &cudaconvertscale, .target = 0, .lut_size = 33 },
  { "pq-4k-sdr-1080p", BENCH_GPU,
    CUDA (P010_10LE, 3840, 2160) PQ, CUDA (NV12, 1920, 1080),
    "", .target = 4, .against_floor = TRUE, .ramps = TRUE },

  { "tensor-1080p-640", BENCH_GPU,
    CUDA (NV12, 1920, 1080), HALVES ("640:640:3:1"),
    IMAGENET, .limit = 25 },
  { "tensor-32-regions", BENCH_GPU,
    CUDA (NV12, 1920, 1080), HALVES ("224:224:3:32"),
    IMAGENET " region-metas=true fit=stretch", .limit = 60, .regions = 32 },
  { "tensor-320-regions", BENCH_GPU,
    CUDA (NV12, 1920, 1080), HALVES ("224:224:3:320"),
    IMAGENET " region-metas=true fit=stretch",
    .baseline = "tensor-32-regions", .target = 10, .regions = 320 },

  { "bwdif-1080i-1080p", BENCH_GPU,
    CUDA (NV12, 1920, 1080) FIELDS, CUDA (NV12, 1920, 1080), "", .limit = 16 },
  { "bwdif-1080i-720p", BENCH_GPU,
    CUDA (NV12, 1920, 1080) FIELDS, CUDA (NV12, 1280, 720), "", .limit = 22 },
  { "bob-1080i-720p", BENCH_GPU,
    CUDA (NV12, 1920, 1080) FIELDS, CUDA (NV12, 1280, 720),
    "deinterlace-method=bob", .target = 0 },

  { "nv12-4k-quarter-turn", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 2160, 3840),
    "video-direction=90r", &cudaconvertscale_90r, .target = 0.4 },
  { "warp-rgbx-4k-linear", BENCH_GPU,
    CUDA (RGBx, 3840, 2160), CUDA (RGBx, 3840, 2160),
    KEYSTONE " antialias=false filter-mode=linear",
    &npp_warp_linear, .target = 1 / 1.4 },
  { "warp-rgbx-4k-cubic", BENCH_GPU,
    CUDA (RGBx, 3840, 2160), CUDA (RGBx, 3840, 2160),
    KEYSTONE " antialias=false filter-mode=cubic",
    &npp_warp_cubic, .target = 1 / 1.4 },
  { "warp-nv12-4k-keystone", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 3840, 2160),
    KEYSTONE, NULL, .target = 0 },
  { "warp-nv12-1080p-horizon", BENCH_GPU,
    CUDA (NV12, 1920, 1080), CUDA (NV12, 1920, 1080),
    HORIZON " address-mode=wrap", NULL, .target = 0 },
  { "warp-nv12-4k-turn", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 3840, 2160),
    "rotation=30", NULL, .target = 0 },
  { "warp-nv12-4k-array", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 3840, 2160),
    "rotation=30 texture-memory=array", NULL, .target = 0 },
  { "warp-nv12-4k-mipmap", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 3840, 2160),
    "rotation=30 texture-memory=mipmap", NULL, .target = 0 },
  { "warp-nv12-4k-360p-turn", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 640, 360),
    "rotation=30", NULL, .target = 0 },
  { "warp-nv12-4k-360p-array", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 640, 360),
    "rotation=30 texture-memory=array", NULL, .target = 0 },
  { "warp-nv12-4k-360p-mipmap", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 640, 360),
    "rotation=30 texture-memory=mipmap", NULL, .target = 0 },
  { "warp-system-nv12-4k-pitch", BENCH_GPU,
    HOST (NV12, 3840, 2160), HOST (NV12, 3840, 2160),
    "rotation=30 texture-memory=pitch", NULL, .target = 0 },
  { "warp-system-nv12-4k-array", BENCH_GPU,
    HOST (NV12, 3840, 2160), HOST (NV12, 3840, 2160),
    "rotation=30 texture-memory=array", NULL, .target = 0 },

  { "lens-rgbx-4k-linear", BENCH_GPU,
    CUDA (RGBx, 3840, 2160), CUDA (RGBx, 3840, 2160),
    "antialias=false filter-mode=linear",
    &npp_remap_linear, .target = 1 / 1.4, .lens = BENCH_LENS_WEBCAM },
  { "lens-nv12-4k", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 3840, 2160),
    "", .limit = 150, .lens = BENCH_LENS_WEBCAM },
  { "view-nv12-8k-1080p", BENCH_GPU,
    CUDA (NV12, 7680, 3840), CUDA (NV12, 1920, 1080),
    VIEW, .limit = 150 },
  { "view-animated-yaw", BENCH_GPU,
    CUDA (NV12, 7680, 3840), CUDA (NV12, 1920, 1080),
    VIEW, .baseline = "view-nv12-8k-1080p", .limit = 150,
    .animation = { "yaw", -180, 180 } },

  { "zoom-nv12-4k-1080p", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "zoom=1.3", .target = 0 },
  { "animated-zoom", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", .baseline = "zoom-nv12-4k-1080p", .target = 1.5,
    .animation = { "zoom", 1.1, 1.5 } },
  { "rotate-nv12-4k-1080p", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "rotation=30", .target = 0 },
  { "animated-rotation", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "rotation=30", .baseline = "rotate-nv12-4k-1080p", .target = 1.5,
    .animation = { "rotation", 20, 40 } },
  { "32-streams", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", .baseline = "nv12-4k-1080p", .target = 1.0, .streams = 32 },
  { "device-memory", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", .metric = BENCH_DEVICE_MEMORY, .limit = 8 },
  /* A tenth of the headline's pixels. */
  { "nv12-684p-342p", BENCH_GPU,
    CUDA (NV12, 1216, 684), CUDA (NV12, 608, 342),
    "", &cudaconvertscale, .target = 0 },
  { "tenfold-time", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", .baseline = "nv12-684p-342p", .target = 10 },
  { "tenfold-memory", BENCH_GPU,
    CUDA (NV12, 3840, 2160), CUDA (NV12, 1920, 1080),
    "", .baseline = "nv12-684p-342p", .target = 10,
    .metric = BENCH_DEVICE_MEMORY },

  { "cpu-i420-4k-1080p", BENCH_CPU,
    HOST (I420, 3840, 2160), HOST (I420, 1920, 1080),
    "n-threads=1", &zimg_lanczos, .target = 1.0 },
  { "cpu-warp-rgbx-1080p", BENCH_CPU,
    HOST (RGBx, 1920, 1080), HOST (RGBx, 1920, 1080),
    KEYSTONE_1080P " antialias=false filter-mode=linear n-threads=1",
    &opencv_warp, .target = 0.5 },
  { "cpu-costly-turn", BENCH_CPU,
    HOST (NV12, 1920, 1080), HOST (NV12, 1920, 1080),
    "rotation=3 n-threads=1", NULL, .target = 0 },
  COSTLY ("clamp", "rotation=10 zoom=0.02 address-mode=clamp"),
  COSTLY ("wrap", "rotation=10 zoom=0.02 address-mode=wrap"),
  COSTLY ("wrap-mild", "rotation=10 zoom=0.27 address-mode=wrap"),
  COSTLY ("upright", "zoom=0.02 address-mode=wrap"),
  COSTLY ("upright-tiny", "zoom=0.001 address-mode=wrap"),
  COSTLY ("lens-view", "input-projection=fisheye zoom=0.9"),
  COSTLY ("fisheyes", "input-projection=dual-fisheye output-projection=equirect"),
  COSTLY ("eac", "input-projection=eac output-projection=equirect"),
  COSTLY ("horizon-clamp", HORIZON " address-mode=clamp"),
  COSTLY ("horizon-wrap", HORIZON " address-mode=wrap"),
  COSTLY ("shear-clamp", SHEAR " address-mode=clamp"),
  COSTLY ("shear-wrap", SHEAR " address-mode=wrap"),
  { "cpu-two-threads", BENCH_CPU,
    HOST (I420, 3840, 2160), HOST (I420, 1920, 1080),
    "n-threads=2", .baseline = "cpu-i420-4k-1080p", .target = 1 / 1.6 },
  { "cpu-i420-684p-342p", BENCH_CPU,
    HOST (I420, 1216, 684), HOST (I420, 608, 342),
    "n-threads=1", &videoscale_lanczos, .target = 0 },
  { "cpu-tenfold-time", BENCH_CPU,
    HOST (I420, 3840, 2160), HOST (I420, 1920, 1080),
    "n-threads=1", .baseline = "cpu-i420-684p-342p", .target = 10 },
  { "cpu-i420-4k-videoscale", BENCH_CPU,
    HOST (I420, 3840, 2160), HOST (I420, 1920, 1080),
    "n-threads=1", &videoscale_lanczos, .target = 0 },
  { "cpu-nv12-1080p-720p", BENCH_CPU,
    HOST (NV12, 1920, 1080), HOST (NV12, 1280, 720),
    "n-threads=1", &videoscale_lanczos, .target = 0 },
  { "cpu-rgbx-1080p-720p", BENCH_CPU,
    HOST (RGBx, 1920, 1080), HOST (RGBx, 1280, 720),
    "n-threads=1", &videoscale_lanczos, .target = 0 },
  { "cpu-yuy2-i420-1080p", BENCH_CPU,
    HOST (YUY2, 1920, 1080), HOST (I420, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-y444-yuy2-1080p", BENCH_CPU,
    HOST (Y444, 1920, 1080), HOST (YUY2, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-uyvy-gray8-1080p", BENCH_CPU,
    HOST (UYVY, 1920, 1080), HOST (GRAY8, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-i420-bgrx-1080p", BENCH_CPU,
    HOST (I420, 1920, 1080), HOST (BGRx, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-rgba-bgra-1080p", BENCH_CPU,
    HOST (RGBA, 1920, 1080), HOST (BGRA, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-nv12-i420-1080p", BENCH_CPU,
    HOST (NV12, 1920, 1080), HOST (I420, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-nv12-rgbx-1080p", BENCH_CPU,
    HOST (NV12, 1920, 1080), HOST (RGBx, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-bgrx-nv12-1080p", BENCH_CPU,
    HOST (BGRx, 1920, 1080), HOST (NV12, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-p010-nv12-1080p", BENCH_CPU,
    HOST (P010_10LE, 1920, 1080), HOST (NV12, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-rgb-rgba-1080p", BENCH_CPU,
    HOST (RGB, 1920, 1080), HOST (RGBA, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-bwdif-1080i", BENCH_CPU,
    HOST (I420, 1920, 1080) FIELDS, HOST (I420, 1920, 1080),
    "n-threads=1", &ffmpeg_bwdif, .target = 1.0 },
  { "cpu-v210-i422-1080p", BENCH_CPU,
    HOST (v210, 1920, 1080), HOST (I422_10LE, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-i420-v210-1080p", BENCH_CPU,
    HOST (I420, 1920, 1080), HOST (v210, 1920, 1080),
    "n-threads=1", &videoconvertscale, .target = 1.25 },
  { "cpu-pq-4k-sdr-1080p", BENCH_CPU,
    HOST (P010_10LE, 3840, 2160) PQ, HOST (NV12, 1920, 1080),
    "n-threads=1", &ffmpeg_tonemap, .target = 0.5, .ramps = TRUE },
  /* zscale reads and writes only these, so FFmpeg need not repack them. */
  { "cpu-pq-4k-sdr-1080p-planar", BENCH_CPU,
    HOST (I420_10LE, 3840, 2160) PQ, HOST (I420, 1920, 1080),
    "n-threads=1", &ffmpeg_tonemap, .target = 0, .ramps = TRUE },
};
/* clang-format on */

const BenchJob *
bench_job_nth (guint index)
{
  return index < G_N_ELEMENTS (jobs) ? &jobs[index] : NULL;
}

const BenchJob *
bench_job_find (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    if (g_str_equal (jobs[i].name, name))
      return &jobs[i];
  }
  return NULL;
}

gboolean
bench_job_has_target (const BenchJob *job)
{
  return job->target > 0 || job->limit > 0;
}
