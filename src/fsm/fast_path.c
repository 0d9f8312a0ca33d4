// The fast path of the update, for the commonest wake: a state goes from one wait for ticks to another, and
// makes no call that changes the instance.
//
// Due timers are taken a batch at a time, in three passes: fill in each task's `run`, call the states, and
// reschedule all their timers. Among 1,000 to 50,000 machines that is several times as fast as the general
// path, and about twice as fast as a loop that takes one timer at a time.
//
// During a batch, `fsm->run`, `fsm->running_task` and the timers of the tasks that have run are out of date.
// A call that changes the instance first turns the fast path off, which brings them up to date.
#include "internal.h"

// Fills in the fields that are the same in every run of a tick.
static void set_common_run_fields(gsys_fsm *fsm) {
    gsys_fsm_run *runs = fsm->fast_path.runs;
    uint64_t now = fsm->runtime.scalars.now;
    bool are_already_set = runs[0].fsm && runs[0].now == now;
    if (are_already_set) return;
    gsys_fsm_run common = {.size = sizeof common, .reason = GSYS_FSM_TIMEOUT, .now = now, .fsm = fsm};
    for (uint32_t i = 0; i < GSYS_WHEEL_BLOCK; i++) runs[i] = common;
}

// Fills in a run for each task of the batch, up to the first that does not wait for ticks. This is a pass of
// its own because the processor stalls when a state reads a run that has only just been written.
//
// The prefetches gain little while the machines fit in the cache. In a world of a million, of which some
// thousands wake in each tick, they nearly double the speed.
static GSYS_NOINLINE void prepare_runs(gsys_fsm *fsm, gsys_wheel_batch batch) {
    const fsm_runtime *runtime = &fsm->runtime;
    fsm_fast_path *fast_path = &fsm->fast_path;
    fsm_task *tasks = runtime->tasks.data;
    gsys_fsm_run *runs = fast_path->runs;
    size_t limit = GSYS_MIN(batch.count, fast_path->batch_limit);
    size_t count = 0;
    for (; count < limit && GSYS_LIKELY(batch.ids[count] != GSYS_NONE); count++) {
        fsm_prefetch_timer(runtime, batch.prefetch_ids[count]);
        fsm_task *task = &tasks[batch.ids[count]];
        if (GSYS_UNLIKELY(task->waits != GSYS_FSM_WAITS_TICKS)) break;
        runs[count].state = task->state;
        runs[count].point = task->point;
        runs[count].id = task->id;
        runs[count].frame = task->frame;
        fast_path->tasks[count] = task;
    }
    GSYS_ASSERT(count > 0);
    fast_path->slots = batch.ids;
    fast_path->run_count = (uint32_t)count;
    for (size_t i = 0; fsm->largest_frame_units && i < count; i++) {
        runs[i].frame = fsm_frame(runtime, &tasks[batch.ids[i]], &fsm->definitions.data[runs[i].state]);
        GSYS_PREFETCH(runs[i].frame);
    }
}

// Calls the state of each prepared run, and returns whether they all simply waited for ticks again. The first
// that does not is left as the running task, and its step is in `last_step`.
static GSYS_NOINLINE bool call_states(gsys_fsm *fsm) {
    fsm_fast_path *fast_path = &fsm->fast_path;
    const fsm_definition *definitions = fsm->definitions.data; // no callback can define a state
    const gsys_fsm_run *run = fast_path->runs;
    for (size_t i = 0, count = fast_path->run_count; i < count; i++, run++) {
        const fsm_definition *definition = &definitions[run->state];
        gsys_fsm_step step = definition->run(definition->user, run);
        uint64_t point = step >> 32;
        uint32_t ticks = (uint32_t)step;
        bool is_plain_wait = GSYS_LIKELY(ticks != 0) && GSYS_LIKELY(point < fast_path->point_limit) &&
                             GSYS_LIKELY(definition->points >> point & 1);
        if (!is_plain_wait) {
            fast_path->last_step = step;
            return false;
        }
        fast_path->tasks[i]->point = (uint8_t)point;
        fast_path->wait_ticks[i] = ticks;
        fast_path->done_count = (uint32_t)i + 1;
    }
    return true;
}

static void reschedule_done_tasks(gsys_fsm *fsm) {
    fsm_fast_path *fast_path = &fsm->fast_path;
    if (fast_path->done_count == 0) return;
    gsys_wheel_reschedule_batch(&fsm->runtime.wheel, fsm->runtime.scalars.now, fast_path->wait_ticks,
                                fast_path->done_count);
    fast_path->done_count = 0;
}

void gsys_fsm_turn_off_fast_path(gsys_fsm *fsm) {
    fsm_fast_path *fast_path = &fsm->fast_path;
    GSYS_ASSERT(fsm_is_in_fast_path(fsm) && fast_path->done_count < fast_path->run_count);
    fsm->running_task = fsm_running_task(fsm);
    fsm->run = fast_path->runs[fast_path->done_count];
    fast_path->point_limit = 0;
    fast_path->batch_limit = fast_path->done_count;
    reschedule_done_tasks(fsm);
}

// Finishes the running task's step as the general path would have, and makes its machine the current one.
static GSYS_NOINLINE void apply_last_step(gsys_fsm *fsm) {
    fsm_leave_fast_path(fsm);
    uint32_t slot = fsm->running_task;
    gsys_fsm_close_run(fsm);
    fsm->current_machine = fsm_machine_of(&fsm->runtime, slot);
    fsm->steps++;
    gsys_fsm_apply_step(fsm, slot, fsm->fast_path.last_step);
}

void gsys_fsm_run_fast_path(gsys_fsm *fsm) {
    fsm_runtime *runtime = &fsm->runtime;
    fsm_fast_path *fast_path = &fsm->fast_path;
    set_common_run_fields(fsm);
    fsm->is_in_state = true;
    fast_path->point_limit = GSYS_FSM_MAX_POINT + 1;
    uint32_t next_slot;
    do {
        gsys_wheel_batch batch = gsys_wheel_peek_batch(&runtime->wheel);
        fast_path->batch_limit = GSYS_MIN(2 * fast_path->batch_limit + 1, GSYS_WHEEL_BLOCK);
        prepare_runs(fsm, batch);
        if (!call_states(fsm)) {
            apply_last_step(fsm);
            return;
        }
        reschedule_done_tasks(fsm);
        next_slot = gsys_wheel_peek(&runtime->wheel, runtime->scalars.now);
    } while (next_slot != GSYS_NONE && fsm_task_at(runtime, next_slot)->waits == GSYS_FSM_WAITS_TICKS);
    fast_path->point_limit = 0;
    gsys_fsm_close_run(fsm);
}
