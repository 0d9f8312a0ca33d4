// Game code that an editor reloads. It saves its state before it is unloaded, so a coroutine that was
// waiting resumes in the new code.
#include "plugin.h"

#include <gsys/fsm.h>

enum {
    HEART = 1
};

static gsys_fsm_step heart(void *user, const gsys_fsm_run *run) {
    saved_game *saved = user;
    GSYS_FSM_BEGIN(run);
    for (;;) {
        GSYS_FSM_WAIT(run, 1, 7);
        saved->beats++;
    }
    GSYS_FSM_END(run);
}

static gsys_result load_or_start(gsys_fsm *fsm, const saved_game *saved) {
    if (saved->size > 0) return gsys_fsm_load(fsm, saved->bytes, saved->size, NULL);
    gsys_machine machine;
    gsys_result result = gsys_fsm_add(fsm, 1, &machine);
    return result != GSYS_OK ? result : gsys_fsm_order(fsm, machine, GSYS_FSM_REPLACE, HEART, NULL, 0);
}

plugin_play_fn plugin_play;

int plugin_play(saved_game *saved) {
    gsys_pool *pool;
    gsys_pool_desc pool_desc = {.size = sizeof pool_desc, .worker_count = 2};
    if (gsys_pool_create(&pool_desc, &pool) != GSYS_OK) return 1;

    gsys_fsm *fsm = NULL;
    gsys_host host = {.size = sizeof host, .jobs = gsys_pool_jobs(pool)};
    gsys_fsm_desc desc = {.size = sizeof desc, .host = &host, .user = saved};
    gsys_fsm_state_desc state = {.size = sizeof state, .name = "heart", .run = heart};
    gsys_result result = gsys_fsm_create(&desc, &fsm);
    if (result == GSYS_OK) result = gsys_fsm_define_state(fsm, HEART, &state);
    if (result == GSYS_OK) result = load_or_start(fsm, saved);
    for (int i = 0; i < 10 && result == GSYS_OK; i++) {
        result = gsys_fsm_update(fsm, gsys_fsm_now(fsm) + 1, NULL);
    }
    if (result == GSYS_OK) result = gsys_fsm_save(fsm, saved->bytes, sizeof saved->bytes, &saved->size);

    // Instances and threads hold pointers to this plugin's code, so they must
    // be destroyed before it is unloaded.
    gsys_fsm_destroy(fsm);
    gsys_pool_destroy(pool);
    return result != GSYS_OK;
}
