// Every macro, in C++: no jump may cross an initialisation, and a lambda can be a state.
#include "support/support.h"

#include <gsys/fsm.h>

#include <string>

namespace {

enum state : uint32_t {
    MISSION = 1,
    WALK,
    REST
};

enum signal : uint32_t {
    GO = 1,
    HALT
};

struct walk_frame {
    uint32_t ticks;
    uint32_t result;
};

struct mission_frame {
    gsys_machine partner;
};

struct game {
    std::string log;

    void log_wake(const gsys_fsm_run *run) {
        log += std::to_string(run->now) + "=" + std::to_string(run->value) + " ";
    }
};

gsys_fsm_step mission(void *user, const gsys_fsm_run *run) {
    game &world = *static_cast<game *>(user);
    auto &frame = *GSYS_FSM_FRAME(run, mission_frame);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_YIELD(run, 1);
    {
        std::string local = "begun ";
        world.log += local;
    }
    GSYS_FSM_WAIT_SIGNAL(run, 2, GO, HALT);
    world.log_wake(run);
    GSYS_FSM_WAIT_SIGNAL_FOR(run, 3, 2, HALT);
    world.log_wake(run);
    GSYS_FSM_CALL_WITH(run, 4, WALK, walk_frame, 3, 30);
    world.log_wake(run);
    GSYS_FSM_CALL(run, 5, WALK);
    GSYS_FSM_SPAWN_WITH(run, WALK, walk_frame, 2, 40);
    gsys_fsm_spawn(run, REST, nullptr, 0);
    GSYS_FSM_WAIT_FIRST(run, 6);
    world.log_wake(run);
    for (uint32_t i = 1; i <= 3; i++) GSYS_FSM_SPAWN_WITH(run, WALK, walk_frame, i, i);
    GSYS_FSM_WAIT_ALL(run, 7);
    world.log_wake(run);
    GSYS_FSM_WAIT_MACHINE(run, 8, frame.partner);
    world.log_wake(run);
    GSYS_FSM_END(run);
}

void define(gsys_fsm *fsm, state number, const char *name, uint32_t frame_size, gsys_fsm_state_fn *run) {
    gsys_fsm_state_desc desc{};
    desc.size = sizeof desc;
    desc.name = name;
    desc.frame_size = frame_size;
    desc.run = run;
    assert_ok(gsys_fsm_define_state(fsm, number, &desc));
}

} // namespace

TEST(a_script_reads_top_to_bottom_in_cpp) {
    game world;
    gsys_fsm_desc desc{sizeof desc, 0, nullptr, &world};
    gsys_fsm *fsm = nullptr;
    assert_ok(gsys_fsm_create(&desc, &fsm));
    define(fsm, MISSION, "mission", sizeof(mission_frame), mission);
    define(fsm, WALK, "walk", sizeof(walk_frame), [](void *, const gsys_fsm_run *run) -> gsys_fsm_step {
        const auto &frame = *GSYS_FSM_FRAME(run, walk_frame);
        GSYS_FSM_BEGIN(run);
        GSYS_FSM_WAIT(run, 1, frame.ticks);
        return gsys_fsm_finish(run, frame.result);
        GSYS_FSM_END(run);
    });
    define(fsm, REST, "rest", 0, [](void *, const gsys_fsm_run *run) -> gsys_fsm_step {
        GSYS_FSM_BEGIN(run);
        GSYS_FSM_HOLD(run, 1);
        GSYS_FSM_END(run);
    });
    assert_ok(gsys_fsm_define_signal(fsm, GO, "go"));
    assert_ok(gsys_fsm_define_signal(fsm, HALT, "halt"));

    gsys_machine hero = 0;
    mission_frame plan{};
    walk_frame walk{20, 50};
    assert_ok(gsys_fsm_add(fsm, 1, &hero));
    assert_ok(gsys_fsm_add(fsm, 2, &plan.partner));
    assert_ok(gsys_fsm_order(fsm, hero, GSYS_FSM_REPLACE, MISSION, &plan, sizeof plan));
    assert_ok(gsys_fsm_order(fsm, plan.partner, GSYS_FSM_REPLACE, WALK, &walk, sizeof walk));
    for (uint64_t tick = 0; tick < 30; tick++) {
        if (tick == 4) assert_ok(gsys_fsm_signal(fsm, hero, GO, 20));
        assert_ok(gsys_fsm_update(fsm, tick, nullptr));
    }
    assert_string_equal(world.log.c_str(), "begun 4=20 6=0 9=30 11=40 14=3 20=50 ");
    assert_ok(gsys_fsm_destroy(fsm));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_reads_top_to_bottom_in_cpp),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
