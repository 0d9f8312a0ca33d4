// The queue of signals, how each changes an object's status, and the objects that are no more than that:
// groups, timers and counters.
#include "state.h"

enum {
    MAX_TASKS_AT_ONCE = 16 * GSYS_ENCOUNTER_MAX_OBJECTS
};

// ---- Timers ----

gsys_result gsys_encounter_start_timer(gsys_encounter *encounter, uint32_t object, gsys_trigger_clock clock,
                                       uint32_t time) {
    encounter_state *state = &encounter->state;
    GSYS_TRY(gsys_wheel_reserve_extra(&encounter->base.env, &state->wheels[clock], (uint64_t)object + 1, 1));
    // Counting from the wake that is being handled keeps a repeating timer in step, however far the clock
    // jumps.
    const encounter_task *task =
        encounter->is_settling && state->tasks.count ? encounter_present_task(encounter) : NULL;
    bool follows =
        task && task->signal == GSYS_ENCOUNTER_WAKE && task->object == object && task->clock == clock;
    uint64_t start = follows ? task->due : gsys_trigger_time(encounter->trigger, clock);
    object_state *own = &state->objects.data[object];
    if (own->order && own->clock != clock) gsys_wheel_cancel(&state->wheels[own->clock], object);
    own->clock = (uint8_t)clock;
    own->due = gsys_tick_after(start, time);
    own->order = ++state->at.timers_set;
    gsys_wheel_set(&state->wheels[clock], object, own->due);
    return GSYS_OK;
}

int64_t gsys_encounter_progress(const gsys_encounter *encounter, uint32_t object) {
    const object_state *own = &encounter->state.objects.data[object];
    uint32_t time = object_time(&encounter->plan.objects.data[object]);
    if (!time || !own->order) return own->progress;
    uint64_t now = gsys_trigger_time(encounter->trigger, own->clock);
    uint64_t left = own->due > now ? own->due - now : 0;
    return (int64_t)(time - GSYS_MIN(left, time));
}

void gsys_encounter_stop_timer(gsys_encounter *encounter, uint32_t object) {
    object_state *own = &encounter->state.objects.data[object];
    if (!own->order) return;
    own->progress = gsys_encounter_progress(encounter, object);
    gsys_wheel_cancel(&encounter->state.wheels[own->clock], object);
    own->order = own->due = own->clock = 0;
}

// Timers, and the objectives that succeed when a time is up.
gsys_result gsys_encounter_signal_timed(void *user, const gsys_encounter_call *call) {
    gsys_encounter *encounter = user;
    uint32_t number = encounter_find(encounter, call->key);
    const mission_object *object = &encounter->plan.objects.data[number];
    bool is_timer = object_is(object, KIND_TIMER), wakes = call->signal == GSYS_ENCOUNTER_WAKE;
    if (object_time(object) == 0 || (!is_timer && encounter->state.at.outcome != GSYS_ENCOUNTER_RUNNING))
        return GSYS_OK;
    bool repeats = wakes && is_timer && call->values[TIMER_REPEAT].integer;
    GSYS_TRY(encounter_room_for_events(encounter, 1));
    GSYS_TRY(encounter_room_for_tasks(encounter, 1));
    // An occupation's time runs only while the region is held.
    if (repeats || (call->signal == GSYS_ENCOUNTER_ACTIVATE && !object_is(object, KIND_OCCUPY)))
        GSYS_TRY(gsys_encounter_start_timer(encounter, number, object->clock, object_time(object)));
    if (wakes && is_timer) encounter_record(encounter, GSYS_ENCOUNTER_EVENT_ELAPSED, call->key, 0, 0);
    if (wakes && !repeats) encounter_queue(encounter, number, GSYS_ENCOUNTER_SUCCEED);
    return GSYS_OK;
}

// ---- Groups ----

bool gsys_encounter_is_excluded(const gsys_encounter *encounter, const mission_object *group) {
    for (uint32_t i = 0; i < group->rival_count; i++) {
        if (encounter->state.objects.data[group->rivals[i]].status != GSYS_ENCOUNTER_INACTIVE) return true;
    }
    return false;
}

