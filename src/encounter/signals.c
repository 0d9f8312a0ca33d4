// Signals: the task queue, the state machine of an object's status, and the built-in objects that need
// nothing more than that, which are groups, timers and counters.
#include "state.h"

enum {
    MAX_TASKS_PER_DRAIN = 16 * GSYS_ENCOUNTER_MAX_OBJECTS // stops objects that signal each other without end
};

// ---- Timers ----

gsys_result gsys_encounter_start_timer(gsys_encounter *encounter, uint32_t object, gsys_trigger_clock clock,
                                       uint32_t time) {
    encounter_state *state = &encounter->state;
    GSYS_ASSERT(clock < GSYS_TRIGGER_MAX_CLOCKS &&
                state->objects.data[object].status == GSYS_ENCOUNTER_ACTIVE);
    GSYS_TRY(gsys_wheel_reserve_extra(&encounter->base.env, &state->wheels[clock], (uint64_t)object + 1, 1));
    // A timer that is set while its own wake is handled counts from that wake's due time, so a repeating
    // timer does not drift when the clock jumps.
    const encounter_task *task =
        encounter->is_draining && state->tasks.count ? encounter_current_task(encounter) : NULL;
    bool is_handling_own_wake =
        task && task->signal == GSYS_ENCOUNTER_WAKE && task->object == object && task->clock == clock;
    uint64_t start = is_handling_own_wake ? task->due : gsys_trigger_time(encounter->trigger, clock);
    encounter_object_state *object_state = &state->objects.data[object];
    if (object_state->timer_order && object_state->clock != clock)
        gsys_wheel_cancel(&state->wheels[object_state->clock], object);
    object_state->clock = (uint8_t)clock;
    object_state->due = gsys_tick_after(start, time);
    object_state->timer_order = ++state->scalars.last_timer_order;
    gsys_wheel_set(&state->wheels[clock], object, object_state->due);
    return GSYS_OK;
}

int64_t gsys_encounter_progress(const gsys_encounter *encounter, uint32_t object) {
    const encounter_object_state *object_state = &encounter->state.objects.data[object];
    uint32_t time = object_duration(&encounter->mission.objects.data[object]);
    if (!time || !object_state->timer_order) return object_state->progress;
    uint64_t now = gsys_trigger_time(encounter->trigger, object_state->clock);
    uint64_t remaining = object_state->due > now ? object_state->due - now : 0;
    return (int64_t)(time - GSYS_MIN(remaining, time));
}

void gsys_encounter_stop_timer(gsys_encounter *encounter, uint32_t object) {
    encounter_object_state *object_state = &encounter->state.objects.data[object];
    if (!object_state->timer_order) return;
    object_state->progress = gsys_encounter_progress(encounter, object);
    gsys_wheel_cancel(&encounter->state.wheels[object_state->clock], object);
    object_state->timer_order = 0;
    object_state->due = 0;
    object_state->clock = 0;
}

// The signal handler of timers, and of the objectives that succeed when their time is up.
gsys_result gsys_encounter_signal_timed(void *user, const gsys_encounter_call *call) {
    gsys_encounter *encounter = user;
    uint32_t index = encounter_find_object(encounter, call->key);
    const mission_object *object = &encounter->mission.objects.data[index];
    bool is_timer = object_is(object, KIND_TIMER), is_wake = call->signal == GSYS_ENCOUNTER_WAKE;
    bool has_mission_ended = encounter->state.scalars.outcome != GSYS_ENCOUNTER_RUNNING;
    if (object_duration(object) == 0 || (has_mission_ended && !is_timer)) return GSYS_OK;
    bool repeats = is_wake && is_timer && call->values[TIMER_REPEAT].integer;
    GSYS_TRY(encounter_reserve_events(encounter, 1));
    GSYS_TRY(encounter_reserve_tasks(encounter, 1));
    // The timer of an `occupy` runs only while its region is held, so objectives.c starts it.
    bool starts = call->signal == GSYS_ENCOUNTER_ACTIVATE && !object_is(object, KIND_OCCUPY);
    if (repeats || starts)
        GSYS_TRY(gsys_encounter_start_timer(encounter, index, object->clock, object_duration(object)));
    if (is_wake && is_timer) encounter_record_event(encounter, GSYS_ENCOUNTER_EVENT_ELAPSED, call->key, 0, 0);
    if (is_wake && !repeats) encounter_queue_signal(encounter, index, GSYS_ENCOUNTER_SUCCEED);
    return GSYS_OK;
}

// ---- Groups ----

