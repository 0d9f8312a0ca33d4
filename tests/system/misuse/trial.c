// The mutations of each type of value, and memory for arrays of any length.
#define _DEFAULT_SOURCE // NOLINT(*-reserved-*): for MAP_ANONYMOUS
#include "trial.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>

// Counts `count` more mutations, and returns whether the selected one is among them.
static bool pick(call_trial *trial, uint32_t count, uint32_t *mutation) {
    *mutation = trial->selected_mutation - trial->mutation_count;
    trial->mutation_count += count;
    return trial->selected_mutation != VALID_CALL && *mutation < count;
}

#define MUTATE(trial, name, value, format, mutations)                                                        \
    do {                                                                                                     \
        uint32_t mutation;                                                                                   \
        if (!pick(trial, COUNT_OF(mutations), &mutation)) break;                                             \
        *(value) = (mutations)[mutation];                                                                    \
        snprintf((trial)->label, LABEL_SIZE, "%s = %" format, name, *(value));                               \
    } while (0)

void mutate_u8(call_trial *trial, const char *name, uint8_t *value) {
    static const uint8_t mutations[] = {0, 255};
    MUTATE(trial, name, value, "d", mutations);
}

static void mutate_count(call_trial *trial, const char *name, uint64_t *value, uint64_t largest) {
    const uint64_t mutations[] = {0, 1, 300, 0x80000000, UINT32_MAX, largest};
    uint32_t mutation;
    if (!pick(trial, COUNT_OF(mutations), &mutation)) return;
    *value = mutations[mutation];
    trial->passes_null_arrays = mutation == COUNT_OF(mutations) - 1;
    snprintf(trial->label, LABEL_SIZE, "%s = %" PRIu64 "%s", name, *value,
             trial->passes_null_arrays ? ", of NULL" : "");
}

void mutate_u32(call_trial *trial, const char *name, uint32_t *value, enum role role) {
    static const uint32_t numbers[] = {0, 1, 2, 3, 7, 256, 65536, INT32_MAX, 0x80000000, UINT32_MAX};
    static const uint32_t strides[] = {0, 1, 1001, 1024, UINT32_MAX - 7}, reserved[] = {1};
    static const uint32_t flags[] = {0, 1, 2, 4, 8, 16, 32, 0x80000000, UINT32_MAX};
    uint64_t count = *value;
    if (role == COUNT) mutate_count(trial, name, &count, UINT32_MAX);
    *value = (uint32_t)count;
    if (role == NUMBER) MUTATE(trial, name, value, PRIu32, numbers);
    if (role == STRIDE) MUTATE(trial, name, value, PRIu32, strides);
    if (role == FLAGS) MUTATE(trial, name, value, PRIx32, flags);
    if (role == RESERVED) MUTATE(trial, name, value, PRIu32, reserved);
}

void mutate_u64(call_trial *trial, const char *name, uint64_t *value, enum role role) {
    static const uint64_t mutations[] = {
        0,         1, (uint64_t)1 << 32, (uint64_t)1 << 63, UINT64_MAX - UINT32_MAX - 300, UINT64_MAX - 1,
        UINT64_MAX};
    if (role == COUNT) {
        mutate_count(trial, name, value, UINT64_MAX);
    } else {
        MUTATE(trial, name, value, PRIu64, mutations);
    }
}

void mutate_i32(call_trial *trial, const char *name, int32_t *value) {
    static const int32_t mutations[] = {-1, 300, -300, INT32_MIN, INT32_MIN + 1, INT32_MAX - 1, INT32_MAX};
    MUTATE(trial, name, value, PRId32, mutations);
}

void mutate_i64(call_trial *trial, const char *name, int64_t *value) {
    static const int64_t mutations[] = {-1, 0, (int64_t)1 << 40, INT64_MIN, INT64_MAX};
    MUTATE(trial, name, value, PRId64, mutations);
}

void mutate_float(call_trial *trial, const char *name, float *value) {
    static const float mutations[] = {NAN,   INFINITY, -INFINITY,    FLT_MAX, -FLT_MAX,
                                      1e18f, 1e6f,     FLT_TRUE_MIN, -0.0f,   -1};
    MUTATE(trial, name, value, "g", mutations);
}

void mutate_double(call_trial *trial, const char *name, double *value) {
    static const double mutations[] = {NAN,  INFINITY, -INFINITY,    DBL_MAX, -DBL_MAX,
                                       1e24, -3e9,     DBL_TRUE_MIN, -0.0,    -1};
    MUTATE(trial, name, value, "g", mutations);
}