gsys_result gsys_encounter_signal_group(void *user, const gsys_encounter_call *call) {
    gsys_encounter *encounter = user;
    if (call->signal > GSYS_ENCOUNTER_DEACTIVATE) return GSYS_OK;
    const mission_object *objects = encounter->plan.objects.data;
    uint32_t group = encounter_find(encounter, call->key);
    GSYS_TRY(encounter_room_for_tasks(encounter, objects[group].end - group));
    for (uint32_t i = group + 1; i < objects[group].end; i = objects[i].end) {
        // One that starts with the group may be inactive only because its activation is still in the queue.
        bool must_stop = call->signal == GSYS_ENCOUNTER_DEACTIVATE &&
                         encounter->state.objects.data[i].status == GSYS_ENCOUNTER_ACTIVE;
        if (objects[i].starts_active || must_stop) encounter_queue(encounter, i, call->signal);
    }
    return GSYS_OK;
}

// ---- Statuses ----

static bool takes_signal(const gsys_encounter *encounter, uint32_t number, uint32_t signal) {
    const mission_object *object = &encounter->plan.objects.data[number];
    uint32_t status = encounter->state.objects.data[number].status;
    bool has_ended = status >= GSYS_ENCOUNTER_SUCCEEDED;
    if (signal == GSYS_ENCOUNTER_SUCCEED || signal == GSYS_ENCOUNTER_FAIL) return !has_ended;
    if (signal != GSYS_ENCOUNTER_ACTIVATE) return status == GSYS_ENCOUNTER_ACTIVE;
    // A spawner is active only until its queued success, and a second wave must not be lost in that time.
    if (status == GSYS_ENCOUNTER_ACTIVE) return object_is(object, KIND_SPAWNER);
    return !(has_ended && object_is_objective(object)) && !gsys_encounter_is_excluded(encounter, object);
}

// Keeps `watched` in step with an objective's status, in reserved room.
static void watch(encounter_state *state, uint32_t object, bool is_active) {
    gsys_u32s *watched = &state->watched;
    uint32_t at = 0;
    for (uint32_t end = watched->count; at < end;) {
        uint32_t middle = at + (end - at) / 2;
        if (watched->data[middle] < object) {
            at = middle + 1;
        } else {
            end = middle;
        }
    }
    if (is_active == (at < watched->count && watched->data[at] == object)) return;
    if (is_active) {
        memmove(&watched->data[at + 1], &watched->data[at], (watched->count++ - at) * sizeof(uint32_t));
        watched->data[at] = object;
    } else {
        memmove(&watched->data[at], &watched->data[at + 1], (--watched->count - at) * sizeof(uint32_t));
    }
}

static gsys_result change_status(gsys_encounter *encounter, uint32_t number, uint32_t signal) {
    static const uint8_t statuses[] = {[GSYS_ENCOUNTER_ACTIVATE] = GSYS_ENCOUNTER_ACTIVE,
                                       [GSYS_ENCOUNTER_DEACTIVATE] = GSYS_ENCOUNTER_INACTIVE,
                                       [GSYS_ENCOUNTER_SUCCEED] = GSYS_ENCOUNTER_SUCCEEDED,
                                       [GSYS_ENCOUNTER_FAIL] = GSYS_ENCOUNTER_FAILED};
    encounter_state *state = &encounter->state;
    const mission_object *object = &encounter->plan.objects.data[number];
    GSYS_TRY(encounter_room_for_events(encounter, 1));
    GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &state->watched, 1));
    object_state *own = &state->objects.data[number];
    own->status = statuses[signal];
    own->is_dropped = signal == GSYS_ENCOUNTER_DEACTIVATE;
    gsys_encounter_stop_timer(encounter, number);
    bool is_active = own->status == GSYS_ENCOUNTER_ACTIVE;
    if (is_active && object_time(object)) own->progress = 0;
    if (gsys_encounter_watched_tag(object)) {
        watch(state, number, is_active);
        own->units = (unit_history){0};
        state->at.is_stirred |= is_active;
    }
    state->at.may_have_ended |= object_is_objective(object) || object_is(object, KIND_GROUP);
    encounter_record(encounter, GSYS_ENCOUNTER_EVENT_ACTIVATED + signal - GSYS_ENCOUNTER_ACTIVATE,
                     object->key, 0, 0);
    return GSYS_OK;
}