bool gsys_encounter_is_excluded(const gsys_encounter *encounter, const mission_object *group) {
    for (uint32_t i = 0; i < group->exclusion_count; i++) {
        if (encounter->state.objects.data[group->exclusions[i]].status != GSYS_ENCOUNTER_INACTIVE)
            return true;
    }
    return false;
}

// Forwards ACTIVATE and DEACTIVATE to a group's direct members.
gsys_result gsys_encounter_signal_group(void *user, const gsys_encounter_call *call) {
    gsys_encounter *encounter = user;
    if (call->signal > GSYS_ENCOUNTER_DEACTIVATE) return GSYS_OK;
    const mission_object *objects = encounter->mission.objects.data;
    uint32_t group = encounter_find_object(encounter, call->key);
    GSYS_ASSERT(object_is(&objects[group], KIND_GROUP));
    GSYS_TRY(encounter_reserve_tasks(encounter, objects[group].subtree_end - group));
    for (uint32_t i = group + 1; i < objects[group].subtree_end; i = objects[i].subtree_end) {
        // A member that starts active is always signalled: it may be inactive only because its activation is
        // still in the queue.
        bool must_stop = call->signal == GSYS_ENCOUNTER_DEACTIVATE &&
                         encounter->state.objects.data[i].status == GSYS_ENCOUNTER_ACTIVE;
        if (objects[i].starts_active || must_stop) encounter_queue_signal(encounter, i, call->signal);
    }
    return GSYS_OK;
}

// ---- Statuses ----

static bool accepts_signal(const gsys_encounter *encounter, uint32_t index, uint32_t signal) {
    const mission_object *object = &encounter->mission.objects.data[index];
    uint32_t status = encounter->state.objects.data[index].status;
    bool has_ended = status_has_ended(status);
    if (signal == GSYS_ENCOUNTER_SUCCEED || signal == GSYS_ENCOUNTER_FAIL) return !has_ended;
    if (signal != GSYS_ENCOUNTER_ACTIVATE) return status == GSYS_ENCOUNTER_ACTIVE;
    // A spawner stays active until its queued SUCCEED runs, and a second wave in that time must not be lost.
    if (status == GSYS_ENCOUNTER_ACTIVE) return object_is(object, KIND_SPAWNER);
    return !(has_ended && object_is_objective(object)) && !gsys_encounter_is_excluded(encounter, object);
}

// Inserts an objective into the sorted `tracked_objectives`, in reserved capacity, or removes it.
static void set_tracked(encounter_state *state, uint32_t object, bool is_active) {
    gsys_u32s *tracked = &state->tracked_objectives;
    uint32_t index = 0;
    for (uint32_t end = tracked->count; index < end;) {
        uint32_t middle = index + (end - index) / 2;
        if (tracked->data[middle] < object) {
            index = middle + 1;
        } else {
            end = middle;
        }
    }
    bool is_tracked = index < tracked->count && tracked->data[index] == object;
    if (is_active == is_tracked) return;
    uint32_t *item = &tracked->data[index];
    if (is_active) {
        GSYS_ASSERT(tracked->count < tracked->capacity);
        memmove(item + 1, item, (tracked->count - index) * sizeof *item);
        *item = object;
        tracked->count++;
    } else {
        tracked->count--;
        memmove(item, item + 1, (tracked->count - index) * sizeof *item);
    }
}

static gsys_result change_status(gsys_encounter *encounter, uint32_t index, uint32_t signal) {
    GSYS_ASSERT(signal >= GSYS_ENCOUNTER_ACTIVATE && signal <= GSYS_ENCOUNTER_FAIL);
    encounter_state *state = &encounter->state;
    const mission_object *object = &encounter->mission.objects.data[index];
    GSYS_TRY(encounter_reserve_events(encounter, 1));
    GSYS_TRY(gsys_array_reserve_extra(&encounter->base.env, &state->tracked_objectives, 1));
    encounter_object_state *object_state = &state->objects.data[index];
    object_state->status = status_after_signal(signal);
    object_state->is_deactivated = signal == GSYS_ENCOUNTER_DEACTIVATE;
    gsys_encounter_stop_timer(encounter, index);
    bool is_active = object_state->status == GSYS_ENCOUNTER_ACTIVE;
    if (is_active && object_duration(object)) object_state->progress = 0;
    if (gsys_encounter_objective_tag(object)) {
        set_tracked(state, index, is_active);
        object_state->history = (unit_history){0};
        state->scalars.are_objectives_dirty |= is_active;
    }
    state->scalars.is_outcome_dirty |= object_is_objective(object) || object_is(object, KIND_GROUP);
    uint32_t event = GSYS_ENCOUNTER_EVENT_ACTIVATED + (signal - GSYS_ENCOUNTER_ACTIVATE); // parallel enums
    encounter_record_event(encounter, event, object->key, 0, 0);
    return GSYS_OK;
}

