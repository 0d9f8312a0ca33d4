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

static size_t random_below(size_t bound) {
    return (size_t)rand_r(&rng) % bound;
}

// ---- Binary data ----

static void change_a_field(uint8_t *bytes, size_t size) {
    // The extreme integers; and as floats and doubles: NaN, infinity, the greatest, 1e20 and a negative.
    static const uint64_t extremes[] = {0,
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
    uint8_t *field = bytes + 1 + random_below(size - 8);
    uint64_t extreme = extremes[random_below(COUNT_OF(extremes))];
    switch (random_below(6)) {
    case 0: *field = (uint8_t)random_below(17); break;
    case 1: *field = (uint8_t)(*field + 2 * random_below(2) - 1); break;
    case 2: *field ^= (uint8_t)(1 << random_below(8)); break;
    case 3: memmove(field, bytes + 1 + random_below(size - 8), (size_t)4 << random_below(2)); break;
    default: memcpy(field, &extreme, extreme > UINT32_MAX ? 8 : 4);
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

// Picks a random key or value, or with `is_whole_member` a random member or item. In text that is not JSON it
// is any run of bytes.
static extent pick_part(const uint8_t *text, size_t size, bool is_whole_member) {
    size_t start = 1 + random_below(size - 1), end;
    while (start < size && !strchr(is_whole_member ? "{[," : "{[,:", text[start - 1])) start++;
    int depth = 0;
    for (end = start; end < size; end++) {
        bool opens = text[end] == '{' || text[end] == '[';
        bool closes = text[end] == '}' || text[end] == ']';
        bool separates = text[end] == ',' || (text[end] == ':' && !is_whole_member);
        depth += opens - closes;
        if (depth < 0 || (depth == 0 && separates)) break;
    }
    return (extent){start, end - start};
}

// The first three work on whole members or items. The last two kinds have two numbers each, which makes them
// twice as likely.
enum text_mutation {
    DROP_MEMBER,
    INSERT_COPIED_MEMBER,
    INSERT_NEW_MEMBER,
    REPLACE_WITH_OBJECT,
    REPLACE_WITH_COPY,
    REPLACE_WITH_WORD = REPLACE_WITH_COPY + 2,
    TEXT_MUTATIONS = REPLACE_WITH_WORD + 2
};

static size_t change_a_value(uint8_t *text, size_t size, size_t capacity) {
    char replacement[1024];
    size_t mutation = random_below(TEXT_MUTATIONS);
    extent old = pick_part(text, size, mutation <= INSERT_NEW_MEMBER);
    extent other = pick_part(text, size, mutation <= INSERT_COPIED_MEMBER);
    const char *word = words[random_below(word_count)], *copy = (const char *)text + other.start;
    int length = 0, copy_size = (int)other.size;
    if (mutation == DROP_MEMBER) {
        size_t end = old.start + old.size;
        if (end < size && text[end] == ',') old.size++;
    } else if (mutation == INSERT_COPIED_MEMBER) {
        old.size = 0;
        length = snprintf(replacement, sizeof replacement, "%.*s,", copy_size, copy);
    } else if (mutation == INSERT_NEW_MEMBER) {
        old.size = 0;
        length = snprintf(replacement, sizeof replacement, "%s:%.*s,", word, copy_size, copy);
    } else if (mutation == REPLACE_WITH_OBJECT) {
        length = snprintf(replacement, sizeof replacement, "{%s:%.*s}", word, copy_size, copy);
    } else if (mutation < REPLACE_WITH_WORD) {
        length = snprintf(replacement, sizeof replacement, "%.*s", copy_size, copy);
    } else {
        length = snprintf(replacement, sizeof replacement, "%s", word);
    }
    size_t added = (size_t)length, rest = size - old.start - old.size;
    if (added >= sizeof replacement || old.start + added + rest > capacity) return size;
    memmove(text + old.start + added, text + old.start + old.size, rest);
    memcpy(text + old.start, replacement, added);
    return old.start + added + rest;
}

// ---- The calls that libFuzzer makes ----

static const fuzz_target *chosen_target;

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
        if (strcmp((*target)->name, name) == 0) chosen_target = *target;
    }
    if (!chosen_target) {
        fputs("FUZZ_TARGET must name a target\n", stderr);
        exit(2);
    }
    if (chosen_target->dictionary_path) read_words(chosen_target->dictionary_path);
    if (getenv("FUZZ_SEEDS")) chosen_target->make_seeds(write_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    run_target(chosen_target, bytes, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned number) {
    rng = number;
    if (size < 16 || random_below(chosen_target == &json_target ? 2 : 5) == 0)
        return LLVMFuzzerMutate(bytes, size, capacity);
    if (chosen_target->dictionary_path) return change_a_value(bytes, size, capacity);
    change_a_field(bytes, size);
    return size;
}
