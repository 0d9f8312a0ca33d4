// States and exit handlers that make random calls on random machines. There is no model of that, so these
// tests check invariants: each state that begins ends once, every save loads, and two instances stay equal
// although only one is reloaded, traced or short of memory.
#include "support/support.h"

#include <gsys/fsm.h>

enum {
    MACHINES = 48,
    STATES = 4
};

typedef struct game_data {
    gsys_machine machines[MACHINES];
    gsys_random random;
    uint64_t log;
    int64_t open_states;      // begun and not ended
    uint32_t change_interval; // a callback makes a random call one time in this many
} game_data;

typedef struct test_game {
    game_data data;
    test_host host;
    gsys_fsm *fsm;
    bool in_callback;
} test_game;

static uint32_t draw(test_game *game, uint32_t bound) {
    return gsys_random_below(&game->data.random, bound);
}

static gsys_result act(test_game *game, uint32_t action, gsys_machine *machine, uint32_t number) {
    switch (action) {
    case 0: return gsys_fsm_stop(game->fsm, *machine);
    case 1: return gsys_fsm_remove(game->fsm, *machine);
    case 2: return gsys_fsm_pause(game->fsm, *machine);
    case 3:
    case 4:
    case 5: return gsys_fsm_resume(game->fsm, *machine);
    case 6:
    case 7: return gsys_fsm_signal(game->fsm, *machine, 1 + number % 2, number);
    default: return gsys_fsm_order(game->fsm, *machine, action % 3, number, NULL, 0);
    }
}

// Calls that run out of memory are tried again, as the host fails only one allocation at a time.
static void make_random_call(test_game *game, gsys_machine self) {
    gsys_machine *machine = self && draw(game, 2) ? &self : &game->data.machines[draw(game, MACHINES)];
    uint32_t action = draw(game, 12), number = 1 + draw(game, STATES);
    gsys_result result = act(game, action, machine, number);
    if (result == GSYS_ERR_MEMORY) result = act(game, action, machine, number);
    if (result == GSYS_ERR_STALE_HANDLE && machine != &self) {
        while (gsys_fsm_add(game->fsm, number, machine) == GSYS_ERR_MEMORY) continue;
    }
    require(result == GSYS_OK || result == GSYS_ERR_STALE_HANDLE || result == GSYS_ERR_LIMIT);
}

// The first word of a frame counts its runs, and the last is a copy.
static void callback(test_game *game, const gsys_fsm_run *run) {
    require(!game->in_callback);
    game->in_callback = true;
    uint32_t *first = run->frame, *last = first + run->state * run->state;
    require(*first == *last && (*first == 0) == (run->point == 0 && run->reason < GSYS_FSM_FINISHED));
    uint64_t seen[] = {gsys_fsm_self(run), run->state, run->reason, run->signal,
                       run->value,         run->now,   *first};
    game->data.log = gsys_hash_bytes(seen, sizeof seen, game->data.log);
    ++*first;
    while (draw(game, game->data.change_interval) == 0) make_random_call(game, gsys_fsm_self(run));
    ++*last;
    char text[64];
    gsys_fsm_explain_text(game->fsm, game->data.machines[draw(game, MACHINES)], text, sizeof text, NULL);
    game->in_callback = false;
}

static gsys_fsm_step take_random_step(void *user, const gsys_fsm_run *run) {
    test_game *game = user;
    game->data.open_states += run->point == 0;
    callback(game, run);
    if (draw(game, 3) == 0) gsys_fsm_timeout(run, draw(game, 4));
    switch (draw(game, game->data.change_interval + 8)) {
    case 0: return gsys_fsm_finish(run, run->now);
    case 1: return gsys_fsm_goto(run, 1 + draw(game, run->state), NULL, 0);
    case 2: return gsys_fsm_wait_signals(run, 1, (uint32_t[]){1, 1, 2}, draw(game, 4));
    case 3: return gsys_fsm_wait_machine(run, 2, game->data.machines[draw(game, MACHINES)]);
    case 4:
    case 5:
        for (uint32_t i = run->state > 1 ? draw(game, 4) : 0; i > 0; i--)
            gsys_fsm_spawn(run, run->state - 1, NULL, 0);
        if (draw(game, game->data.change_interval) == 0) make_random_call(game, gsys_fsm_self(run));
        return draw(game, 2) ? gsys_fsm_wait_all(run, 3) : gsys_fsm_wait_first(run, 4);
    default: return gsys_fsm_wait(run, 5, draw(game, 3));
    }
}

static void count_exit(void *user, const gsys_fsm_run *run) {
    ((test_game *)user)->data.open_states--;
    callback(user, run);
}

static void ignore_trace(void *user, const gsys_fsm_trace *trace) {
    (void)user;
    require(trace->depth < GSYS_FSM_MAX_DEPTH);
}

