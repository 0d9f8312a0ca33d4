// The mutations of each type of value, and memory for arrays of any length.
#define _DEFAULT_SOURCE // NOLINT(*-reserved-*): for MAP_ANONYMOUS
#include "trial.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>

// Counts `count` more mutations, and returns whether the wanted one is among them.
static bool pick(trial *t, uint32_t count, uint32_t *mutation) {
    *mutation = t->wanted - t->offered;
    t->offered += count;
    return t->wanted != VALID_CALL && *mutation < count;
}

#define MUTATE(t, name, value, format, mutations)                                                            \
    do {                                                                                                     \
        uint32_t mutation;                                                                                   \
        if (!pick(t, COUNT_OF(mutations), &mutation)) break;                                                 \
        *(value) = (mutations)[mutation];                                                                    \
        snprintf((t)->label, LABEL_SIZE, "%s = %" format, name, *(value));                                   \
    } while (0)

void mutate_u8(trial *t, const char *name, uint8_t *value) {
    static const uint8_t mutations[] = {0, 255};
    MUTATE(t, name, value, "d", mutations);
}

static void mutate_count(trial *t, const char *name, uint64_t *value, uint64_t largest) {
    const uint64_t mutations[] = {0, 1, 300, 0x80000000, UINT32_MAX, largest};
    uint32_t mutation;
    if (!pick(t, COUNT_OF(mutations), &mutation)) return;
    *value = mutations[mutation];
    t->passes_null_arrays = mutation == COUNT_OF(mutations) - 1;
    snprintf(t->label, LABEL_SIZE, "%s = %" PRIu64 "%s", name, *value,
             t->passes_null_arrays ? ", of NULL" : "");
}

void mutate_u32(trial *t, const char *name, uint32_t *value, enum role role) {
    static const uint32_t numbers[] = {0, 1, 2, 3, 7, 256, 65536, INT32_MAX, 0x80000000, UINT32_MAX};
    static const uint32_t strides[] = {0, 1, 1001, 1024, UINT32_MAX - 7}, reserved[] = {1};
    static const uint32_t flags[] = {0, 1, 2, 4, 8, 16, 32, 0x80000000, UINT32_MAX};
    uint64_t count = *value;
    if (role == COUNT) mutate_count(t, name, &count, UINT32_MAX);
    *value = (uint32_t)count;
    if (role == NUMBER) MUTATE(t, name, value, PRIu32, numbers);
    if (role == STRIDE) MUTATE(t, name, value, PRIu32, strides);
    if (role == FLAGS) MUTATE(t, name, value, PRIx32, flags);
    if (role == RESERVED) MUTATE(t, name, value, PRIu32, reserved);
}

void mutate_u64(trial *t, const char *name, uint64_t *value, enum role role) {
    static const uint64_t mutations[] = {
        0,         1, (uint64_t)1 << 32, (uint64_t)1 << 63, UINT64_MAX - UINT32_MAX - 300, UINT64_MAX - 1,
        UINT64_MAX};
    if (role == COUNT) {
        mutate_count(t, name, value, UINT64_MAX);
    } else {
        MUTATE(t, name, value, PRIu64, mutations);
    }
}

void mutate_i32(trial *t, const char *name, int32_t *value) {
    static const int32_t mutations[] = {-1, 300, -300, INT32_MIN, INT32_MIN + 1, INT32_MAX - 1, INT32_MAX};
    MUTATE(t, name, value, PRId32, mutations);
}

void mutate_i64(trial *t, const char *name, int64_t *value) {
    static const int64_t mutations[] = {-1, 0, (int64_t)1 << 40, INT64_MIN, INT64_MAX};
    MUTATE(t, name, value, PRId64, mutations);
}

void mutate_float(trial *t, const char *name, float *value) {
    static const float mutations[] = {NAN,   INFINITY, -INFINITY,    FLT_MAX, -FLT_MAX,
                                      1e18f, 1e6f,     FLT_TRUE_MIN, -0.0f,   -1};
    MUTATE(t, name, value, "g", mutations);
}

