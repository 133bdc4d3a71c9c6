/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Little-endian words of 1 to 4 bytes, at any alignment. */
#pragma once

#include <string.h>

#include "plan/portable.h"

CTS_INLINE uint32_t
cts_word_read (const guint8 *at, int size_bytes)
{
  uint16_t half;
  uint32_t whole;
  switch (size_bytes) {
    case 1:
      return at[0];
    case 2:
      memcpy (&half, at, sizeof half);
      return GUINT16_FROM_LE (half);
    case 3:
      return at[0] | at[1] << 8 | at[2] << 16;
    default:
      memcpy (&whole, at, sizeof whole);
      return GUINT32_FROM_LE (whole);
  }
}

CTS_INLINE void
cts_word_write (guint8 *at, int size_bytes, uint32_t word)
{
  const uint16_t half = GUINT16_TO_LE ((uint16_t) word);
  const uint32_t whole = GUINT32_TO_LE (word);
  switch (size_bytes) {
    case 1:
      at[0] = (guint8) word;
      break;
    case 2:
      memcpy (at, &half, sizeof half);
      break;
    case 3:
      /* As three bytes, which the compiler can vectorise. */
      at[0] = (guint8) word;
      at[1] = (guint8) (word >> 8);
      at[2] = (guint8) (word >> 16);
      break;
    default:
      memcpy (at, &whole, sizeof whole);
  }
}
