/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds keys in a document by any of their spellings, and reads numbers. */
#pragma once

#include "files/calibration/spellings.h"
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
gboolean cts_lookup (const CtsScope *scope, CtsKey key,
    gboolean (*accept) (const CtsNode *node), const CtsNode **found,
    GError **error);

/* Looks in each scope from that one outwards. */
gboolean cts_lookup_shared (
    const CtsScope *scope, CtsKey key, const CtsNode **found, GError **error);

/* Whether it is a list, a line of numbers, or a map in the form of OpenCV's and
 * ROS's matrices. */
gboolean cts_node_is_array (const CtsNode *node);
gboolean cts_node_is_scalar (const CtsNode *node);

/* Whether @node, which may be NULL, is one of the space-separated @words. */
gboolean cts_node_says (const CtsNode *node, const char *words);

typedef struct {
  int count;
  double at[CTS_MAX_VALUES];
} CtsValues;

/* Reads a number, a list, a list of rows, or a map with rows, cols and data.
 * Errors name the key and the line. */
gboolean cts_node_get_values (
    const CtsNode *node, CtsValues *values, GError **error);
gboolean cts_node_get_number (
    const CtsNode *node, double *value, GError **error);

gboolean cts_values_are_zero (const CtsValues *values, int from);