void mutate_double(trial *t, const char *name, double *value) {
    static const double mutations[] = {NAN,  INFINITY, -INFINITY,    DBL_MAX, -DBL_MAX,
                                       1e24, -3e9,     DBL_TRUE_MIN, -0.0,    -1};
    MUTATE(t, name, value, "g", mutations);
}

// A handle from another instance can be any slot with any generation. This tries the generations that a free
// slot has or will have, a live slot with another generation, and slots that this instance has never issued.
void mutate_handle(trial *t, const char *name, uint64_t *handle, uint64_t stale) {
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
    if (t->wanted == t->offered && (t->function->traits & GIVES_RESULT)) t->must_fail = true;
    MUTATE(t, name, handle, PRIx64, mutations);
}

void mutate_text(trial *t, const char *name, const char **text) {
    static char long_text[5000];
    const char *const mutations[] = {NULL, "", "\xFF\xC0 %s%n|", "unknown", long_text};
    uint32_t mutation;
    if (!pick(t, COUNT_OF(mutations), &mutation)) return;
    memset(long_text, 'x', sizeof long_text - 1);
    *text = mutations[mutation];
    snprintf(t->label, LABEL_SIZE, "%s = %.20s", name, *text ? *text : "NULL");
}

// The fields beyond a short size are filled with junk, so that code which uses them crashes.
void mutate_size(trial *t, const char *name, void *sized, uint32_t size, uint32_t short_size) {
    const uint32_t mutations[] = {0, 4, 8, short_size};
    uint32_t mutation;
    if (!pick(t, COUNT_OF(mutations), &mutation)) return;
    memset((char *)sized + mutations[mutation], 0xAB, size - mutations[mutation]);
    memcpy(sized, &mutations[mutation], sizeof *mutations);
    t->must_fail = mutations[mutation] == 0 && (t->function->traits & GIVES_RESULT);
    snprintf(t->label, LABEL_SIZE, "the size of %s = %" PRIu32, name, mutations[mutation]);
}

bool mutates_pointer(trial *t, const char *name) {
    uint32_t mutation;
    if (!pick(t, 1, &mutation)) return false;
    snprintf(t->label, LABEL_SIZE, "%s = NULL", name);
    return true;
}

// ---- Arrays ----

#define MAX_FROM_HEAP 0x100000
#define MAX_MAPPED 0x1p42
#define MAX_COPIES 300

static uint64_t step_of(shape array) {
    return array.stride ? array.stride : array.item_size;
}

void *make_array(trial *t, const void *source, bool is_input, shape had, shape wanted) {
    double length =
        wanted.count ? (double)(wanted.count - 1) * (double)step_of(wanted) + (double)wanted.item_size : 0;
    bool is_huge = length > MAX_FROM_HEAP;
    if ((is_input && !source) || length > MAX_MAPPED) return NULL;
    if (is_huge && (t->passes_null_arrays || ((t->function->traits & LINEAR) && wanted.stride == had.stride)))
        return NULL;
    if (t->array_count == COUNT_OF(t->arrays)) town_abort(t->function->name, "too many arrays");

    size_t size = (size_t)length;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *block = is_huge ? mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0) : calloc(size + !size, 1);
    if (is_huge ? block == MAP_FAILED : !block) return NULL;
    t->arrays[t->array_count++] = (struct trial_array){block, is_huge ? size : 0};

    uint64_t copies = !is_input || !had.count ? 0 : wanted.count;
    if (copies > had.count && copies > MAX_COPIES) copies = had.count;
    if (had.item_size == 1 && !had.stride && !wanted.stride && copies <= had.count && is_input)
        return memcpy(block, source, copies);
    size_t item_size = had.item_size < wanted.item_size ? had.item_size : wanted.item_size;
    // Backwards, so that where a stride is too short for the items, the first is whole.
    while (copies--)
        memcpy(block + copies * step_of(wanted), (const char *)source + copies % had.count * step_of(had),
               item_size);
    return block;
}

void free_arrays(trial *t) {
    for (struct trial_array *array = t->arrays; array < t->arrays + t->array_count; array++) {
        if (array->mapped_size) {
            munmap(array->block, array->mapped_size);
        } else {
            free(array->block);
        }
    }
    t->array_count = 0;
}

