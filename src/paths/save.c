// Serialization of the requests, and their visitors for checkpoints. docs/formats.md has the byte layout.
//
//     the tick, the budget and the handle pool
//     the pending requests, in queue order: each one's slot, query and progress
//     the answered requests, in slot order: each one's answer and arrays
//     the events
//
// Profiles and filters are saved by name. A paused search is saved as its work and its digest (see
// request.c). Version 1 lacks only the flag GSYS_PATHS_ANY_GOAL, which marks an empty list of goals.
#include "state.h"

// ---- Checkpoints ----

void gsys_paths_visit_output(gsys_visitor *visitor, void *data) {
    paths_output *output = data;
    gsys_visit_array(visitor, &output->cells);
    gsys_visit_array(visitor, &output->costs);
    gsys_visit_array(visitor, &output->steps);
}

void gsys_paths_visit_request(gsys_visitor *visitor, void *data) {
    paths_request *request = data;
    gsys_visit_bytes(visitor, request, offsetof(paths_request, goals));
    gsys_visit_array(visitor, &request->goals);
    gsys_visit_array(visitor, &request->group);
    gsys_visit_array(visitor, &request->overlay);
    gsys_paths_visit_output(visitor, &request->output);
}

static void visit_state(gsys_visitor *visitor, void *data) {
    paths_state *state = data;
    gsys_visit_value(visitor, &state->now);
    gsys_visit_value(visitor, &state->budget);
    gsys_slots_visit(visitor, &state->slots);
    gsys_visit_nested(visitor, &state->requests, gsys_paths_visit_request);
    gsys_visit_array(visitor, &state->queue);
    gsys_visit_array(visitor, &state->events);
}

// ---- Layout ----

// The parts of each struct that are serialized byte for byte: fixed-width numbers with no padding
// between them.
#define QUERY_SCALAR_BYTES (offsetof(gsys_paths_query, filter) - offsetof(gsys_paths_query, flags))
#define ANSWER_SCALAR_BYTES offsetof(gsys_paths_answer, cells)

_Static_assert(QUERY_SCALAR_BYTES == 40 && ANSWER_SCALAR_BYTES == 40 && sizeof(paths_progress) == 64,
               "the serialized form would change");

// The widest search window: a flow field's radius on both sides of the positions that cover its target.
#define MAX_FIELD_SIDE (2 * GSYS_PATHS_MAX_RADIUS + GSYS_PATHS_MAX_UNIT_SIZE)

static bool is_answered(const paths_state *state, uint32_t slot) {
    return gsys_slots_live(&state->slots, slot) &&
           state->requests.data[slot].answer.status != GSYS_PATHS_PENDING;
}

// ---- Writing ----

static void write_pending(const gsys_paths *paths, const paths_request *request, gsys_writer *writer) {
    const gsys_paths_query *query = &request->query;
    gsys_write_string(writer, gsys_names_text(&paths->profile_registry.names, query->profile - 1));
    gsys_write_string(writer, gsys_names_text(&paths->filter_registry.names, query->filter - 1));
    gsys_write_u32(writer, query->kind);
    gsys_write_bytes(writer, (const char *)query + offsetof(gsys_paths_query, flags), QUERY_SCALAR_BYTES);
    gsys_write_u64(writer, request->layer_hash);
    gsys_write_i64(writer, query->value);
    gsys_write_u64(writer, query->id);
    gsys_write_array(writer, &request->goals);
    gsys_write_array(writer, &request->group);
    gsys_write_array(writer, &request->overlay);
    gsys_write_bytes(writer, &request->progress, sizeof request->progress);
}

static void write_state(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_paths *paths = (const gsys_paths *)instance;
    const paths_state *state = &paths->state;
    gsys_write_u64(writer, state->now);
    gsys_write_u32(writer, state->budget);
    gsys_slots_write(&state->slots, writer);
    gsys_write_u32(writer, state->queue.count);
    for (uint32_t i = 0; i < state->queue.count; i++) {
        gsys_write_u32(writer, state->queue.data[i]);
        write_pending(paths, &state->requests.data[state->queue.data[i]], writer);
    }
    for (uint32_t slot = 0; slot < state->requests.count; slot++) {
        if (!is_answered(state, slot)) continue;
        const paths_request *request = &state->requests.data[slot];
        gsys_write_bytes(writer, &request->answer, ANSWER_SCALAR_BYTES);
        gsys_write_array(writer, &request->output.cells);
        gsys_write_array(writer, &request->output.costs);
        gsys_write_array(writer, &request->output.steps);
    }
    gsys_write_events(writer, &state->events, gsys_paths_event, id);
}

// ---- Reading ----

// Returns a profile's or a filter's ordinal, which is 0 for none. Sets `is_missing` if the name is not
// defined.
static uint32_t read_name(gsys_reader *reader, const gsys_names *names, const char *kind, bool *is_missing) {
    const char *name = gsys_read_string(reader);
    uint32_t id = gsys_names_find(names, name);
    if (*name && id == GSYS_NONE) {
        gsys_read_missing(reader, kind, name);
        *is_missing = true;
    }
    return id + 1;
}

static bool is_valid_pending_request(const gsys_paths *paths, const paths_request *request) {
    const gsys_paths_query *query = &request->query;
    gsys_paths_query checked = paths_query_of(request);
    if (gsys_paths_check_query(paths, &checked, NULL) != GSYS_OK) return false;
    // A saved query has been checked before, so checking it again must change nothing.
    if (checked.radius != query->radius || checked.max_cost != query->max_cost) return false;
    if (checked.to.x != query->to.x || checked.to.y != query->to.y) return false;

    const paths_nearest_progress *nearest = &request->progress.nearest;
    if (request->progress.work > INT64_MAX || nearest->ring > query->radius || nearest->side >= 4)
        return false;
    return !nearest->has_best ||
           paths_box_contains(paths_box_around(query->from, query->radius), nearest->best.x, nearest->best.y);
}