// A handle from another instance can be any slot with any generation. This tries the generations that a free
// slot has or will have, a live slot with another generation, and slots that this instance has never issued.
void mutate_handle(call_trial *trial, const char *name, uint64_t *handle, uint64_t stale) {
    const uint64_t generation_step = (uint64_t)1 << 32;
    const uint64_t mutations[] = {stale,
                                  0,
                                  stale + generation_step,
                                  stale + 2 * generation_step,
                                  *handle + generation_step,
                                  *handle + 1000,
                                  generation_step,
                                  generation_step + 0x7FFFFFFF,
                                  UINT32_MAX,
                                  UINT64_MAX};
    if (trial->selected_mutation == trial->mutation_count && (trial->function->traits & GIVES_RESULT))
        trial->must_fail = true;
    MUTATE(trial, name, handle, PRIx64, mutations);
}

void mutate_text(call_trial *trial, const char *name, const char **text) {
    static char long_text[5000];
    const char *const mutations[] = {NULL, "", "\xFF\xC0 %s%n|", "unknown", long_text};
    uint32_t mutation;
    if (!pick(trial, COUNT_OF(mutations), &mutation)) return;
    memset(long_text, 'x', sizeof long_text - 1);
    *text = mutations[mutation];
    snprintf(trial->label, LABEL_SIZE, "%s = %.20s", name, *text ? *text : "NULL");
}

// The fields beyond a short size are filled with junk, so that code which uses them crashes.
void mutate_size(call_trial *trial, const char *name, void *sized, uint32_t size, uint32_t short_size) {
    const uint32_t mutations[] = {0, 4, 8, short_size};
    uint32_t mutation;
    if (!pick(trial, COUNT_OF(mutations), &mutation)) return;
    memset((char *)sized + mutations[mutation], 0xAB, size - mutations[mutation]);
    memcpy(sized, &mutations[mutation], sizeof *mutations);
    trial->must_fail = mutations[mutation] == 0 && (trial->function->traits & GIVES_RESULT);
    snprintf(trial->label, LABEL_SIZE, "the size of %s = %" PRIu32, name, mutations[mutation]);
}

bool mutates_pointer(call_trial *trial, const char *name) {
    uint32_t mutation;
    if (!pick(trial, 1, &mutation)) return false;
    snprintf(trial->label, LABEL_SIZE, "%s = NULL", name);
    return true;
}

// ---- Arrays ----

#define MAX_FROM_HEAP 0x100000
#define MAX_MAPPED 0x1p42
#define MAX_COPIES 300

static uint64_t step_of(shape array) {
    return array.stride ? array.stride : array.item_size;
}

void *make_array(call_trial *trial, const void *source, bool is_input, shape original, shape needed) {
    double last_offset = (double)(needed.count - 1) * (double)step_of(needed);
    double length = needed.count ? last_offset + (double)needed.item_size : 0;
    bool is_huge = length > MAX_FROM_HEAP;
    if ((is_input && !source) || length > MAX_MAPPED) return NULL;
    bool would_take_too_long = (trial->function->traits & LINEAR) && needed.stride == original.stride;
    if (is_huge && (trial->passes_null_arrays || would_take_too_long)) return NULL;
    if (trial->array_count == COUNT_OF(trial->arrays)) town_abort(trial->function->name, "too many arrays");

    size_t size = (size_t)length;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *block = is_huge ? mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0) : calloc(size + !size, 1);
    if (is_huge ? block == MAP_FAILED : !block) return NULL;
    trial->arrays[trial->array_count++] = (struct trial_array){block, is_huge ? size : 0};

    uint64_t copies = is_input && original.count ? needed.count : 0;
    if (copies > original.count && copies > MAX_COPIES) copies = original.count;
    bool is_packed_bytes = original.item_size == 1 && !original.stride && !needed.stride;
    if (is_input && is_packed_bytes && copies <= original.count) return memcpy(block, source, copies);
    size_t item_size = original.item_size < needed.item_size ? original.item_size : needed.item_size;
    // Backwards, so that where a stride is too short for the items, the first is whole.
    while (copies--) {
        const char *item = (const char *)source + copies % original.count * step_of(original);
        memcpy(block + copies * step_of(needed), item, item_size);
    }
    return block;
}

void free_arrays(call_trial *trial) {
    for (struct trial_array *array = trial->arrays; array < trial->arrays + trial->array_count; array++) {
        if (array->mapped_size) {
            munmap(array->block, array->mapped_size);
        } else {
            free(array->block);
        }
    }
    trial->array_count = 0;
}

