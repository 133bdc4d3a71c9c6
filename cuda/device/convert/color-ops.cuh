/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* plan/color/apply.h on the GPU. A loop over the plan's list would have to load
 * every number in it. So each operation goes into a slot of one fixed sequence,
 * where its numbers are operands, and a bit says whether to run it. */
#pragma once

#include "device/kernel.h"
#include "plan/color/apply.h"

struct ColorSlot {
  CtsColorOpKind first, last;
};

/* Every list that a plan compiles is a subsequence of this. */
constexpr __host__ __device__ ColorSlot
color_slot (int index)
{
  constexpr ColorSlot slots[] = {
    { CTS_OP_MATRIX, CTS_OP_CLIPPED_MATRIX },
    { CTS_OP_UNPREMULTIPLY, CTS_OP_UNPREMULTIPLY },
    { CTS_OP_CLIP, CTS_OP_CLIP },
    { CTS_OP_ENCODE_POWER, CTS_OP_ENCODE_HLG },
    { CTS_OP_LUT_1D, CTS_OP_LUT_1D },
    { CTS_OP_TETRAHEDRAL, CTS_OP_TRILINEAR },
    { CTS_OP_CLIP, CTS_OP_CLIP },
    { CTS_OP_DECODE_PQ_QUICKLY, CTS_OP_DECODE_HLG },
    { CTS_OP_SYSTEM_GAMMA, CTS_OP_SYSTEM_GAMMA },
    { CTS_OP_MATRIX, CTS_OP_CLIPPED_MATRIX },
    { CTS_OP_TONE_MAP, CTS_OP_GAMUT_MAP },
    { CTS_OP_CLIPPED_MATRIX, CTS_OP_CLIPPED_MATRIX },
    { CTS_OP_SYSTEM_GAMMA, CTS_OP_SYSTEM_GAMMA },
    { CTS_OP_ENCODE_POWER, CTS_OP_ENCODE_HLG },
    { CTS_OP_PREMULTIPLY, CTS_OP_PREMULTIPLY },
  };
  return slots[index];
}

class ColorOps
{
  static constexpr int N_SLOTS = 15;

  CtsColorOp slots[N_SLOTS];
  uint32_t present; /* a bit for each kind of each slot */
  CtsColorTables tables;

  static constexpr __host__ __device__ int first_bit (int slot)
  {
    int bit = 0;
    for (int s = 0; s < slot; s++)
      bit += color_slot (s).last - color_slot (s).first + 1;
    return bit;
  }

  template <int FIRST, int END>
  __device__ __forceinline__ bool has_bits () const
  {
    static_assert (END <= 32);
    return present & (uint32_t) ((1ull << END) - (1ull << FIRST));
  }

  template <CtsColorOpKind KIND, int N>
  __device__ __forceinline__ void apply_op (
      const CtsColorOp &op, float (&pixels)[N][4], int count) const
  {
    if (KIND == CTS_OP_TRILINEAR && op.domain.interpolate) {
#pragma unroll
      for (int i = 0; i < N; i++) {
        float *pixel = pixels[i];
        auto at = [&] (int c) {
          return cts_lut_coordinate (&op.domain, c, pixel[c]) + .5f;
        };
        const float4 entry =
            tex3D<float4> (tables.cube, at (0), at (1), at (2));
        pixel[0] = entry.x;
        pixel[1] = entry.y;
        pixel[2] = entry.z;
      }
      return;
    }

    bool acts = KIND != CTS_OP_TONE_MAP && KIND != CTS_OP_GAMUT_MAP;
#pragma unroll
    for (int i = 0; i < N; i++)
      acts |= (i < count) & cts_tone_map_acts (&op.tone, pixels[i]);
    if (acts)
#pragma unroll
      for (int i = 0; i < N; i++)
        cts_color_op_apply (&op, KIND, tables.entries, pixels[i]);
  }

  /* For a slot that is in use, from its Kth kind on. */
  template <int SLOT, int K = 0, int N>
  __device__ __forceinline__ void apply_slot (
      float (&pixels)[N][4], int count) const
  {
    constexpr auto KIND = (CtsColorOpKind) (color_slot (SLOT).first + K);
    constexpr int BIT = first_bit (SLOT) + K;
    if constexpr (KIND == color_slot (SLOT).last)
      apply_op<KIND> (slots[SLOT], pixels, count);
    else if (has_bits<BIT, BIT + 1> ())
      apply_op<KIND> (slots[SLOT], pixels, count);
    else
      apply_slot<SLOT, K + 1> (pixels, count);
  }

  /* Slots that are seldom used are passed over together. */
  template <int FIRST, int... OTHERS, int N>
  __device__ __forceinline__ void apply_group (
      float (&pixels)[N][4], int count) const
  {
    constexpr int END = FIRST + 1 + sizeof...(OTHERS);
    if (!has_bits<first_bit (FIRST), first_bit (END)> ())
      return;
    if constexpr (END == FIRST + 1) {
      apply_slot<FIRST> (pixels, count);
    } else {
      apply_group<FIRST> (pixels, count);
      (apply_group<OTHERS> (pixels, count), ...);
    }
  }

public:
  void init (const CtsColorOps &ops, const CtsColorTables &own_tables)
  {
    tables = own_tables;
    for (int i = 0, slot = 0; i < ops.count; i++, slot++) {
      const CtsColorOpKind kind = ops.list[i].kind;
      while (kind < color_slot (slot).first || kind > color_slot (slot).last)
        slot++;
      slots[slot] = ops.list[i];
      present |= 1u << (first_bit (slot) + kind - color_slot (slot).first);
    }
  }

  /* Pixels without ALPHA have 1 there. Those from @count on are a row's
   * padding, which must not sway how the others are rounded. */
  template <bool ALPHA, int N>
  __device__ __forceinline__ void apply (float (&pixels)[N][4], int count) const
  {
    apply_slot<0> (pixels, count);
    if constexpr (ALPHA)
      apply_group<1, 2> (pixels, count);
    apply_group<3, 4, 5, 6> (pixels, count);
    apply_group<7> (pixels, count);
    apply_group<8, 9, 10> (pixels, count);
    apply_group<11, 12> (pixels, count);
    apply_group<13> (pixels, count);
    if constexpr (ALPHA)
      apply_group<14> (pixels, count);
  }
};