bool is_open(const trial *t, const void *items, shape had) {
    return items && had.count && t->wanted >= t->offered;
}

const void *last_item(const void *items, shape had) {
    return (const char *)items + (had.count - 1) * step_of(had);
}

// ---- The call ----

void begin_call(trial *t) {
    t->allocations = t->scene->town.allocations;
    town_fail_allocation(&t->scene->town, t->failing_allocation);
}

void end_call(trial *t, gsys_result result, bool has_answer) {
    town_fail_allocation(&t->scene->town, 0);
    t->allocations = t->scene->town.allocations - t->allocations;
    t->result = result;
    t->has_answer = has_answer;
    t->was_called = true;
}

void note_bytes(trial *t, const void *bytes, uint64_t size) {
    t->answer = bytes ? gsys_hash_bytes(bytes, size, t->answer) : mix_hash(t->answer, 0);
}

void note_text(trial *t, const char *text) {
    note_bytes(t, text, text ? strlen(text) : 0);
}

void note_gsys_span(trial *t, const gsys_span *span) {
    t->saw_items |= span->count > 0;
    note_bytes(t, span->count ? span->data : NULL, (uint64_t)span->count * span->stride);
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
    trial *t = ((scene *)user)->trial;
    if (!t || t->was_called) return gsys_fsm_finish(run, 0);
    if (run->point == 1) {
        if (t->function->inside == inside_parent) gsys_fsm_spawn(run, WALK, NULL, 0);
        t->scene->run = run;
        t->function->attempt(t);
        if (t->scene->step) return t->scene->step;
    }
    gsys_fsm_spawn(run, CHILD, NULL, 0);
    return gsys_fsm_wait_all(run, 1);
}

// A wrong argument inside a state is reported by the update.
void inside_state(trial *t) {
    town *w = &t->scene->town;
    MUST_SUCCEED(w, gsys_fsm_define_state(
                        w->fsm, PROBE,
                        DESC(gsys_fsm_state_desc, .name = "probe", .run = probe_state, .user = t->scene)));
    MUST_SUCCEED(w, gsys_fsm_define_state(w->fsm, CHILD,
                                          DESC(gsys_fsm_state_desc, .name = "child", .run = finish_at_once)));
    MUST_SUCCEED(w, gsys_fsm_order(w->fsm, w->citizens[FEW].machine, GSYS_FSM_REPLACE, PROBE, NULL, 0));
    t->scene->trial = t;
    gsys_result result = gsys_fsm_update(w->fsm, w->now, NULL);
    t->scene->trial = NULL;
    if (t->result == GSYS_OK) t->result = result;
}

void inside_parent(trial *t) {
    inside_state(t);
}

static gsys_result probe_result(void *user, const gsys_trigger_call *call) {
    trial *t = user;
    t->scene->call = call;
    t->function->attempt(t);
    return GSYS_OK;
}

void inside_result(trial *t) {
    static const char text[] =
        "{\"p\": {\"on\": \"hit\", \"do\": {\"probe\": {\"if\": {\"chance\": 1}, \"then\": {\"say\": 1}}}}}";
    const gsys_parameter parameters[] = {{GSYS_TYPE_CONDITION, .name = "if"},
                                         {GSYS_TYPE_RESULT, .name = "then"}};
    gsys_trigger_kind kind = {sizeof kind, 2, "probe", .parameters = parameters, .result = probe_result,
                              .user = t};
    town *w = &t->scene->town;
    MUST_SUCCEED(w, gsys_trigger_define_result(w->trigger, &kind, &w->error));
    MUST_SUCCEED(w, gsys_json_create(NULL, text, sizeof text - 1, &t->scene->json, &w->error));
    MUST_SUCCEED(w, gsys_trigger_read_triggers(w->trigger, NULL, gsys_json_root(t->scene->json), &w->error));
    MUST_SUCCEED(w, gsys_bus_send(w->trigger_bus, w->hit, 0, 0, NULL, 0));
}