bool can_mutate_items(const call_trial *trial, const void *items, shape original) {
    return items && original.count && trial->selected_mutation >= trial->mutation_count;
}

const void *last_item(const void *items, shape original) {
    return (const char *)items + (original.count - 1) * step_of(original);
}

// ---- The call ----

void begin_call(call_trial *trial) {
    trial->allocations = trial->scene->town.allocations;
    town_fail_allocation(&trial->scene->town, trial->failing_allocation);
}

void end_call(call_trial *trial, gsys_result result, bool has_answer) {
    town_fail_allocation(&trial->scene->town, 0);
    trial->allocations = trial->scene->town.allocations - trial->allocations;
    trial->result = result;
    trial->has_answer = has_answer;
    trial->was_called = true;
}

void digest_bytes(call_trial *trial, const void *bytes, uint64_t size) {
    trial->answer = bytes ? gsys_hash_bytes(bytes, size, trial->answer) : mix_hash(trial->answer, 0);
}

void digest_text(call_trial *trial, const char *text) {
    digest_bytes(trial, text, text ? strlen(text) : 0);
}

void digest_gsys_span(call_trial *trial, const gsys_span *span) {
    trial->saw_items |= span->count > 0;
    digest_bytes(trial, span->count ? span->data : NULL, (uint64_t)span->count * span->stride);
}

enum {
    PROBE = STUNNED + 1,
    CHILD
};

static gsys_fsm_step finish_at_once(void *user, const gsys_fsm_run *run) {
    (void)user;
    return gsys_fsm_finish(run, 7);
}

static gsys_fsm_step probe_state(void *user, const gsys_fsm_run *run) {
    call_trial *trial = ((test_scene *)user)->trial;
    if (!trial || trial->was_called) return gsys_fsm_finish(run, 0);
    if (run->point == 1) {
        if (trial->function->inside == inside_parent) gsys_fsm_spawn(run, WALK, NULL, 0);
        trial->scene->run = run;
        trial->function->attempt(trial);
        if (trial->scene->step) return trial->scene->step;
    }
    gsys_fsm_spawn(run, CHILD, NULL, 0);
    return gsys_fsm_wait_all(run, 1);
}

// A wrong argument inside a state is reported by the update.
void inside_state(call_trial *trial) {
    test_town *town = &trial->scene->town;
    MUST_SUCCEED(town, gsys_fsm_define_state(town->fsm, PROBE,
                                             DESC(gsys_fsm_state_desc, .name = "probe", .run = probe_state,
                                                  .user = trial->scene)));
    MUST_SUCCEED(town,
                 gsys_fsm_define_state(town->fsm, CHILD,
                                       DESC(gsys_fsm_state_desc, .name = "child", .run = finish_at_once)));
    MUST_SUCCEED(town, gsys_fsm_order(town->fsm, town->citizens[ITEM_COUNT].machine, GSYS_FSM_REPLACE, PROBE,
                                      NULL, 0));
    trial->scene->trial = trial;
    gsys_result result = gsys_fsm_update(town->fsm, town->now, NULL);
    trial->scene->trial = NULL;
    if (trial->result == GSYS_OK) trial->result = result;
}

void inside_parent(call_trial *trial) {
    inside_state(trial);
}

static gsys_result probe_result(void *user, const gsys_trigger_call *call) {
    call_trial *trial = user;
    trial->scene->call = call;
    trial->function->attempt(trial);
    return GSYS_OK;
}

void inside_result(call_trial *trial) {
    static const char text[] =
        "{\"p\": {\"on\": \"hit\", \"do\": {\"probe\": {\"if\": {\"chance\": 1}, \"then\": {\"say\": 1}}}}}";
    const gsys_parameter parameters[] = {{GSYS_TYPE_CONDITION, .name = "if"},
                                         {GSYS_TYPE_RESULT, .name = "then"}};
    gsys_trigger_kind kind = {sizeof kind,  2, "probe", .parameters = parameters, .result = probe_result,
                              .user = trial};
    test_town *town = &trial->scene->town;
    MUST_SUCCEED(town, gsys_trigger_define_result(town->trigger, &kind, &town->error));
    MUST_SUCCEED(town, gsys_json_create(NULL, text, sizeof text - 1, &trial->scene->json, &town->error));
    MUST_SUCCEED(town, gsys_trigger_read_triggers(town->trigger, NULL, gsys_json_root(trial->scene->json),
                                                  &town->error));
    MUST_SUCCEED(town, gsys_bus_send(town->trigger_bus, town->hit, 0, 0, NULL, 0));
}
