// The stored form of the requests.
//
//     u64 now, u32 budget, the handle pool
//     the queue:     a count, then for each: its slot, query and progress
//     the answered:  in slot order, each its answer and arrays
//     the events
//
// Profiles and filters are stored by name. A half-done search is its work and the digest of its ground.
// Version 1 lacks only the flag GSYS_PATHS_ANY_GOAL, which marks an empty list of goals.
#include "state.h"

// ---- Checkpoints ----

void gsys_paths_visit_output(gsys_visitor *visitor, void *output) {
    paths_output *own = output;
    gsys_visit_array(visitor, &own->cells);
    gsys_visit_array(visitor, &own->costs);
    gsys_visit_array(visitor, &own->steps);
}

void gsys_paths_walk_request(gsys_visitor *visitor, void *request) {
    paths_request *own = request;
    gsys_visit_bytes(visitor, own, offsetof(paths_request, goals));
    gsys_visit_array(visitor, &own->goals);
    gsys_visit_array(visitor, &own->group);
    gsys_visit_array(visitor, &own->overlay);
    gsys_paths_visit_output(visitor, &own->output);
}

static void visit_state(gsys_visitor *visitor, void *data) {
    paths_state *state = data;
    gsys_visit_value(visitor, &state->now);
    gsys_visit_value(visitor, &state->budget);
    gsys_slots_visit(visitor, &state->slots);
    gsys_visit_nested(visitor, &state->requests, gsys_paths_walk_request);
    gsys_visit_array(visitor, &state->queue);
    gsys_visit_array(visitor, &state->events);
}

// ---- Fields ----

// The parts of each struct that are stored as they stand: fixed-width numbers with no padding between them.
#define QUERY_NUMBERS (offsetof(gsys_paths_query, filter) - offsetof(gsys_paths_query, flags))
#define ANSWER_NUMBERS offsetof(gsys_paths_answer, cells)

_Static_assert(QUERY_NUMBERS == 40 && ANSWER_NUMBERS == 40 && sizeof(paths_progress) == 64,
               "the stored form would change");

static bool is_answered(const paths_state *state, uint32_t slot) {
    return gsys_slots_live(&state->slots, slot) &&
           state->requests.data[slot].answer.status != GSYS_PATHS_PENDING;
}

// ---- Writing ----

static void write_pending(const gsys_paths *paths, const paths_request *request, gsys_writer *writer) {
    const gsys_paths_query *query = &request->query;
    gsys_write_string(writer, gsys_names_text(&paths->defined_profiles.names, query->profile - 1));
    gsys_write_string(writer, gsys_names_text(&paths->defined_filters.names, query->filter - 1));
    gsys_write_u32(writer, query->kind);
    gsys_write_bytes(writer, (const char *)query + offsetof(gsys_paths_query, flags), QUERY_NUMBERS);
    gsys_write_u64(writer, request->layer_name);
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
        gsys_write_bytes(writer, &request->answer, ANSWER_NUMBERS);
        gsys_write_array(writer, &request->output.cells);
        gsys_write_array(writer, &request->output.costs);
        gsys_write_array(writer, &request->output.steps);
    }
    gsys_write_events(writer, &state->events, gsys_paths_event, id);
}

// ---- Reading ----

// A profile's or a filter's number, which is 0 for none. Sets `missing` if the name is not defined.
static uint32_t read_name(gsys_reader *reader, const gsys_names *names, const char *kind, bool *missing) {
    const char *name = gsys_read_string(reader);
    uint32_t id = gsys_names_find(names, name);
    if (*name && id == GSYS_NONE) {
        gsys_read_missing(reader, kind, name);
        *missing = true;
    }
    return id + 1;
}

static bool is_sound(const gsys_paths *paths, const paths_request *request) {
    gsys_paths_query query = request->query;
    query.goals = request->goals.data;
    query.group = request->group.data;
    query.overlay = request->overlay.data;
    if (gsys_paths_check_query(paths, &query, NULL) != GSYS_OK) return false;
    const paths_rings *rings = &request->progress.rings;
    paths_box square = paths_box_grown(paths_box_at(query.from.x, query.from.y), query.radius, query.radius);
    return query.radius == request->query.radius && query.max_cost == request->query.max_cost &&
           request->progress.work <= INT64_MAX && rings->ring <= query.radius && rings->side < 4 &&
           (!rings->has_best || paths_box_has(square, rings->best.x, rings->best.y));
}