static void start_game(test_game *game, uint32_t change_interval) {
    static const char *const names[] = {"", "a", "b", "c", "d"};
    static const gsys_fsm_row rows[] = {{.from = 1, .signal = 1, .to = 2},
                                        {.from = 2, .signal = 1, .to = GSYS_FSM_IDLE},
                                        {.from = GSYS_FSM_ANY, .signal = 2, .to = 3}};
    *game = (test_game){.data.change_interval = change_interval};
    gsys_random_seed(&game->data.random, change_interval, 0);
    test_host_start(&game->host);
    assert_ok(
        gsys_fsm_create(&(gsys_fsm_desc){sizeof(gsys_fsm_desc), 0, &game->host.host, game}, &game->fsm));
    for (uint32_t i = 1; i <= STATES; i++) {
        gsys_fsm_state_desc desc = {.size = sizeof desc,
                                    .frame_size = 4 + 4 * i * i,
                                    .name = names[i],
                                    .run = take_random_step,
                                    .exit = count_exit};
        assert_ok(gsys_fsm_define_state(game->fsm, i, &desc));
    }
    for (uint32_t i = 1; i <= 2; i++) assert_ok(gsys_fsm_define_signal(game->fsm, i, names[i]));
    assert_ok(gsys_fsm_define_rows(game->fsm, rows, COUNT_OF(rows), NULL));
}

static void finish_game(test_game *game) {
    test_host_fail_after(&game->host, 0);
    assert_ok(gsys_fsm_destroy(game->fsm));
    assert_int_equal(game->data.open_states, 0);
    test_host_finish(&game->host);
}

// Returns how often the update ran out of memory.
static uint32_t play_tick(test_game *game, uint64_t tick) {
    for (uint32_t i = 0; i < 6; i++) {
        make_random_call(game, 0);
        validate(gsys_fsm_instance(game->fsm));
    }
    uint32_t failures = 0;
    while (gsys_fsm_update(game->fsm, tick, NULL) == GSYS_ERR_MEMORY) {
        validate(gsys_fsm_instance(game->fsm));
        gsys_span events;
        assert_ok(gsys_fsm_events(game->fsm, &events));
        assert_int_equal(events.count, 0);
        test_host_fail_after(&game->host, 0);
        if (tick % 2) copy_by_snapshot(gsys_fsm_instance(game->fsm), gsys_fsm_instance(game->fsm));
        failures++;
    }
    validate(gsys_fsm_instance(game->fsm));
    return failures;
}

TEST(a_traced_twin_that_is_reloaded_on_every_tick_stays_equal) {
    for (uint32_t change_interval = 2; change_interval < 200; change_interval *= 4) {
        test_game original, twin;
        start_game(&original, change_interval);
        start_game(&twin, change_interval);
        assert_ok(gsys_fsm_set_trace(twin.fsm, ignore_trace, NULL));
        for (uint64_t tick = 0; tick < 1000; tick++) {
            play_tick(&original, tick);
            play_tick(&twin, tick);
            require(original.data.log == twin.data.log &&
                    gsys_fsm_hash(original.fsm) == gsys_fsm_hash(twin.fsm));
            copy_by_snapshot(gsys_fsm_instance(original.fsm), gsys_fsm_instance(twin.fsm));
        }
        finish_game(&original);
        finish_game(&twin);
    }
}

TEST(an_update_that_runs_out_of_memory_continues_as_if_it_had_not) {
    uint32_t failures = 0;
    test_game original, twin;
    start_game(&original, 4);
    start_game(&twin, 4);
    for (uint64_t tick = 0; tick < 2000; tick++) {
        // A load leaves little spare capacity, so the tick soon has to allocate.
        test_host_fail_after(&twin.host, 0);
        copy_by_snapshot(gsys_fsm_instance(original.fsm), gsys_fsm_instance(twin.fsm));
        test_host_fail_after(&twin.host, 1 + tick % 3);
        play_tick(&original, tick);
        failures += play_tick(&twin, tick);
        require(original.data.log == twin.data.log && gsys_fsm_hash(original.fsm) == gsys_fsm_hash(twin.fsm));
    }
    require(failures > 100);
    finish_game(&original);
    finish_game(&twin);
}

static uint64_t export_all(const test_game *game, const gsys_machine *machines, uint32_t count, uint8_t *out,
                           uint64_t capacity) {
    uint64_t size;
    assert_ok(gsys_fsm_export(game->fsm, machines, 0, count, out, capacity, &size, NULL));
    return size;
}

TEST(machines_in_any_state_export_the_same_bytes_after_an_import) {
    static uint8_t sent[1 << 18], arrived[sizeof sent];
    test_game original, twin;
    start_game(&original, 8);
    for (uint64_t tick = 0; tick < 300; tick++) {
        play_tick(&original, tick);
        make_random_call(&original, 0);
        gsys_machine machines[2 * MACHINES];
        uint32_t count;
        assert_ok(gsys_fsm_list(original.fsm, machines, COUNT_OF(machines), &count));
        require(count <= COUNT_OF(machines));
        uint64_t size = export_all(&original, machines, count, sent, sizeof sent);

        start_game(&twin, 8);
        twin.data.open_states = original.data.open_states;
        assert_ok(gsys_fsm_update(twin.fsm, 7 * tick, NULL));
        assert_ok(gsys_fsm_import(twin.fsm, sent, size, NULL, machines, count, &count, NULL));
        require(export_all(&twin, machines, count, arrived, sizeof arrived) == size);
        assert_memory_equal(sent, arrived, size);
        copy_by_snapshot(gsys_fsm_instance(twin.fsm), gsys_fsm_instance(twin.fsm));
        play_tick(&twin, 7 * tick + 1);
        finish_game(&twin);
    }
    finish_game(&original);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_traced_twin_that_is_reloaded_on_every_tick_stays_equal),
        cmocka_unit_test(an_update_that_runs_out_of_memory_continues_as_if_it_had_not),
        cmocka_unit_test(machines_in_any_state_export_the_same_bytes_after_an_import),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
