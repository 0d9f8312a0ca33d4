// Case-insensitive comparison, and spelling suggestions by edit distance.
#include "spelling.h"

enum {
    MAX_WORD_LENGTH = 64, // longer words get no suggestion
    MAX_EDIT_DISTANCE = 4
};

static bool same_letter(char a, char b) {
    return gsys_ascii_lower(a) == gsys_ascii_lower(b);
}

bool gsys_equal_ignoring_case(const char *a, const char *b) {
    for (; *a && same_letter(*a, *b); a++, b++) continue;
    return *a == *b;
}

// The restricted Damerau-Levenshtein distance: how many letters must be inserted, deleted, replaced or
// swapped with a neighbour to turn `a` into `b`. Only the last three rows of the table are kept.
static uint32_t edit_distance(const char *a, uint32_t a_length, const char *b, uint32_t b_length) {
    GSYS_ASSERT(b_length <= MAX_WORD_LENGTH);
    uint32_t rows[3][MAX_WORD_LENGTH + 1] = {{0}};
    for (uint32_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (uint32_t i = 1; i <= a_length; i++) {
        uint32_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (uint32_t j = 1; j <= b_length; j++) {
            uint32_t by_replacing = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
            uint32_t by_inserting_or_deleting = GSYS_MIN(above[j], row[j - 1]) + 1;
            row[j] = GSYS_MIN(by_replacing, by_inserting_or_deleting);
            bool is_swap =
                i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]);
            if (is_swap) row[j] = GSYS_MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void gsys_suggestion_consider(gsys_suggestion *suggestion, const char *known) {
    size_t typed_length = strlen(suggestion->typed), known_length = strlen(known);
    size_t longer = GSYS_MAX(typed_length, known_length), shorter = GSYS_MIN(typed_length, known_length);
    size_t allowed = GSYS_MIN(longer / 3, MAX_EDIT_DISTANCE);
    if (longer > MAX_WORD_LENGTH || longer - shorter > allowed) return;
    uint32_t distance =
        edit_distance(suggestion->typed, (uint32_t)typed_length, known, (uint32_t)known_length);
    if (distance > allowed || (suggestion->best && distance >= suggestion->distance)) return;
    suggestion->best = known;
    suggestion->distance = distance;
}
