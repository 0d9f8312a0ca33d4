// State machines against other coroutines and against polling. workload.hpp says what the units do.
#include "workload.hpp"

#include "bench.hpp"

#include <gsys/fsm.h>

namespace {

enum {
    SHOOT = 1,
    LISTEN,
    GUARD,
    SHOUT
};

enum {
    ALARM = 1
};

struct shoot_frame {
    uint32_t seed;
};

gsys_fsm_step shoot(void *user, const gsys_fsm_run *run) {
    auto *world = static_cast<contender *>(user);
    shoot_frame *frame = GSYS_FSM_FRAME(run, shoot_frame);
    GSYS_FSM_BEGIN(run);
    frame->seed = seed_of(run->id);
    for (;;) {
        GSYS_FSM_WAIT(run, 1, world->aim(frame->seed));
        GSYS_FSM_WAIT(run, 2, world->fire(frame->seed, run->id));
    }
    GSYS_FSM_END(run);
}

gsys_fsm_step listen(void *user, const gsys_fsm_run *run) {
    GSYS_FSM_BEGIN(run);
    for (;;) {
        GSYS_FSM_WAIT_SIGNAL(run, 1, ALARM);
        static_cast<contender *>(user)->tally += run->value;
    }
    GSYS_FSM_END(run);
}

// Waits for an alarm that never comes, so each wait ends with its timeout.
gsys_fsm_step guard(void *user, const gsys_fsm_run *run) {
    shoot_frame *frame = GSYS_FSM_FRAME(run, shoot_frame);
    GSYS_FSM_BEGIN(run);
    frame->seed = seed_of(run->id);
    for (;;) GSYS_FSM_WAIT_SIGNAL_FOR(run, 1, static_cast<contender *>(user)->aim(frame->seed), ALARM);
    GSYS_FSM_END(run);
}

// Calls the instance at each wake, which takes it off the fast path.
gsys_fsm_step shout(void *user, const gsys_fsm_run *run) {
    shoot_frame *frame = GSYS_FSM_FRAME(run, shoot_frame);
    GSYS_FSM_BEGIN(run);
    frame->seed = seed_of(run->id);
    for (;;) {
        GSYS_FSM_WAIT(run, 1, static_cast<contender *>(user)->aim(frame->seed));
        gsys_fsm_signal(run->fsm, gsys_fsm_self(run), ALARM, 0);
    }
    GSYS_FSM_END(run);
}

// Machines are added one by one, with nothing reserved, so that the bytes include the spare capacity.
struct machines final : contender {
    gsys_fsm *fsm = nullptr;
    std::vector<gsys_machine> handles;

    machines(workload given, uint32_t state) : handles(given.units) {
        work = given;
        gsys_fsm_desc desc = {sizeof desc, 0, nullptr, static_cast<contender *>(this)};
        bench::ok(gsys_fsm_create(&desc, &fsm));
        define(SHOOT, "shoot", shoot, sizeof(shoot_frame));
        define(LISTEN, "listen", listen, 0);
        define(GUARD, "guard", guard, sizeof(shoot_frame));
        define(SHOUT, "shout", shout, sizeof(shoot_frame));
        bench::ok(gsys_fsm_define_signal(fsm, ALARM, "alarm"));
        for (uint32_t id = 0; id < work.units; id++) {
            bench::ok(gsys_fsm_add(fsm, id, &handles[id]));
            if (state) bench::ok(gsys_fsm_order(fsm, handles[id], GSYS_FSM_REPLACE, state, nullptr, 0));
        }
        bench::ok(gsys_fsm_update(fsm, 0, nullptr));
    }

    ~machines() override { gsys_fsm_destroy(fsm); }

    void define(uint32_t state, const char *name, gsys_fsm_state_fn *run, uint32_t frame_size) const {
        gsys_fsm_state_desc desc{};
        desc.size = sizeof desc;
        desc.name = name;
        desc.run = run;
        desc.frame_size = frame_size;
        bench::ok(gsys_fsm_define_state(fsm, state, &desc));
    }