// Returns whether the request is kept.
static bool read_pending(gsys_paths *paths, paths_request *request, gsys_reader *reader) {
    gsys_paths_query *query = &request->query;
    bool missing = false;
    query->size = sizeof *query;
    query->profile = read_name(reader, &paths->defined_profiles.names, "profile", &missing);
    query->filter = read_name(reader, &paths->defined_filters.names, "filter", &missing);
    query->kind = gsys_read_u32(reader);
    gsys_read_bytes(reader, (char *)query + offsetof(gsys_paths_query, flags), QUERY_NUMBERS);
    request->layer_name = gsys_read_u64(reader);
    query->value = gsys_read_i64(reader);
    query->id = gsys_read_u64(reader);
    gsys_read_array(reader, &paths->base.env, &request->goals);
    gsys_read_array(reader, &paths->base.env, &request->group);
    gsys_read_array(reader, &paths->base.env, &request->overlay);
    gsys_read_bytes(reader, &request->progress, sizeof request->progress);
    query->goal_count = request->goals.count;
    query->group_count = request->group.count;
    query->overlay_count = request->overlay.count;
    return !missing && gsys_read_check(reader, is_sound(paths, request), "query");
}

static void read_answered(gsys_env *env, paths_request *request, gsys_reader *reader) {
    const gsys_paths_answer *answer = &request->answer;
    paths_output *output = &request->output;
    gsys_read_bytes(reader, &request->answer, ANSWER_NUMBERS);
    gsys_read_array(reader, env, &output->cells);
    gsys_read_array(reader, env, &output->costs);
    gsys_read_array(reader, env, &output->steps);
    paths_box area = paths_box_of(&answer->area);
    bool fits = !paths_box_is_empty(area) &&
                GSYS_MAX(area.x1 - area.x0, area.y1 - area.y0) <= 2 * GSYS_PATHS_MAX_RADIUS &&
                (output->costs.count == 0 ||
                 output->costs.count == (area.x1 - area.x0 + 1) * (area.y1 - area.y0 + 1));
    gsys_read_check(reader,
                    fits && output->steps.count == output->costs.count &&
                        output->cells.count == answer->count && answer->status != GSYS_PATHS_PENDING &&
                        answer->status <= GSYS_PATHS_NOT_LOADED,
                    "answer");
}

static gsys_result read_queue(gsys_paths *paths, paths_state *state, gsys_reader *reader) {
    uint32_t count = gsys_read_count(reader, sizeof(paths_progress));
    GSYS_TRY(gsys_read_try(reader, gsys_array_reserve(&paths->base.env, &state->queue, count)));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = gsys_read_u32(reader);
        bool is_new = gsys_slots_live(&state->slots, slot) && state->requests.data[slot].query.size == 0;
        if (!gsys_read_check(reader, is_new, "request")) break;
        if (read_pending(paths, &state->requests.data[slot], reader)) {
            gsys_array_push(&state->queue, slot);
        } else {
            gsys_visit_clear(gsys_paths_walk_request, &state->requests.data[slot]);
            gsys_slots_remove(&state->slots, slot);
        }
    }
    return reader->result;
}

static GSYS_COLD gsys_result prepare(gsys_instance *instance, void *staged, gsys_reader *reader) {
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
        paths_request *request = &state->requests.data[slot];
        if (gsys_slots_live(&state->slots, slot) && request->query.size == 0)
            read_answered(env, request, reader);
    }
    return gsys_read_events(reader, env, &state->events, gsys_paths_event, id);
}

static void commit(gsys_instance *instance) {
    ((gsys_paths *)instance)->trickling = 0;
}

const gsys_module gsys_paths_module = {
    .name = "paths",
    .version = 2,
    .size = sizeof(gsys_paths),
    .state_offset = offsetof(gsys_paths, state),
    .state_size = sizeof(paths_state),
    .visit = visit_state,
    .write = write_state,
    .prepare = prepare,
    .commit = commit,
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
