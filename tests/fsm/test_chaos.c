// States and exit handlers that do anything to any machine at random. There is no model of that, but much
// must hold all the same: each state that begins ends once, every save loads, and twins stay equal whatever
// befalls one.
#include "support/support.h"

#include <gsys/fsm.h>

enum {
    SEATS = 48,
    STATES = 4
};

typedef struct world {
    gsys_machine seats[SEATS];
    gsys_random random;
    uint64_t log;
    int64_t open_states; // begun and not ended
    uint32_t calm;       // callbacks meddle one time in this many
} world;

typedef struct game {
    world world;
    test_host host;
    gsys_fsm *fsm;
    bool in_callback;
} game;

static uint32_t roll(game *g, uint32_t bound) {
    return gsys_random_below(&g->world.random, bound);
}

static gsys_result act(game *g, uint32_t action, gsys_machine *machine, uint32_t number) {
    switch (action) {
    case 0: return gsys_fsm_stop(g->fsm, *machine);
    case 1: return gsys_fsm_remove(g->fsm, *machine);
    case 2: return gsys_fsm_pause(g->fsm, *machine);
    case 3:
    case 4:
    case 5: return gsys_fsm_resume(g->fsm, *machine);
    case 6:
    case 7: return gsys_fsm_signal(g->fsm, *machine, 1 + number % 2, number);
    default: return gsys_fsm_order(g->fsm, *machine, action % 3, number, NULL, 0);
    }
}

// Calls that run out of memory are tried again, as the host fails only one allocation at a time.
static void meddle(game *g, gsys_machine self) {
    gsys_machine *machine = self && roll(g, 2) ? &self : &g->world.seats[roll(g, SEATS)];
    uint32_t action = roll(g, 12), number = 1 + roll(g, STATES);
    gsys_result result = act(g, action, machine, number);
    if (result == GSYS_ERR_MEMORY) result = act(g, action, machine, number);
    if (result == GSYS_ERR_STALE_HANDLE && machine != &self) {
        while (gsys_fsm_add(g->fsm, number, machine) == GSYS_ERR_MEMORY) continue;
    }
    require(result == GSYS_OK || result == GSYS_ERR_STALE_HANDLE || result == GSYS_ERR_LIMIT);
}

// The first word of a frame counts its runs, and the last is a copy.
static void callback(game *g, const gsys_fsm_run *run) {
    require(!g->in_callback);
    g->in_callback = true;
    uint32_t *first = run->frame, *last = first + run->state * run->state;
    require(*first == *last && (*first == 0) == (run->point == 0 && run->reason < GSYS_FSM_FINISHED));
    uint64_t seen[] = {gsys_fsm_self(run), run->state, run->reason, run->signal,
                       run->value,         run->now,   *first};
    g->world.log = gsys_hash_bytes(seen, sizeof seen, g->world.log);
    ++*first;
    while (roll(g, g->world.calm) == 0) meddle(g, gsys_fsm_self(run));
    ++*last;
    char text[64];
    gsys_fsm_explain_text(g->fsm, g->world.seats[roll(g, SEATS)], text, sizeof text, NULL);
    g->in_callback = false;
}

static gsys_fsm_step rampage(void *user, const gsys_fsm_run *run) {
    game *g = user;
    g->world.open_states += run->point == 0;
    callback(g, run);
    if (roll(g, 3) == 0) gsys_fsm_timeout(run, roll(g, 4));
    switch (roll(g, g->world.calm + 8)) {
    case 0: return gsys_fsm_finish(run, run->now);
    case 1: return gsys_fsm_goto(run, 1 + roll(g, run->state), NULL, 0);
    case 2: return gsys_fsm_wait_signals(run, 1, (uint32_t[]){1, 1, 2}, roll(g, 4));
    case 3: return gsys_fsm_wait_machine(run, 2, g->world.seats[roll(g, SEATS)]);
    case 4:
    case 5:
        for (uint32_t i = run->state > 1 ? roll(g, 4) : 0; i > 0; i--)
            gsys_fsm_spawn(run, run->state - 1, NULL, 0);
        if (roll(g, g->world.calm) == 0) meddle(g, gsys_fsm_self(run));
        return roll(g, 2) ? gsys_fsm_wait_all(run, 3) : gsys_fsm_wait_first(run, 4);
    default: return gsys_fsm_wait(run, 5, roll(g, 3));
    }
}

static void tidy_up(void *user, const gsys_fsm_run *run) {
    ((game *)user)->world.open_states--;
    callback(user, run);
}

static void ignore_trace(void *user, const gsys_fsm_trace *trace) {
    (void)user;
    require(trace->depth < GSYS_FSM_MAX_DEPTH);
}