// ---- The queue ----

static gsys_result call_handler(gsys_encounter *encounter, uint32_t index, uint32_t signal) {
    const mission_object *object = &encounter->mission.objects.data[index];
    const gsys_encounter_kind *kind = &object->kind->def;
    if (!kind->signal) return GSYS_OK;
    void *data = kind->data_size ? encounter->state.data.data + object->data_offset : NULL;
    gsys_encounter_call call = {.signal = signal,
                                .state = encounter->state.objects.data[index].state,
                                .key = object->key,
                                .encounter = encounter,
                                .name = object->name,
                                .values = object->values,
                                .data = data};
    gsys_result result = kind->signal(kind->user, &call);
    if (result == GSYS_OK || result == GSYS_ERR_MEMORY) return result;
    gsys_log(&encounter->base.env, GSYS_LOG_WARNING, "object \"%s\" failed: %s", object->name,
             gsys_result_text(result));
    // The handler must not run again, so its task is overwritten with a FAIL signal, which needs no memory.
    *encounter_current_task(encounter) =
        (encounter_task){.object = index, .signal = GSYS_ENCOUNTER_FAIL, .count = GSYS_NONE};
    return result;
}

static gsys_result call_despawn(gsys_encounter *encounter, gsys_object unit) {
    const gsys_encounter_desc *desc = &encounter->desc;
    gsys_result result =
        desc->despawn ? desc->despawn(desc->user, unit) : gsys_index_remove(desc->index, unit);
    if (result == GSYS_OK || result == GSYS_ERR_MEMORY) return result;
    gsys_log(&encounter->base.env, GSYS_LOG_WARNING, "a despawn failed: %s", gsys_result_text(result));
    return GSYS_OK;
}

// Runs the task at the head of the queue, and returns GSYS_OK if it is done. After any other result the head
// of the queue still has work to do.
static gsys_result run_task(gsys_encounter *encounter) {
    encounter_task *task = encounter_current_task(encounter);
    if (task->signal == TASK_DESPAWN) return call_despawn(encounter, task->unit);
    if (!task->is_applied) {
        encounter_object_state *object_state = &encounter->state.objects.data[task->object];
        object_state->is_initialised = true;
        // An inactive object ignores DEACTIVATE, but from then on it is not required for a win.
        if (task->signal == GSYS_ENCOUNTER_DEACTIVATE && object_state->status == GSYS_ENCOUNTER_INACTIVE)
            object_state->is_deactivated = encounter->state.scalars.is_outcome_dirty = true;
        if (!accepts_signal(encounter, task->object, task->signal)) return GSYS_OK;
        if (task->signal <= GSYS_ENCOUNTER_FAIL)
            GSYS_TRY(change_status(encounter, task->object, task->signal));
        task->is_applied = true;
    }
    return call_handler(encounter, task->object, task->signal);
}

static gsys_result run_tasks(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    for (uint32_t done = 0; state->tasks.count; done++) {
        if (done == MAX_TASKS_PER_DRAIN) return GSYS_ERR_LIMIT;
        gsys_result result = run_task(encounter);
        if (result == GSYS_ERR_MEMORY) return result;
        if (result != GSYS_OK) continue; // the task has become a FAIL signal
        state->scalars.next_task++;
        // Once half of the queue has been consumed, the rest moves to the front. The ranges do not overlap.
        uint32_t remaining = state->tasks.count - state->scalars.next_task;
        if (remaining > state->scalars.next_task) continue;
        gsys_copy(state->tasks.data, state->tasks.data + state->scalars.next_task,
                  remaining * sizeof(encounter_task));
        state->tasks.count = remaining;
        state->scalars.next_task = 0;
    }
    return GSYS_OK;
}

// REMOVED and STALLED have no kind of message, because the host's kinds may use those names. Their topics are
// defined on first use, so that they do not shift the numbers of the topics that the host defines.
static gsys_result define_topic(gsys_encounter *encounter, uint32_t kind) {
    GSYS_ASSERT(kind == GSYS_ENCOUNTER_EVENT_REMOVED || kind == GSYS_ENCOUNTER_EVENT_STALLED);
    const char *name = kind == GSYS_ENCOUNTER_EVENT_REMOVED ? "encounter.removed" : "encounter.stalled";
    return gsys_bus_define_topic(encounter->desc.bus, name, &encounter->topics[kind]);
}

