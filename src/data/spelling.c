// Matching words as people type them: in any letter case, and with slips.
#include "spelling.h"

enum {
    LONGEST_WORD = 64
};

bool gsys_equal_ignoring_case(const char *a, const char *b) {
    for (; *a && gsys_ascii_lower(*a) == gsys_ascii_lower(*b); a++, b++) continue;
    return *a == *b;
}

// How many letters must be added, dropped, changed or swapped with a neighbour to turn `a` into `b`.
static uint32_t edit_distance(const char *a, uint32_t a_length, const char *b, uint32_t b_length) {
    uint32_t rows[3][LONGEST_WORD + 1] = {{0}};
    for (uint32_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (uint32_t i = 1; i <= a_length; i++) {
        uint32_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (uint32_t j = 1; j <= b_length; j++) {
            uint32_t best = above[j - 1] + (gsys_ascii_lower(a[i - 1]) != gsys_ascii_lower(b[j - 1]));
            best = GSYS_MIN(best, GSYS_MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && gsys_ascii_lower(a[i - 1]) == gsys_ascii_lower(b[j - 2]) &&
                gsys_ascii_lower(a[i - 2]) == gsys_ascii_lower(b[j - 1])) {
                best = GSYS_MIN(best, two_above[j - 2] + 1);
            }
            row[j] = best;
        }
    }
    return rows[a_length % 3][b_length];
}

void gsys_suggestion_consider(gsys_suggestion *suggestion, const char *known) {
    size_t typed_length = strlen(suggestion->typed), known_length = strlen(known);
    size_t longer = GSYS_MAX(typed_length, known_length), allowed = GSYS_MIN(longer / 3, 4);
    if (longer > LONGEST_WORD || longer - GSYS_MIN(typed_length, known_length) > allowed) return;
    uint32_t distance =
        edit_distance(suggestion->typed, (uint32_t)typed_length, known, (uint32_t)known_length);
    if (distance > allowed || (suggestion->best && distance >= suggestion->distance)) return;
    suggestion->best = known;
    suggestion->distance = distance;
}