// ---- The queue ----

static gsys_result call_handler(gsys_encounter *encounter, uint32_t number, uint32_t signal) {
    const mission_object *object = &encounter->plan.objects.data[number];
    const gsys_encounter_kind *kind = &object->kind->def;
    if (!kind->signal) return GSYS_OK;
    void *data = kind->data_size ? encounter->state.data.data + object->data_word : NULL;
    gsys_encounter_call call = {signal,       encounter->state.objects.data[number].state,
                                object->key,  encounter,
                                object->name, object->values,
                                data};
    gsys_result result = kind->signal(kind->user, &call);
    if (result == GSYS_OK || result == GSYS_ERR_MEMORY) return result;
    gsys_log(&encounter->base.env, GSYS_LOG_WARNING, "object \"%s\" failed: %s", object->name,
             gsys_result_text(result));
    // The handler has run and must not run again, so its task becomes the failure: that needs no memory.
    *encounter_present_task(encounter) =
        (encounter_task){.object = number, .signal = GSYS_ENCOUNTER_FAIL, .count = GSYS_NONE};
    return result;
}

static gsys_result tell_of_despawn(gsys_encounter *encounter, gsys_object unit) {
    const gsys_encounter_desc *desc = &encounter->desc;
    gsys_result result =
        desc->despawn ? desc->despawn(desc->user, unit) : gsys_index_remove(desc->index, unit);
    if (result == GSYS_OK || result == GSYS_ERR_MEMORY) return result;
    gsys_log(&encounter->base.env, GSYS_LOG_WARNING, "a despawn failed: %s", gsys_result_text(result));
    return GSYS_OK;
}

// Returns GSYS_OK when the task is done. After any other result, what is left of it is still the present
// task.
static gsys_result do_task(gsys_encounter *encounter) {
    encounter_task *task = encounter_present_task(encounter);
    if (task->signal == TASK_DESPAWN) return tell_of_despawn(encounter, task->unit);
    if (!task->is_applied) {
        object_state *own = &encounter->state.objects.data[task->object];
        own->has_begun = true;
        if (task->signal == GSYS_ENCOUNTER_DEACTIVATE && own->status == GSYS_ENCOUNTER_INACTIVE)
            own->is_dropped = encounter->state.at.may_have_ended = true;
        if (!takes_signal(encounter, task->object, task->signal)) return GSYS_OK;
        if (task->signal <= GSYS_ENCOUNTER_FAIL)
            GSYS_TRY(change_status(encounter, task->object, task->signal));
        task->is_applied = true;
    }
    return call_handler(encounter, task->object, task->signal);
}

static gsys_result do_tasks(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    for (uint32_t done = 0; state->tasks.count; done++) {
        if (done == MAX_TASKS_AT_ONCE) return GSYS_ERR_LIMIT;
        gsys_result result = do_task(encounter);
        if (result == GSYS_ERR_MEMORY) return result;
        if (result != GSYS_OK) continue;
        uint32_t left = state->tasks.count - ++state->at.next_task;
        if (left > state->at.next_task) continue;
        gsys_copy(state->tasks.data, state->tasks.data + state->at.next_task, left * sizeof(encounter_task));
        state->tasks.count = left;
        state->at.next_task = 0;
    }
    return GSYS_OK;
}

// These two have no kind of message, and are defined when first needed: the host's own kinds may have their
// names, and its topics the numbers that follow the encounter's.
static gsys_result define_topic(gsys_encounter *encounter, uint32_t kind) {
    const char *name = kind == GSYS_ENCOUNTER_EVENT_REMOVED ? "encounter.removed" : "encounter.stalled";
    return gsys_bus_define_topic(encounter->desc.bus, name, &encounter->topics[kind]);
}