static gsys_result post_events(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    for (; state->scalars.posted_count < state->pending_events.count; state->scalars.posted_count++) {
        const gsys_encounter_event *event = &state->pending_events.data[state->scalars.posted_count];
        if (!encounter->topics[event->kind]) GSYS_TRY(define_topic(encounter, event->kind));
        GSYS_TRY(gsys_bus_post(encounter->desc.bus, encounter->topics[event->kind], event->unit, event->key,
                               &event->value, sizeof event->value));
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_drain_queue(gsys_encounter *encounter) {
    if (encounter->is_draining) return GSYS_OK;
    encounter->is_draining = true;
    encounter->base.busy++;
    gsys_result result = run_tasks(encounter);
    encounter->base.busy--;
    encounter->is_draining = false;
    return result == GSYS_OK ? post_events(encounter) : result;
}

gsys_result gsys_encounter_drain_deferring_errors(gsys_encounter *encounter) {
    if (gsys_encounter_drain_queue(encounter) == GSYS_ERR_MEMORY) encounter->has_deferred_memory_error = true;
    return GSYS_OK;
}

// ---- The host's calls ----

static gsys_result find_object(const gsys_encounter *encounter, gsys_encounter_key key, uint32_t *index) {
    *index = encounter_find_object(encounter, key);
    if (*index != GSYS_NONE) return GSYS_OK;
    return encounter ? GSYS_ERR_NOT_FOUND : GSYS_ERR_ARGUMENT;
}

gsys_result gsys_encounter_signal(gsys_encounter *encounter, gsys_encounter_key key, uint32_t signal) {
    uint32_t index;
    GSYS_TRY(find_object(encounter, key, &index));
    gsys_word word;
    const char *custom_signals = encounter->mission.objects.data[index].kind->def.signals;
    bool is_custom = signal >= GSYS_ENCOUNTER_OWN_SIGNALS &&
                     gsys_words_at(custom_signals, signal - GSYS_ENCOUNTER_OWN_SIGNALS, &word);
    bool sets_status = signal >= GSYS_ENCOUNTER_ACTIVATE && signal <= GSYS_ENCOUNTER_FAIL;
    if (!is_custom && !sets_status) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(encounter_reserve_tasks(encounter, 1));
    encounter_queue_signal(encounter, index, signal);
    return gsys_encounter_drain_deferring_errors(encounter);
}

gsys_result gsys_encounter_set_state(gsys_encounter *encounter, gsys_encounter_key key, uint32_t state) {
    uint32_t index;
    GSYS_TRY(find_object(encounter, key, &index));
    gsys_word word;
    if (!gsys_words_at(encounter->mission.objects.data[index].kind->def.states, state, &word))
        return GSYS_ERR_ARGUMENT;
    if (encounter->state.objects.data[index].state == state) return GSYS_OK;
    GSYS_TRY(encounter_reserve_events(encounter, 1));
    encounter->state.objects.data[index].state = state;
    encounter_record_event(encounter, GSYS_ENCOUNTER_EVENT_CHANGED, key, 0,
                           (int64_t)gsys_hash_name(word.text));
    return gsys_encounter_drain_deferring_errors(encounter);
}

gsys_result gsys_encounter_set_progress(gsys_encounter *encounter, gsys_encounter_key key, int64_t progress,
                                        int64_t goal) {
    uint32_t index;
    GSYS_TRY(find_object(encounter, key, &index));
    uint32_t kind = encounter->mission.objects.data[index].kind->index;
    if (kind != KIND_COUNTER && kind != KIND_OBJECTIVE && kind < KIND_FIRST_HOST) return GSYS_ERR_ARGUMENT;
    encounter_object_state *object_state = &encounter->state.objects.data[index];
    if (kind == KIND_COUNTER && object_state->progress != progress) {
        GSYS_TRY(encounter_reserve_events(encounter, 1));
        encounter_record_event(encounter, GSYS_ENCOUNTER_EVENT_COUNTED, key, 0, progress);
    }
    object_state->progress = progress;
    object_state->goal = goal;
    return gsys_encounter_drain_deferring_errors(encounter);
}

gsys_result gsys_encounter_wake(gsys_encounter *encounter, gsys_encounter_key key, gsys_trigger_clock clock,
                                uint32_t time) {
    uint32_t index;
    GSYS_TRY(find_object(encounter, key, &index));
    if (encounter->mission.objects.data[index].kind->index < KIND_FIRST_HOST) return GSYS_ERR_ARGUMENT;
    if (!gsys_trigger_clock_name(encounter->trigger, clock)) return GSYS_ERR_NOT_FOUND;
    if (encounter->state.objects.data[index].status != GSYS_ENCOUNTER_ACTIVE) return GSYS_ERR_STATE;
    if (time) return gsys_encounter_start_timer(encounter, index, clock, time);
    gsys_encounter_stop_timer(encounter, index);
    return GSYS_OK;
}