static void open_game(game *g, uint32_t calm) {
    static const char *const names[] = {"", "a", "b", "c", "d"};
    static const gsys_fsm_row rows[] = {{.from = 1, .signal = 1, .to = 2},
                                        {.from = 2, .signal = 1, .to = GSYS_FSM_IDLE},
                                        {.from = GSYS_FSM_ANY, .signal = 2, .to = 3}};
    *g = (game){.world.calm = calm};
    gsys_random_seed(&g->world.random, calm, 0);
    test_host_start(&g->host);
    assert_ok(gsys_fsm_create(&(gsys_fsm_desc){sizeof(gsys_fsm_desc), 0, &g->host.host, g}, &g->fsm));
    for (uint32_t i = 1; i <= STATES; i++) {
        gsys_fsm_state_desc desc = {.size = sizeof desc,
                                    .frame_size = 4 + 4 * i * i,
                                    .name = names[i],
                                    .run = rampage,
                                    .exit = tidy_up};
        assert_ok(gsys_fsm_define_state(g->fsm, i, &desc));
    }
    for (uint32_t i = 1; i <= 2; i++) assert_ok(gsys_fsm_define_signal(g->fsm, i, names[i]));
    assert_ok(gsys_fsm_define_rows(g->fsm, rows, COUNT_OF(rows), NULL));
}

static void close_game(game *g) {
    test_host_fail_after(&g->host, 0);
    assert_ok(gsys_fsm_destroy(g->fsm));
    assert_int_equal(g->world.open_states, 0);
    test_host_finish(&g->host);
}

// Returns how often the update ran out of memory.
static uint32_t play_tick(game *g, uint64_t tick) {
    for (uint32_t i = 0; i < 6; i++) meddle(g, 0);
    uint32_t failures = 0;
    while (gsys_fsm_update(g->fsm, tick, NULL) == GSYS_ERR_MEMORY) {
        gsys_span events;
        assert_ok(gsys_fsm_events(g->fsm, &events));
        assert_int_equal(events.count, 0);
        test_host_fail_after(&g->host, 0);
        if (tick % 2) copy_by_snapshot(gsys_fsm_instance(g->fsm), gsys_fsm_instance(g->fsm));
        failures++;
    }
    return failures;
}

TEST(a_traced_twin_that_is_reloaded_on_every_tick_stays_equal) {
    for (uint32_t calm = 2; calm < 200; calm *= 4) {
        game a, b;
        open_game(&a, calm);
        open_game(&b, calm);
        assert_ok(gsys_fsm_set_trace(b.fsm, ignore_trace, NULL));
        for (uint64_t tick = 0; tick < 1000; tick++) {
            play_tick(&a, tick);
            play_tick(&b, tick);
            require(a.world.log == b.world.log && gsys_fsm_hash(a.fsm) == gsys_fsm_hash(b.fsm));
            copy_by_snapshot(gsys_fsm_instance(a.fsm), gsys_fsm_instance(b.fsm));
        }
        close_game(&a);
        close_game(&b);
    }
}

TEST(an_update_that_runs_out_of_memory_goes_on_as_if_it_had_not) {
    uint32_t failures = 0;
    game a, b;
    open_game(&a, 4);
    open_game(&b, 4);
    for (uint64_t tick = 0; tick < 2000; tick++) {
        // A load leaves little room to spare, so the tick soon has to allocate.
        test_host_fail_after(&b.host, 0);
        copy_by_snapshot(gsys_fsm_instance(a.fsm), gsys_fsm_instance(b.fsm));
        test_host_fail_after(&b.host, 1 + tick % 3);
        play_tick(&a, tick);
        failures += play_tick(&b, tick);
        require(a.world.log == b.world.log && gsys_fsm_hash(a.fsm) == gsys_fsm_hash(b.fsm));
    }
    require(failures > 100);
    close_game(&a);
    close_game(&b);
}

static uint64_t export_all(const game *g, const gsys_machine *machines, uint32_t count, uint8_t *out,
                           uint64_t capacity) {
    uint64_t size;
    assert_ok(gsys_fsm_export(g->fsm, machines, 0, count, out, capacity, &size, NULL));
    return size;
}

TEST(whatever_the_machines_are_doing_a_parcel_of_them_arrives_as_it_left) {
    static uint8_t sent[1 << 18], arrived[sizeof sent];
    game a, b;
    open_game(&a, 8);
    for (uint64_t tick = 0; tick < 300; tick++) {
        play_tick(&a, tick);
        meddle(&a, 0);
        gsys_machine machines[2 * SEATS];
        uint32_t count;
        assert_ok(gsys_fsm_list(a.fsm, machines, COUNT_OF(machines), &count));
        require(count <= COUNT_OF(machines));
        uint64_t size = export_all(&a, machines, count, sent, sizeof sent);

        open_game(&b, 8);
        b.world.open_states = a.world.open_states;
        assert_ok(gsys_fsm_update(b.fsm, 7 * tick, NULL));
        assert_ok(gsys_fsm_import(b.fsm, sent, size, NULL, machines, count, &count, NULL));
        require(export_all(&b, machines, count, arrived, sizeof arrived) == size);
        assert_memory_equal(sent, arrived, size);
        copy_by_snapshot(gsys_fsm_instance(b.fsm), gsys_fsm_instance(b.fsm));
        play_tick(&b, 7 * tick + 1);
        close_game(&b);
    }
    close_game(&a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_traced_twin_that_is_reloaded_on_every_tick_stays_equal),
        cmocka_unit_test(an_update_that_runs_out_of_memory_goes_on_as_if_it_had_not),
        cmocka_unit_test(whatever_the_machines_are_doing_a_parcel_of_them_arrives_as_it_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
