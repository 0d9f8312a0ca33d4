// Matching words as people type them: in any letter case, and with typing mistakes.
#ifndef GSYS_DATA_SPELLING_H
#define GSYS_DATA_SPELLING_H

#include "core/compiler.h"

// tolower for ASCII letters alone, whatever the locale.
static inline int gsys_ascii_lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

// Whether two strings are equal but for the case of ASCII letters.
bool gsys_equal_ignoring_case(const char *a, const char *b);

// Finds a "did you mean" suggestion for a mistyped word. Set `typed`, pass each known word to
// gsys_suggestion_consider, and then read `best`.
typedef struct gsys_suggestion {
    const char *typed;
    const char *best;  // NULL while none is close enough
    uint32_t distance; // the edit distance from `typed` to `best`
} gsys_suggestion;

void gsys_suggestion_consider(gsys_suggestion *suggestion, const char *known);

#endif
