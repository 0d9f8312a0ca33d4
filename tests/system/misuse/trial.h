// A trial is one call of a public function. Its arguments are valid, except for at most one mutated value.
//
// The generated code passes each value in turn to a mutate_ function. That function adds its number of
// possible mutations to `offered`, and applies the one whose number is `wanted`. So a valid call counts a
// function's mutations.
#ifndef MISUSE_TRIAL_H
#define MISUSE_TRIAL_H

#include "scene.h"

#define VALID_CALL UINT32_MAX

typedef struct trial trial;

enum trait {
    BARE = 1, // these six are explained in valid.txt
    LINEAR = 2,
    PARTIAL = 4,
    ZERO = 8,
    CHANGES = 16,
    TOLERANT = 32,
    GIVES_RESULT = 64,
    ANSWERS = 128 // it has an output, which depends only on what a save holds
};

typedef struct function {
    const char *name;
    uint32_t form; // of its valid call, from 0
    enum subsystem_number subsystem;
    unsigned traits;
    void (*first)(trial *);
    void (*attempt)(trial *);
    void (*inside)(trial *); // makes the attempt from a callback
} function;

extern const function functions[];
extern const uint32_t function_count;

struct trial {
    scene *scene;
    const function *function;
    uint32_t wanted, offered;
    uint64_t failing_allocation; // counted from the start of the call
    char *label;                 // what was mutated, and how
    bool must_fail, passes_null_arrays;

    struct trial_array {
        void *block;
        size_t mapped_size; // 0 if it is from the heap
    } arrays[96];
    uint32_t array_count;

    gsys_result result;
    bool was_called, has_answer;
    uint64_t allocations; // that the call asked for

    bool notes_answer, saw_items; // of a span
    uint64_t answer;              // a digest of the outputs
};

#define LABEL_SIZE 160

enum role {
    NUMBER,
    COUNT, // of an array that is passed
    STRIDE,
    FLAGS,
    RESERVED
};

void mutate_u8(trial *t, const char *name, uint8_t *value);
void mutate_u32(trial *t, const char *name, uint32_t *value, enum role role);
void mutate_u64(trial *t, const char *name, uint64_t *value, enum role role);
void mutate_i32(trial *t, const char *name, int32_t *value);
void mutate_i64(trial *t, const char *name, int64_t *value);
void mutate_float(trial *t, const char *name, float *value);
void mutate_double(trial *t, const char *name, double *value);
void mutate_handle(trial *t, const char *name, uint64_t *handle, uint64_t stale);
void mutate_text(trial *t, const char *name, const char **text);
void mutate_size(trial *t, const char *name, void *sized, uint32_t size, uint32_t short_size);
bool mutates_pointer(trial *t, const char *name);

typedef struct shape {
    uint64_t count, stride, item_size;
} shape;

// Allocates an array of exactly the `wanted` shape. An input repeats the items of `source`, and an output is
// zeroed. The length is always honest: a huge array is mapped address space, or NULL if even that is
// unavailable.
void *make_array(trial *t, const void *source, bool is_input, shape had, shape wanted);
void free_arrays(trial *t);

// Whether an array has an item, and nothing is mutated yet.
bool is_open(const trial *t, const void *items, shape had);
const void *last_item(const void *items, shape had);

void begin_call(trial *t);
void end_call(trial *t, gsys_result result, bool has_answer);

// These add an output to the answer.
void note_bytes(trial *t, const void *bytes, uint64_t size);
void note_text(trial *t, const char *text);
void note_gsys_span(trial *t, const gsys_span *span);

void inside_state(trial *t);
void inside_parent(trial *t);
void inside_result(trial *t);

#endif
