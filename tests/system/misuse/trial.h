// A trial is one call of a public function. Its arguments are valid, except for at most one mutated value.
//
// The generated code passes each value in turn to a mutate_ function. That function adds its number of
// possible mutations to `mutation_count`, and applies the one whose number is `selected_mutation`. So a valid
// call counts a function's mutations.
#ifndef MISUSE_TRIAL_H
#define MISUSE_TRIAL_H

#include "scene.h"

#define VALID_CALL UINT32_MAX

typedef struct call_trial call_trial;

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

typedef struct api_function {
    const char *name;
    uint32_t form; // of its valid call, from 0
    enum subsystem_number subsystem;
    unsigned traits;
    void (*prepare)(call_trial *);
    void (*attempt)(call_trial *);
    void (*inside)(call_trial *); // makes the attempt from a callback
} api_function;

extern const api_function functions[];
extern const uint32_t function_count;

struct call_trial {
    test_scene *scene;
    const api_function *function;
    uint32_t selected_mutation, mutation_count;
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
    uint64_t allocations; // made by the call

    bool digests_answer;
    bool saw_items;  // an output span was not empty
    uint64_t answer; // a digest of the outputs
};

#define LABEL_SIZE 160

enum role {
    NUMBER,
    COUNT, // of an array that is passed
    STRIDE,
    FLAGS,
    RESERVED
};

void mutate_u8(call_trial *trial, const char *name, uint8_t *value);
void mutate_u32(call_trial *trial, const char *name, uint32_t *value, enum role role);
void mutate_u64(call_trial *trial, const char *name, uint64_t *value, enum role role);
void mutate_i32(call_trial *trial, const char *name, int32_t *value);
void mutate_i64(call_trial *trial, const char *name, int64_t *value);
void mutate_float(call_trial *trial, const char *name, float *value);
void mutate_double(call_trial *trial, const char *name, double *value);
void mutate_handle(call_trial *trial, const char *name, uint64_t *handle, uint64_t stale);
void mutate_text(call_trial *trial, const char *name, const char **text);
void mutate_size(call_trial *trial, const char *name, void *sized, uint32_t size, uint32_t short_size);
bool mutates_pointer(call_trial *trial, const char *name);

typedef struct shape {
    uint64_t count, stride, item_size;
} shape;

// Allocates an array of exactly the `needed` shape. An input repeats the items of `source`, and an output is
// zeroed. The length always matches the shape: a huge array is mapped address space, or NULL if even that is
// unavailable.
void *make_array(call_trial *trial, const void *source, bool is_input, shape original, shape needed);
void free_arrays(call_trial *trial);

// Whether an array has an item, and no value has been mutated yet.
bool can_mutate_items(const call_trial *trial, const void *items, shape original);
const void *last_item(const void *items, shape original);

void begin_call(call_trial *trial);
void end_call(call_trial *trial, gsys_result result, bool has_answer);

// These add an output to the answer.
void digest_bytes(call_trial *trial, const void *bytes, uint64_t size);
void digest_text(call_trial *trial, const char *text);
void digest_gsys_span(call_trial *trial, const gsys_span *span);

void inside_state(call_trial *trial);
void inside_parent(call_trial *trial);
void inside_result(call_trial *trial);

#endif
