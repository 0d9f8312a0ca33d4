// Matching words as people type them: in any letter case, and with typing mistakes.
#ifndef GSYS_DATA_SPELLING_H
#define GSYS_DATA_SPELLING_H

#include "core/compiler.h"

static inline int gsys_ascii_lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

// Whether two strings are equal but for the case of ASCII letters.
bool gsys_equal_ignoring_case(const char *a, const char *b);

// Finds the known word that a mistyped one most likely meant: offer each, then read `best`.
typedef struct gsys_suggestion {
    const char *typed;
    const char *best; // NULL while none is close enough
    uint32_t distance;
} gsys_suggestion;

void gsys_suggestion_consider(gsys_suggestion *suggestion, const char *known);

#endif
