/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "plan/geometry/cameras/sensor-setup.h"

#include "plan/error.h"

/* In pixels, so that each face has chroma of its own. */
#define LEAST_FACE 2

typedef struct Projection Projection;

typedef struct {
  const Projection *projection;
  const CtsNumbers *circles;
  double degrees, half; /* the field of view, and half of it in radians */
  double par, size[2];
  double corner[2]; /* from the centre of what the frame has of the picture */
} Input;

struct Projection {
  CtsSensor sensor;
  double default_fov; /* 0 if it has none */
  gboolean (*init) (CtsCamera *camera, const Input *input, GError **error);
  int n_circles;
  float distortion[4]; /* of a fisheye */
  /* Of a cube, by cell: the face's direction, its right and its down. */
  const char *cells[6];
  bool is_equiangular;
};

/* For a sensor whose axis meets the picture at @x, @y. */
static void
place (CtsCamera *camera, const Input *input, double scale_x, double scale_y,
    double x, double y)
{
  camera->to_picture = cts_homography_of (cts_matrix_stretch (
      scale_x, scale_y, input->corner[0] + x, input->corner[1] + y));
}

static gboolean
init_flat (CtsCamera *camera, const Input *input, GError **error)
{
  const double scale = input->size[0] / 2 / tan (input->half);

  camera->limit = 1e4f;
  place (camera, input, scale, scale * input->par, input->size[0] / 2,
      input->size[1] / 2);
  return input->degrees < 180 ||
      cts_refuse (error,
          "input-fov is %g, and must be under 180 for a flat input",
          input->degrees);
}

/* A whole turn reaches from pole to pole, whatever the frame's shape. */
static gboolean
init_equirect (
    CtsCamera *camera, const Input *input, G_GNUC_UNUSED GError **error)
{
  const double across = input->size[0] / 2 / input->half,
               down = input->size[1] / CTS_PI;

  place (camera, input, across,
      input->degrees == 360 ? down : MAX (across * input->par, down),
      input->size[0] / 2, input->size[1] / 2);
  return TRUE;
}

/* The x, y and radius of lens @i. By default it is inscribed in its share of
 * the picture. */
static void
find_circle (const Input *input, int i, double circle[3])
{
  const double width = input->size[0] / input->projection->n_circles;
  const double inscribed[3] = { width * (i + .5), input->size[1] / 2,
    MIN (width * input->par, input->size[1]) / 2 };

  for (int k = 0; k < 3; k++)
    circle[k] = input->circles->count ? input->circles->values[3 * i + k]
                                      : inscribed[k];
}

static gboolean
init_fisheye (
    CtsCamera *camera, const Input *input, G_GNUC_UNUSED GError **error)
{
  double circle[3];
  float slope;

  for (int i = 0; i < 4; i++)
    camera->distortion[i] = input->projection->distortion[i];
  camera->limit = (float) input->half;
  find_circle (input, 0, circle);
  const double scale = circle[2] /
      cts_fisheye_radius (camera->distortion, camera->limit, &slope);
  place (camera, input, scale / input->par, scale, circle[0], circle[1]);
  return TRUE;
}

/* The lenses are blended only as far as the picture holds both. */
static gboolean
init_dual_fisheye (
    CtsCamera *camera, const Input *input, G_GNUC_UNUSED GError **error)
{
  double limit = input->half, circle[3];

  for (int i = 0; i < 2; i++) {
    find_circle (input, i, circle);
    const double room =
        MIN (MIN (circle[0], input->size[0] - circle[0]) * input->par,
            MIN (circle[1], input->size[1] - circle[1]));
    limit = MIN (limit, MAX (input->half * room / circle[2], CTS_PI / 2));
    camera->circles[i][0] =
        (float) ((circle[0] - input->size[0] / 2) * input->par);
    camera->circles[i][1] = (float) (circle[1] - input->size[1] / 2);
    camera->circles[i][2] = (float) (circle[2] / input->half);
  }
  camera->limit = (float) limit;
  place (
      camera, input, 1 / input->par, 1, input->size[0] / 2, input->size[1] / 2);
  return TRUE;
}

static void
add_face (CtsCube *cube, uint32_t cell, const char *axes)
{
  const uint32_t face = 2u * (uint32_t) (axes[1] - 'x') + (axes[0] == '-');
  const uint32_t turn = (axes[3] == '-' ? CTS_FACE_MIRRORS_X : 0) |
      (axes[6] == '-' ? CTS_FACE_MIRRORS_Y : 0) |
      (axes[4] != (axes[1] == 'x' ? 'z' : 'x') ? CTS_FACE_TRANSPOSES : 0);

  cube->cells |= cell << 4 * face;
  cube->turns |= turn << 4 * face;
  cube->faces |= face << 4 * cell;
}

