/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a pass writes only luma or chroma, the colour matrix leaves fewer
 * channels to filter if it comes between the two directions. */
#pragma once

#include "device/scale/finish.cuh"

/* Its results are rounded to the middles of cells, so each stays on its side of
 * the tie between two codes. With dither they are rounded to the cells' edges,
 * so that whole codes do not move. */
class Mix
{
  static constexpr float CELLS = 16; /* in a code */

  float factors[3][4]; /* by the output's component, then the input's place */
  float biases[3];
  float preround, grid; /* adding and subtracting these rounds */

public:
  static bool serves (const CtsStep *step)
  {
    return (step->n_passes > 1 || !step->out.format->components[1].bits) &&
        step->passes[0].sources[CTS_SOURCE_MAIN].count == 3 &&
        !step->color.isolates && !step->color.float_bits;
  }

  /* Takes the matrix from @finish, but for its offsets. Results are codes times
   * @scale, and the weights that follow have @weight_scale. @place_of (c) is
   * where apply() finds component c. */
  template <typename PlaceOf>
  void init (const CtsStep *step, float scale, float weight_scale,
      Finish *finish, PlaceOf place_of)
  {
    const CtsColor &color = step->color;
    const float middle = .5f * (color.max[0] + 1 + !color.dither / CELLS);
    CtsColor &rest = finish->io.color;

    preround = color.preround;
    grid = 0x1.8p23f * scale / CELLS;
    rest.preround = 0;
    for (int c = 0; c < 3; c++) {
      const float offset = color.matrix[c][3] * color.max[0];
      rest.border[c] = 0;
      for (int k = 0; k < 3; k++) {
        const float factor = color.matrix[c][k] * color.max[0];
        factors[c][place_of (k)] = factor * scale;
        rest.border[c] += factor * color.border[k];
      }
      biases[c] = (offset - middle) * scale;
      rest.matrix[c][c] = 1 / color.max[0];
      finish->gains[c] = 1 / (weight_scale * scale);
      finish->centres[c] = middle - offset;
    }
  }

  /* Lets apply() take sums that need no rounding, of which 1 is @gain codes. */
  void take_sums (float gain)
  {
    for (int k = 0; k < 12; k++)
      factors[k / 4][k % 4] *= gain;
  }

  /* As cts_pixel_preround() leaves it. */
  __device__ __forceinline__ float to_code (float sum, float gain) const
  {
    return (sum * gain + preround) - preround;
  }

  /* The output's component @c. @code (place) gives the input's. */
  template <int PLACES, typename Code>
  __device__ __forceinline__ float apply (int c, Code code) const
  {
    float value = biases[c];
#pragma unroll
    for (int place = 0; place < PLACES; place++)
      value += factors[c][place] * code (place);
    return (value + grid) - grid;
  }
};
