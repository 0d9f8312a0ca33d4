// The entry points for libFuzzer. FUZZ_TARGET names the target. If FUZZ_SEEDS names a folder, the seeds are
// first written there.
//
// Most of libFuzzer's own mutations shift every later field or break the syntax, and are refused at once. So
// most mutations here change one field in place, or one whole JSON value.
#include "system/fuzz/fuzz.h"

#include <stdio.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

// Not the library's generator, whose code would count towards coverage.
static unsigned rng;

static size_t below(size_t bound) {
    return (size_t)rand_r(&rng) % bound;
}

// ---- Binary data ----

static void change_a_field(uint8_t *bytes, size_t size) {
    // The extreme integers; and as floats and doubles: NaN, infinity, the greatest, 1e20 and a negative.
    static const uint64_t edges[] = {0,
                                     0xFFFFFFFF,
                                     0xFFFFFFFE,
                                     0x7FFFFFFF,
                                     0x80000000,
                                     0x7FC00000,
                                     0x7F800000,
                                     0x7F7FFFFF,
                                     0x60AD78EC,
                                     0xBF800000,
                                     0xFFFF,
                                     UINT64_MAX,
                                     UINT64_MAX - 20,
                                     INT64_MAX,
                                     (uint64_t)1 << 63,
                                     0x7FF0000000000000,
                                     0x7FEFFFFFFFFFFFFF,
                                     0x4415AF1D78B58C40,
                                     0xBFF0000000000000};
    uint8_t *field = bytes + 1 + below(size - 8);
    uint64_t edge = edges[below(COUNT_OF(edges))];
    switch (below(6)) {
    case 0: *field = (uint8_t)below(17); break;
    case 1: *field = (uint8_t)(*field + 2 * below(2) - 1); break;
    case 2: *field ^= (uint8_t)(1 << below(8)); break;
    case 3: memmove(field, bytes + 1 + below(size - 8), (size_t)4 << below(2)); break;
    default: memcpy(field, &edge, edge > UINT32_MAX ? 8 : 4);
    }
}

// ---- Text ----

static char words[512][40] = {"null",
                              "true",
                              "false",
                              "0",
                              "1",
                              "-1",
                              "2",
                              "0.5",
                              "1e-30",
                              "1e15",
                              "1e38",
                              "65536",
                              "4294967295",
                              "9223372036854775807",
                              "-9223372036854775808",
                              "\"\"",
                              "[]",
                              "{}",
                              "[0, 0]"};
static size_t word_count;

// Adds a dictionary's quoted words, which it writes as "\"word\"".
static void read_words(const char *path) {
    char *dictionary = read_test_file(path, NULL), word[32];
    require(dictionary);
    while (words[word_count][0]) word_count++;
    for (const char *cursor = dictionary;
         (cursor = strstr(cursor, "\n\"\\\"")) != NULL && word_count < COUNT_OF(words); cursor++) {
        if (sscanf(cursor + 4, "%31[^\\]", word) == 1)
            snprintf(words[word_count++], sizeof *words, "\"%s\"", word);
    }
    free(dictionary);
}

typedef struct extent {
    size_t start, size;
} extent;

// Some key or value, or with `whole` some member or item. In text that is not JSON it is any run of bytes.
static extent pick_part(const uint8_t *text, size_t size, bool whole) {
    size_t start = 1 + below(size - 1), end;
    while (start < size && !strchr(whole ? "{[," : "{[,:", text[start - 1])) start++;
    int depth = 0;
    for (end = start; end < size; end++) {
        depth += (text[end] == '{' || text[end] == '[') - (text[end] == '}' || text[end] == ']');
        if (depth < 0 || (depth == 0 && (text[end] == ',' || (text[end] == ':' && !whole)))) break;
    }
    return (extent){start, end - start};
}

static size_t change_a_value(uint8_t *text, size_t size, size_t capacity) {
    char fresh[1024];
    size_t how = below(8);
    extent old = pick_part(text, size, how < 3), other = pick_part(text, size, how < 2);
    const char *word = words[below(word_count)], *copy = (const char *)text + other.start;
    int length = 0, copied = (int)other.size;
    if (how == 0)
        old.size += old.start + old.size < size && text[old.start + old.size] == ','; // drops a member
    if (how == 1 || how == 2) old.size = 0;
    if (how == 1) length = snprintf(fresh, sizeof fresh, "%.*s,", copied, copy);
    if (how == 2) length = snprintf(fresh, sizeof fresh, "%s:%.*s,", word, copied, copy);
    if (how == 3) length = snprintf(fresh, sizeof fresh, "{%s:%.*s}", word, copied, copy);
    if (how == 4 || how == 5) length = snprintf(fresh, sizeof fresh, "%.*s", copied, copy);
    if (how >= 6) length = snprintf(fresh, sizeof fresh, "%s", word);
    size_t added = (size_t)length, rest = size - old.start - old.size;
    if (added >= sizeof fresh || old.start + added + rest > capacity) return size;
    memmove(text + old.start + added, text + old.start + old.size, rest);
    memcpy(text + old.start, fresh, added);
    return old.start + added + rest;
}

// ---- The calls that libFuzzer makes ----

static const fuzz_target *chosen;

static void write_seed(const uint8_t *bytes, size_t size) {
    static uint32_t count;
    char path[1024];
    snprintf(path, sizeof path, "%s/seed-%u", getenv("FUZZ_SEEDS"), count++);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    for (const fuzz_target *const *target = fuzz_targets; name && *target; target++) {
        if (strcmp((*target)->name, name) == 0) chosen = *target;
    }
    if (!chosen) {
        fputs("FUZZ_TARGET must name a target\n", stderr);
        exit(2);
    }
    if (chosen->words) read_words(chosen->words);
    if (getenv("FUZZ_SEEDS")) chosen->make_seeds(write_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    run_target(chosen, bytes, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned number) {
    rng = number;
    if (size < 16 || below(chosen == &json_target ? 2 : 5) == 0)
        return LLVMFuzzerMutate(bytes, size, capacity);
    if (chosen->words) return change_a_value(bytes, size, capacity);
    change_a_field(bytes, size);
    return size;
}