    void tick() override { bench::ok(gsys_fsm_update(fsm, ++now, nullptr)); }
};

// The seconds of one tick, over a run of them.
std::function<double()> ticks_of(contender &runner, uint32_t ticks) {
    return [&runner, ticks] {
        auto run = [&] {
            for (uint32_t i = 0; i < ticks; i++) runner.tick();
        };
        return bench::seconds(run) / ticks;
    };
}

struct peer {
    const char *row;
    const char *name;
    std::unique_ptr<contender> (*make)(workload);
    bench::bound limit;
};

// Times gsys beside each peer in turn. The times shown are of a tick, divided by `divisor`.
void compare(const std::string &group, workload work, uint32_t ticks, double divisor,
             const std::vector<peer> &peers) {
    for (const peer &other : peers) {
        std::string name = "fsm/" + group + "/" + other.row;
        if (!bench::wanted(name)) continue;
        machines gsys_side(work, SHOOT);
        std::unique_ptr<contender> peer_side = other.make(work);
        auto times = bench::medians({ticks_of(gsys_side, ticks), ticks_of(*peer_side, ticks)}, 7);
        bench::check(gsys_side.tally == peer_side->tally, "the tallies differ");
        bench::versus(name, times[0] / divisor, times[1] / divisor, other.name, other.limit);
    }
}

void resume(const std::string &group, uint32_t spread) {
    const uint32_t units = 100000;
    auto plain = [](workload work) { return make_cpp20(work, false); };
    auto tuned = [](workload work) { return make_cpp20(work, true); };
    compare(group, {units, 1, spread}, 8 * (spread + 1), units / ((1 + spread) / 2.0),
            {{"boost-context", "Boost.Context", make_boost_context, bench::at_least(6)},
             {"luajit", "LuaJIT", make_luajit, bench::at_least(6)},
             {"cpp20", "C++20 coroutines", plain, bench::at_least(1.5)},
             {"cpp20-tuned", "C++20 coroutines with arena and prefetch", tuned, bench::at_least(1.5)}});
}

void idle() {
    if (!bench::wanted("fsm/idle-1m-over-1k")) return;
    machines many({1000000, 1, 1}, GSYS_FSM_IDLE), few({1000, 1, 1}, GSYS_FSM_IDLE);
    auto times = bench::medians({ticks_of(many, 1000000), ticks_of(few, 1000000)}, 9);
    bench::row("fsm/idle-1m-over-1k", times[0] / times[1],
               "1M " + bench::time_text(times[0]) + ", 1,000 " + bench::time_text(times[1]),
               bench::at_most(1.2));
}

void bytes(const std::string &name, uint32_t state, bench::bound limit) {
    if (!bench::wanted(name)) return;
    machines gsys_side({1000000, 1, 199}, state);
    bench::row(name, static_cast<double>(gsys_fsm_memory(gsys_side.fsm)) / gsys_side.work.units,
               "1M machines added one by one, spare capacity included", limit);
}

void signals() {
    if (!bench::wanted("fsm/signal-ns")) return;
    machines gsys_side({100000, 1, 1}, LISTEN);
    auto round = [&] {
        bench::ok(gsys_fsm_signal_many(gsys_side.fsm, gsys_side.handles.data(), 0, gsys_side.work.units,
                                       ALARM, 1, nullptr));
        gsys_side.tick();
    };
    double time = bench::medians({[&] { return bench::seconds(round); }}, 15)[0];
    bench::check(gsys_side.tally == gsys_side.now * gsys_side.work.units, "a signal was lost");
    bench::row("fsm/signal-ns", time / gsys_side.work.units * 1e9,
               "to send a signal, wake its machine and wait again");
}

// The seconds of one wake, for machines whose waits last from 1 to `spread` ticks.
double seconds_per_wake(uint32_t units, uint32_t spread, uint32_t state) {
    machines gsys_side({units, 1, spread}, state);
    double wakes_per_tick = units / ((1 + spread) / 2.0);
    return bench::medians({ticks_of(gsys_side, 64)}, 9)[0] / wakes_per_tick;
}

void wakes(const std::string &name, uint32_t units, uint32_t spread, uint32_t state, const char *detail) {
    if (bench::wanted(name)) bench::row(name, seconds_per_wake(units, spread, state) * 1e9, detail);
}

} // namespace

int main() {
    resume("resume-every-tick", 1);
    resume("resume-after-1-to-16", 16);
    compare("1m-1-percent-wake", {1000000, 1, 199}, 128, 1,
            {{"flat-switch", "polling a flat switch", make_flat_switch, bench::at_least(4)},
             {"deadline-scan", "a flat switch behind a deadline", make_deadline_scan, bench::at_least(4)},
             {"virtual-update", "a virtual update", make_virtual_update, bench::at_least(8)}});
    idle();
    bytes("fsm/bytes-waiting-for-ticks", SHOOT, bench::at_most(96));
    bytes("fsm/bytes-waiting-for-a-signal", LISTEN, bench::at_most(96));
    signals();
    wakes("fsm/wake-every-tick-10k-ns", 10000, 1, SHOOT, "for each of 10,000 machines");
    wakes("fsm/wake-after-1-to-60-50k-ns", 50000, 60, SHOOT, "for each wake among 50,000 machines");
    wakes("fsm/wake-and-signal-10k-ns", 10000, 16, SHOUT, "for each wake that sends a signal, among 10,000");
    wakes("fsm/timeout-50k-ns", 50000, 16, GUARD, "for each timed-out wait for a signal, among 50,000");
}