static gsys_result post_events(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    for (; state->at.posted < state->pending.count; state->at.posted++) {
        const gsys_encounter_event *event = &state->pending.data[state->at.posted];
        if (!encounter->topics[event->kind]) GSYS_TRY(define_topic(encounter, event->kind));
        GSYS_TRY(gsys_bus_post(encounter->desc.bus, encounter->topics[event->kind], event->unit, event->key,
                               &event->value, sizeof event->value));
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_settle(gsys_encounter *encounter) {
    if (encounter->is_settling) return GSYS_OK;
    encounter->is_settling = true;
    encounter->base.busy++;
    gsys_result result = do_tasks(encounter);
    encounter->base.busy--;
    encounter->is_settling = false;
    return result == GSYS_OK ? post_events(encounter) : result;
}

gsys_result gsys_encounter_follow_through(gsys_encounter *encounter) {
    if (gsys_encounter_settle(encounter) == GSYS_ERR_MEMORY) encounter->lacked_memory = true;
    return GSYS_OK;
}

// ---- The host's calls ----

static gsys_result find_object(const gsys_encounter *encounter, gsys_encounter_key key, uint32_t *number) {
    *number = encounter_find(encounter, key);
    return *number != GSYS_NONE ? GSYS_OK : encounter ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_encounter_signal(gsys_encounter *encounter, gsys_encounter_key key, uint32_t signal) {
    uint32_t number;
    GSYS_TRY(find_object(encounter, key, &number));
    gsys_word word;
    const char *own_signals = encounter->plan.objects.data[number].kind->def.signals;
    bool is_own = signal >= GSYS_ENCOUNTER_OWN_SIGNALS &&
                  gsys_words_at(own_signals, signal - GSYS_ENCOUNTER_OWN_SIGNALS, &word);
    if (!is_own && (signal < GSYS_ENCOUNTER_ACTIVATE || signal > GSYS_ENCOUNTER_FAIL))
        return GSYS_ERR_ARGUMENT;
    GSYS_TRY(encounter_room_for_tasks(encounter, 1));
    encounter_queue(encounter, number, signal);
    return gsys_encounter_follow_through(encounter);
}

gsys_result gsys_encounter_set_state(gsys_encounter *encounter, gsys_encounter_key key, uint32_t state) {
    uint32_t number;
    GSYS_TRY(find_object(encounter, key, &number));
    gsys_word word;
    if (!gsys_words_at(encounter->plan.objects.data[number].kind->def.states, state, &word))
        return GSYS_ERR_ARGUMENT;
    if (encounter->state.objects.data[number].state == state) return GSYS_OK;
    GSYS_TRY(encounter_room_for_events(encounter, 1));
    encounter->state.objects.data[number].state = state;
    encounter_record(encounter, GSYS_ENCOUNTER_EVENT_CHANGED, key, 0, (int64_t)gsys_hash_name(word.text));
    return gsys_encounter_follow_through(encounter);
}

gsys_result gsys_encounter_set_progress(gsys_encounter *encounter, gsys_encounter_key key, int64_t progress,
                                        int64_t goal) {
    uint32_t number;
    GSYS_TRY(find_object(encounter, key, &number));
    uint32_t kind = encounter->plan.objects.data[number].kind->number;
    if (kind != KIND_COUNTER && kind != KIND_OBJECTIVE && kind < KIND_FIRST_HOST) return GSYS_ERR_ARGUMENT;
    object_state *own = &encounter->state.objects.data[number];
    if (kind == KIND_COUNTER && own->progress != progress) {
        GSYS_TRY(encounter_room_for_events(encounter, 1));
        encounter_record(encounter, GSYS_ENCOUNTER_EVENT_COUNTED, key, 0, progress);
    }
    own->progress = progress;
    own->goal = goal;
    return gsys_encounter_follow_through(encounter);
}

gsys_result gsys_encounter_wake(gsys_encounter *encounter, gsys_encounter_key key, gsys_trigger_clock clock,
                                uint32_t time) {
    uint32_t number;
    GSYS_TRY(find_object(encounter, key, &number));
    if (encounter->plan.objects.data[number].kind->number < KIND_FIRST_HOST) return GSYS_ERR_ARGUMENT;
    if (!gsys_trigger_clock_name(encounter->trigger, clock)) return GSYS_ERR_NOT_FOUND;
    if (encounter->state.objects.data[number].status != GSYS_ENCOUNTER_ACTIVE) return GSYS_ERR_STATE;
    if (time) return gsys_encounter_start_timer(encounter, number, clock, time);
    gsys_encounter_stop_timer(encounter, number);
    return GSYS_OK;
}
