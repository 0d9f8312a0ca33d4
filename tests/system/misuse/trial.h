// A trial is one call of a public function: with valid arguments, but for at most one spoilt value.
//
// The generated code offers each value in turn to a spoil_ function, which counts the ways to spoil it and
// applies the one whose number is `wanted`. So a valid call tells how many ways a function has.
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
    enum district_number district;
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
    uint64_t refused_allocation; // counted from the start of the call
    char *label;                 // what was spoilt, and how
    bool must_fail, lends_no_arrays;

    struct loan {
        void *block;
        size_t mapped_size; // 0 if it is from the heap
    } loans[96];
    uint32_t loan_count;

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

void spoil_u8(trial *t, const char *name, uint8_t *value);
void spoil_u32(trial *t, const char *name, uint32_t *value, enum role role);
void spoil_u64(trial *t, const char *name, uint64_t *value, enum role role);
void spoil_i32(trial *t, const char *name, int32_t *value);
void spoil_i64(trial *t, const char *name, int64_t *value);
void spoil_float(trial *t, const char *name, float *value);
void spoil_double(trial *t, const char *name, double *value);
void spoil_handle(trial *t, const char *name, uint64_t *handle, uint64_t stale);
void spoil_text(trial *t, const char *name, const char **text);
void spoil_size(trial *t, const char *name, void *sized, uint32_t size, uint32_t short_size);
bool spoils_pointer(trial *t, const char *name);

typedef struct shape {
    uint64_t count, stride, item_size;
} shape;

// Memory of just the `wanted` shape, filled with the items of `source` over and over, or zeros for an output.
// A length is never a lie: a vast array is address space, and one that cannot be had is NULL.
void *lend(trial *t, const void *source, bool is_input, shape had, shape wanted);
void take_back_loans(trial *t);

// Whether an array has an item, and nothing is spoilt yet.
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