/* The edges of column or row @i, as FFmpeg's v360 has them. A plain cube's lie
 * between pixels. An equi-angular one's rows each have a margin of 2 pixels. */
static void
find_edges (const Input *input, int a, int i, double edges[2])
{
  const double size = input->size[a];

  for (int far = 0; far < 2; far++)
    if (!input->projection->is_equiangular)
      edges[far] = MIN (ceil (size * (i + far) / (3 - a)), size);
    else if (a == 0)
      edges[far] = 2 + (size - 4) * (i + far) / 3;
    else
      edges[far] = size * (i + far) / 2 + (far ? -2 : 2);
}

static gboolean
init_cube (CtsCamera *camera, const Input *input, GError **error)
{
  CtsCube *cube = &camera->cube;

  cube->is_equiangular = input->projection->is_equiangular;
  for (uint32_t cell = 0; cell < 6; cell++)
    add_face (cube, cell, input->projection->cells[cell]);
  for (int a = 0; a < 2; a++)
    for (int i = 0; i < 3 - a; i++) {
      double edges[2];
      find_edges (input, a, i, edges);
      if (edges[1] - edges[0] < LEAST_FACE)
        return cts_refuse (error,
            "input-projection is a cube map, and a picture of %gx%g leaves its "
            "faces under %d pixels",
            input->size[0], input->size[1], LEAST_FACE);
      cube->centres[a][i] =
          (float) (input->corner[a] + (edges[0] + edges[1]) / 2);
      cube->halves[a][i] = (float) ((edges[1] - edges[0]) / 2);
    }
  camera->to_picture = cts_homography_of (CTS_MATRIX_IDENTITY);
  return TRUE;
}

/* clang-format off */
static const Projection projections[] = {
  [CTS_INPUT_FLAT] = { CTS_SENSOR_PINHOLE, 90, .init = init_flat },
  [CTS_INPUT_EQUIRECT] = { CTS_SENSOR_EQUIRECT, 360, .init = init_equirect },
  [CTS_INPUT_FISHEYE] = { CTS_SENSOR_FISHEYE, 180, init_fisheye, .n_circles = 1 },
  [CTS_INPUT_DUAL_FISHEYE] = { CTS_SENSOR_DUAL_FISHEYE, 180, init_dual_fisheye, .n_circles = 2 },
  /* Taylor's series of 2 sin (theta / 2), within 4e-6 up to half a turn. */
  [CTS_INPUT_EQUISOLID] = { CTS_SENSOR_FISHEYE, 180, init_fisheye, .n_circles = 1,
    .distortion = { -1.f / 24, 1.f / 1920, -1.f / 322560, 1.f / 92897280 } },
  [CTS_INPUT_CUBEMAP] = { CTS_SENSOR_CUBE, 0, init_cube,
    .cells = { "+x -z +y", "-x +z +y", "-y +x +z",
               "+y +x -z", "+z +x +y", "-z -x +y" } },
  [CTS_INPUT_EAC] = { CTS_SENSOR_CUBE, 0, init_cube, .is_equiangular = true,
    .cells = { "-x +z +y", "+z +x +y", "+x -z +y",
               "+y -z -x", "-z -y -x", "-y +z -x" } },
};
/* clang-format on */

int
cts_sensor_count_circles (CtsInputProjection projection)
{
  return projections[projection].n_circles;
}

gboolean
cts_sensor_init (CtsCamera *camera, const CtsSettings *settings,
    const CtsPicture *picture, GError **error)
{
  const Projection *projection = &projections[settings->input_projection];
  const double degrees =
      settings->input_fov ? settings->input_fov : projection->default_fov;
  Input input = { .projection = projection,
    .circles = &settings->input_circle,
    .degrees = degrees,
    .half = degrees * CTS_PI / 360,
    .par = picture->par };

  for (int a = 0; a < 2; a++) {
    input.size[a] = picture->size[a];
    input.corner[a] = picture->start[a] - (picture->lo[a] + picture->hi[a]) / 2;
  }
  if (settings->input_fov && !projection->default_fov)
    return cts_refuse (
        error, "input-fov cannot be set where input-projection is a cube map");
  if (projection->sensor == CTS_SENSOR_CUBE &&
      settings->texture_memory == CTS_TEXTURE_MIPMAP)
    return cts_refuse (error,
        "input-projection is a cube map, and texture-memory=mipmap would mix "
        "faces that do not adjoin");
  camera->sensor = projection->sensor;
  return projection->init (camera, &input, error);
}
