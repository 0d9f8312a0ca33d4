// A guard walks a beat, is interrupted to fire at an intruder, and then takes up the beat where it left off.
#include <gsys/fsm.h>

#include <stdio.h>
#include <stdlib.h>

enum state {
    PATROL = 1,
    WALK,
    FIRE
};

enum signal {
    SPOTTED = 1
};

typedef struct walk_frame {
    uint32_t post;
} walk_frame;

typedef struct counter_frame {
    uint32_t count;
} counter_frame;

static gsys_fsm_step walk(void *name, const gsys_fsm_run *run) {
    walk_frame *my = GSYS_FSM_FRAME(run, walk_frame);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, 10);
    printf("%3u  %s reaches post %u\n", (unsigned)run->now, (char *)name, my->post);
    GSYS_FSM_END(run);
}

static gsys_fsm_step patrol(void *name, const gsys_fsm_run *run) {
    counter_frame *posts = GSYS_FSM_FRAME(run, counter_frame);
    GSYS_FSM_BEGIN(run);
    while (++posts->count <= 3) {
        GSYS_FSM_CALL_WITH(run, 1, WALK, walk_frame, posts->count);
        GSYS_FSM_WAIT_SIGNAL_FOR(run, 2, 5, SPOTTED); // look around
        if (run->signal == SPOTTED) {
            printf("%3u  %s sees %u intruders\n", (unsigned)run->now, (char *)name, (unsigned)run->value);
        }
    }
    GSYS_FSM_END(run);
}

static gsys_fsm_step fire(void *name, const gsys_fsm_run *run) {
    counter_frame *shots = GSYS_FSM_FRAME(run, counter_frame);
    GSYS_FSM_BEGIN(run);
    for (; shots->count > 0; shots->count--) {
        GSYS_FSM_WAIT(run, 1, 3);
        printf("%3u  %s fires\n", (unsigned)run->now, (char *)name);
    }
    GSYS_FSM_END(run);
}

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "fsm: %s\n", gsys_result_text(result));
    exit(1);
}

static void define(gsys_fsm *fsm, uint32_t state, const char *name, gsys_fsm_state_fn *run,
                   uint32_t frame_size) {
    gsys_fsm_state_desc desc = {.size = sizeof desc, .name = name, .run = run, .frame_size = frame_size};
    check(gsys_fsm_define_state(fsm, state, &desc));
}

int main(void) {
    gsys_fsm *fsm;
    check(gsys_fsm_create(&(gsys_fsm_desc){.size = sizeof(gsys_fsm_desc), .user = "Ada"}, &fsm));
    define(fsm, PATROL, "patrol", patrol, sizeof(counter_frame));
    define(fsm, WALK, "walk", walk, sizeof(walk_frame));
    define(fsm, FIRE, "fire", fire, sizeof(counter_frame));
    check(gsys_fsm_define_signal(fsm, SPOTTED, "spotted"));

    gsys_machine guard;
    check(gsys_fsm_add(fsm, 7, &guard));
    check(gsys_fsm_order(fsm, guard, GSYS_FSM_REPLACE, PATROL, NULL, 0));
    for (uint64_t tick = 0; gsys_fsm_state(fsm, guard) != GSYS_FSM_IDLE; tick++) {
        if (tick == 12) check(gsys_fsm_signal(fsm, guard, SPOTTED, 2));
        if (tick == 16) {
            counter_frame shots = {2};
            check(gsys_fsm_order(fsm, guard, GSYS_FSM_INTERRUPT, FIRE, &shots, sizeof shots));
        }
        check(gsys_fsm_update(fsm, tick, NULL));
        if (tick == 17) {
            char stack[256];
            check(gsys_fsm_explain_text(fsm, guard, stack, sizeof stack, NULL));
            printf("\n%s\n", stack);
        }
    }
    return gsys_fsm_destroy(fsm) != GSYS_OK;
}
