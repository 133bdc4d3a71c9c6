/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "opencv.h"

#include "reference/color/coding.h"
#include "support/program.h"

#define PHOTOGRAPH "astronaut.png"
#define DEBIAN_FOLDER "/usr/lib/python3/dist-packages/imageio/resources/images"
#define SIDE 512

/* Prints RGB bytes in Base64. */
static const char script[] =
    "import base64, sys, cv2, numpy\n"
    "image = cv2.imread(sys.argv[1])\n"
    "numbers = [float(word) for word in sys.argv[2].split()]\n"
    "if numbers:\n"
    "    matrix = numpy.reshape(numbers[2:], (3, 3))\n"
    "    size = int(numbers[0]), int(numbers[1])\n"
    "    image = cv2.warpPerspective(image, matrix, size)\n"
    "print(base64.b64encode(image[:, :, ::-1].tobytes()).decode())\n";

static char *
photograph_path (void)
{
  const char *folder = g_getenv ("CTS_SAMPLES");

  return g_build_filename (folder ? folder : DEBIAN_FOLDER, PHOTOGRAPH, NULL);
}

/* The Python on the path need not be the one that has OpenCV. */
static guint8 *
run_script (const char *numbers, gsize n_pixels)
{
  static const char *const pythons[] = { "/usr/bin/python3", "python3" };
  g_autofree char *path = photograph_path ();

  for (guint i = 0; i < G_N_ELEMENTS (pythons); i++) {
    const char *argv[] = { pythons[i], "-c", script, path, numbers, NULL };
    g_autofree char *text = NULL;
    g_autofree guint8 *rgb = NULL;
    gsize size = 0;

    if (g_spawn_sync (NULL, (char **) argv, NULL,
            G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &text,
            NULL, NULL, NULL))
      rgb = g_base64_decode (text, &size);
    if (size == 3 * n_pixels)
      return g_steal_pointer (&rgb);
  }
  return NULL;
}

static const guint8 *
photograph_rgb (void)
{
  static gboolean tried;
  static guint8 *rgb;

  if (!tried)
    rgb = run_script ("", (gsize) SIDE * SIDE);
  tried = TRUE;
  return rgb;
}

const char *
photograph_absence (void)
{
  return photograph_rgb () ? NULL
                           : "needs Python's OpenCV, and " PHOTOGRAPH
                             " from python3-imageio or in CTS_SAMPLES";
}

static RefImage *
image_from_rgb (const GstVideoInfo *info, const guint8 *rgb, gsize rgb_width)
{
  RefImage *image = ref_image_new (info);

  for (int c = 0; c < image->n_components; c++) {
    const RefComponent *component = &image->components[c];
    double *code = component->codes;

    for (gsize y = 0; y < (gsize) component->height; y++) {
      const guint8 *row = rgb + 3 * rgb_width * (y << info->finfo->h_sub[c]);

      for (gsize x = 0; x < (gsize) component->width; x++)
        *code++ = ref_color_code (0xff000000 |
                GST_READ_UINT24_BE (row + 3 * (x << info->finfo->w_sub[c])),
            info, c);
    }
  }
  return image;
}

RefImage *
photograph_new (const GstVideoInfo *info)
{
  g_assert (info->width <= SIDE && info->height <= SIDE);
  return image_from_rgb (info, photograph_rgb (), SIDE);
}

RefImage *
opencv_warp_photograph (const RefJob *job)
{
  g_autoptr (GString) numbers = g_string_new (NULL);
  g_autofree guint8 *rgb = NULL;

  g_string_printf (numbers, "%d %d", job->out.width, job->out.height);
  for (int i = 0; i < job->settings.matrix.count; i++)
    g_string_append_printf (numbers, " %.17g", job->settings.matrix.values[i]);
  rgb = run_script (numbers->str, (gsize) job->out.width * job->out.height);
  if (!rgb) {
    fail_test ("OpenCV could not warp with %s", numbers->str);
    return NULL;
  }
  return image_from_rgb (&job->out, rgb, job->out.width);
}
