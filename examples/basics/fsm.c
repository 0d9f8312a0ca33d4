// State machines written as coroutines.
// A guard patrols three posts, is interrupted to fire at an intruder, and then resumes the patrol.
// The number after `run` in each wait or call is its resume point, unique in its state.
#include <gsys/fsm.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    PATROL = 1, // the states
    WALK,
    FIRE
};

enum {
    SPOTTED = 1 // a signal
};

// A state's frame holds its arguments, and the variables that must survive a wait.
typedef struct walk_frame {
    uint32_t post;
} walk_frame;

typedef struct counter_frame {
    uint32_t count;
} counter_frame;

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "fsm: %s\n", gsys_result_text(result));
    exit(1);
}

static gsys_fsm_step walk(void *user, const gsys_fsm_run *run) {
    const char *name = (const char *)user;
    walk_frame *frame = GSYS_FSM_FRAME(run, walk_frame);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, 10);
    printf("%3u  %s reaches post %u\n", (unsigned)run->now, name, frame->post);
    GSYS_FSM_END(run);
}

static gsys_fsm_step patrol(void *user, const gsys_fsm_run *run) {
    const char *name = (const char *)user;
    counter_frame *posts = GSYS_FSM_FRAME(run, counter_frame);
    GSYS_FSM_BEGIN(run);
    for (posts->count = 1; posts->count <= 3; posts->count++) {
        GSYS_FSM_CALL_WITH(run, 1, WALK, walk_frame, .post = posts->count);
        GSYS_FSM_WAIT_SIGNAL_FOR(run, 2, 5, SPOTTED); // look around for at most 5 ticks
        if (run->signal == SPOTTED) {
            printf("%3u  %s sees %u intruders\n", (unsigned)run->now, name, (unsigned)run->value);
        }
    }
    GSYS_FSM_END(run);
}

static gsys_fsm_step fire(void *user, const gsys_fsm_run *run) {
    const char *name = (const char *)user;
    counter_frame *shots = GSYS_FSM_FRAME(run, counter_frame);
    GSYS_FSM_BEGIN(run);
    for (; shots->count > 0; shots->count--) {
        GSYS_FSM_WAIT(run, 1, 3);
        printf("%3u  %s fires\n", (unsigned)run->now, name);
    }
    GSYS_FSM_END(run);
}

static void define_state(gsys_fsm *fsm, uint32_t state, const char *name, gsys_fsm_state_fn *run,
                         uint32_t frame_size) {
    gsys_fsm_state_desc desc = {.size = sizeof desc, .frame_size = frame_size, .name = name, .run = run};
    check(gsys_fsm_define_state(fsm, state, &desc));
}

int main(void) {
    char name[] = "Ada";
    gsys_fsm *fsm;
    gsys_fsm_desc desc = {.size = sizeof desc, .user = name};
    check(gsys_fsm_create(&desc, &fsm));
    define_state(fsm, PATROL, "patrol", patrol, sizeof(counter_frame));
    define_state(fsm, WALK, "walk", walk, sizeof(walk_frame));
    define_state(fsm, FIRE, "fire", fire, sizeof(counter_frame));
    check(gsys_fsm_define_signal(fsm, SPOTTED, "spotted"));

    const uint64_t guard_id = 7; // any number that means something to the game
    gsys_machine guard;
    check(gsys_fsm_add(fsm, guard_id, &guard));
    check(gsys_fsm_order(fsm, guard, GSYS_FSM_REPLACE, PATROL, NULL, 0));
    for (uint64_t tick = 0; gsys_fsm_state(fsm, guard) != GSYS_FSM_IDLE; tick++) {
        if (tick == 12) check(gsys_fsm_signal(fsm, guard, SPOTTED, 2));
        if (tick == 16) {
            counter_frame shots = {.count = 2};
            check(gsys_fsm_order(fsm, guard, GSYS_FSM_INTERRUPT, FIRE, &shots, sizeof shots));
        }
        check(gsys_fsm_update(fsm, tick, NULL));
        if (tick == 17) {
            char stack[256];
            check(gsys_fsm_explain_text(fsm, guard, stack, sizeof stack, NULL));
            printf("\n%s\n", stack);
        }
    }
    check(gsys_fsm_destroy(fsm));
    return 0;
}
