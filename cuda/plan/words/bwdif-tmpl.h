/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bwdif filter: a vertical interpolation, held near the mean of the fields
 * before and after where little moves.
 *
 * Defines BWDIF for the type SAMPLES, which is an integer or a vector of them.
 * WEIGH sums three terms in 2^-15ths and two in 2^-13ths, and rounds down. */

/* The missing sample, from each field's taps. */
CTS_INLINE SAMPLES
BWDIF (SAMPLES at[CTS_N_FIELDS][CTS_FIELD_TAPS], SAMPLES max, bool alone)
{
  const int fine_weights[3] = { 5570, -3801, 1016 };
  const SAMPLES zero = max & 0, above = at[2][1], below = at[2][2];
  const SAMPLES change = GAP (at[1][2], at[3][2]);
  SAMPLES both[CTS_FIELD_TAPS];

  CTS_UNROLL
  for (int t = 0; t < CTS_FIELD_TAPS; t++)
    both[t] = at[1][t] + at[3][t];

  /* At an edge that is steeper than the change, the other fields add detail. */
  const SAMPLES edge = alone ? zero : GAP (above, below);
  const SAMPLES fine[3] = { IF_ABOVE (edge, change, both[2]),
    IF_ABOVE (edge, change, both[1] + both[3]),
    IF_ABOVE (edge, change, both[0] + both[4]) };
  const SAMPLES eased = IF_ABOVE (edge, change, zero + 768);
  const SAMPLES guess = WEIGH (fine, fine_weights, above + below, 5077 - eased,
      at[2][0] + at[2][3], eased - 981);
  const SAMPLES positive = MOST (guess, zero);
  if (alone)
    return LEAST (positive, max);

  const SAMPLES before = GAP (at[0][0], above) + GAP (at[0][1], below);
  const SAMPLES after = GAP (at[4][0], above) + GAP (at[4][1], below);
  const SAMPLES around = MOST (before, after);
  const SAMPLES mean = both[2] >> 1, motion = MOST (change, around) >> 1;

  /* A mean that would stand out from the rows around it is a comb. */
  const SAMPLES over = (both[1] >> 1) - above, under = (both[3] >> 1) - below;
  const SAMPLES rise = mean - MOST (above, below),
                rise_beyond = MOST (over, under);
  const SAMPLES fall = LEAST (above, below) - mean,
                fall_beyond = -LEAST (over, under);
  const SAMPLES peak = LEAST (rise, rise_beyond),
                trough = LEAST (fall, fall_beyond);
  const SAMPLES comb = MOST (peak, trough);
  const SAMPLES leeway = IF_ABOVE (motion, zero, MOST (motion, comb));

  const SAMPLES raised = MOST (positive, mean - leeway);
  const SAMPLES ceiling = LEAST (mean + leeway, max);
  return LEAST (raised, ceiling);
}

#undef BWDIF
#undef SAMPLES
#undef LEAST
#undef MOST
#undef GAP
#undef IF_ABOVE
#undef WEIGH