// Returns false if the request is invalid, or if a lenient load should drop it.
static bool read_pending(gsys_paths *paths, paths_request *request, gsys_reader *reader) {
    gsys_paths_query *query = &request->query;
    bool is_missing = false;
    query->size = sizeof *query;
    query->profile = read_name(reader, &paths->profile_registry.names, "profile", &is_missing);
    query->filter = read_name(reader, &paths->filter_registry.names, "filter", &is_missing);
    query->kind = gsys_read_u32(reader);
    gsys_read_bytes(reader, (char *)query + offsetof(gsys_paths_query, flags), QUERY_SCALAR_BYTES);
    request->layer_hash = gsys_read_u64(reader);
    query->value = gsys_read_i64(reader);
    query->id = gsys_read_u64(reader);
    gsys_read_array(reader, &paths->base.env, &request->goals);
    gsys_read_array(reader, &paths->base.env, &request->group);
    gsys_read_array(reader, &paths->base.env, &request->overlay);
    gsys_read_bytes(reader, &request->progress, sizeof request->progress);
    query->goal_count = request->goals.count;
    query->group_count = request->group.count;
    query->overlay_count = request->overlay.count;
    return !is_missing && gsys_read_check(reader, is_valid_pending_request(paths, request), "query");
}

static bool is_valid_answer(const gsys_paths_answer *answer, const paths_output *output) {
    if (answer->status == GSYS_PATHS_PENDING || answer->status > GSYS_PATHS_NOT_LOADED) return false;
    if (output->cells.count != answer->count || output->steps.count != output->costs.count) return false;
    paths_box area = paths_box_from_rect(answer->area);
    if (paths_box_is_empty(area)) return false;
    if (GSYS_MAX(paths_box_width(area), paths_box_height(area)) > MAX_FIELD_SIDE) return false;
    return output->costs.count == 0 || output->costs.count == paths_box_area(area);
}

static void read_answered(gsys_env *env, paths_request *request, gsys_reader *reader) {
    paths_output *output = &request->output;
    gsys_read_bytes(reader, &request->answer, ANSWER_SCALAR_BYTES);
    gsys_read_array(reader, env, &output->cells);
    gsys_read_array(reader, env, &output->costs);
    gsys_read_array(reader, env, &output->steps);
    gsys_read_check(reader, is_valid_answer(&request->answer, output), "answer");
}

// While a snapshot is read, only the requests that were in its queue have a query.
static bool is_unread(const paths_state *state, uint32_t slot) {
    return gsys_slots_live(&state->slots, slot) && state->requests.data[slot].query.size == 0;
}

static gsys_result read_queue(gsys_paths *paths, paths_state *state, gsys_reader *reader) {
    uint32_t count = gsys_read_count(reader, sizeof(paths_progress));
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve(&paths->base.env, &state->queue, count)));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = gsys_read_u32(reader);
        if (!gsys_read_check(reader, is_unread(state, slot), "request")) break;
        if (read_pending(paths, &state->requests.data[slot], reader)) {
            gsys_array_push(&state->queue, slot);
        } else {
            gsys_visit_clear(gsys_paths_visit_request, &state->requests.data[slot]);
            gsys_slots_remove(&state->slots, slot);
        }
    }
    return reader->result;
}

static GSYS_COLD gsys_result read_state(gsys_instance *instance, void *staged, gsys_reader *reader) {
    gsys_env *env = &instance->env;
    paths_state *state = staged;
    state->now = gsys_read_u64(reader);
    state->budget = gsys_read_u32(reader);
    GSYS_TRY(gsys_slots_read(env, &state->slots, reader));
    GSYS_TRY(gsys_read_try(reader,
                           gsys_array_reserve_nested(env, &state->requests, state->slots.generations.count)));
    state->requests.count = state->slots.generations.count;
    GSYS_TRY(read_queue((gsys_paths *)instance, state, reader));
    for (uint32_t slot = 0; slot < state->requests.count && reader->result == GSYS_OK; slot++) {
        if (is_unread(state, slot)) read_answered(env, &state->requests.data[slot], reader);
    }
    return gsys_read_events(reader, env, &state->events, gsys_paths_event, id);
}

// The paused search belongs to the state that was replaced.
static void commit(gsys_instance *instance) {
    ((gsys_paths *)instance)->active_request = 0;
}

const gsys_module gsys_paths_module = {
    .name = "paths",
    .version = 2,
    .size = sizeof(gsys_paths),
    .state_offset = offsetof(gsys_paths, state),
    .state_size = sizeof(paths_state),
    .visit = visit_state,
    .write = write_state,
    .prepare = read_state,
    .commit = commit,
    .validate = GSYS_VALIDATOR(gsys_paths_validate),
};

gsys_result gsys_paths_save(const gsys_paths *paths, void *out, uint64_t capacity, uint64_t *size) {
    return gsys_instance_save((const gsys_instance *)paths, out, capacity, size);
}

gsys_result gsys_paths_load(gsys_paths *paths, const void *bytes, uint64_t size, gsys_error *error) {
    return gsys_instance_load((gsys_instance *)paths, bytes, size, error);
}

uint64_t gsys_paths_hash(const gsys_paths *paths) {
    return gsys_instance_hash((const gsys_instance *)paths);
}

gsys_instance *gsys_paths_instance(gsys_paths *paths) {
    return (gsys_instance *)paths;
}
