/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds keys in a document by any of their spellings, and reads numbers. */
#pragma once

#include "files/calibration/tree.h"

#define CTS_MAX_VALUES 16
/* Of a map: no look-up goes further. */
#define CTS_MAX_MEMBERS 1000

/* Where a camera's keys are. */
typedef struct CtsScope CtsScope;
struct CtsScope {
  const CtsNode *map;
  const char *mark; /* "1" for M1 and D1, "left" for left_K; or empty */
  const CtsScope *outer; /* where keys shared by cameras may be; or NULL */
};

/* Whether the folded @name is one of the space-separated @stems, with @mark
 * after it or, if that is a word, before it. */
gboolean cts_keys_matches (
    const char *name, const char *stems, const char *mark);

/* The first member of @map that matches, or NULL. Nulls do not count. */
const CtsNode *cts_keys_first (
    const CtsNode *map, const char *stems, const char *mark);

/* The same in one scope, among members that @accept (or NULL) takes. Fails if
 * two of them disagree. */
gboolean cts_lookup (const CtsScope *scope, const char *stems,
    gboolean (*accept) (const CtsNode *node), const CtsNode **found,
    GError **error);

/* Whether it is a list, or a map in the form of OpenCV's and ROS's matrices. */
gboolean cts_node_is_array (const CtsNode *node);

typedef struct {
  int count;
  double at[CTS_MAX_VALUES];
} CtsValues;

/* Reads a number, a list, a list of rows, or a map with rows, cols and data.
 * Errors name the key and the line. */
gboolean cts_node_get_values (
    const CtsNode *node, CtsValues *values, GError **error);
