// Rollback netcode. Two peers play one game over a simulated link that delays and reorders their inputs. Each
// predicts the inputs that have not arrived, and after a wrong prediction restores a checkpoint and simulates
// those ticks again. Both end in the same state as a game with no link at all.
#include <gsys/gsys.h>

#include <getopt.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PLAYERS = 2,
    TICKS = 600,
    RING_SIZE = 16, // checkpoints: one more than the longest delay of an input, in ticks
    MINES_PER_ROW = 20,
    MINES = MINES_PER_ROW * MINES_PER_ROW,
    FUSE_TICKS = 6,
    BLAST_RADIUS = 5,
    PARTS = 3,
    STATE_VERSION = 1
};

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "rollback: %s\n", gsys_result_text(result));
    exit(1);
}

// ---- The game: two players cross a minefield. A mine that wakes burns its fuse, and then explodes. ----

// The host's state is plain bytes, so a blob can save it beside the modules' state.
typedef struct host_state {
    double positions[PLAYERS][2];
    uint64_t wounds[PLAYERS];
    gsys_observer observers[PLAYERS];
    gsys_sleeper mines[MINES];
    gsys_machine fuses[MINES];
} host_state;

typedef struct minefield {
    host_state state;
    gsys_sleep *sleep;
    gsys_fsm *fsm;
    gsys_blob *blob;
    gsys_part parts[PARTS]; // all that a checkpoint holds
} minefield;

enum {
    BURN = 1 // the only state of a fuse
};

// The mines are 8 apart, in a square around the origin.
static double mine_x(uint64_t mine) {
    uint64_t column = mine % MINES_PER_ROW;
    return (double)column * 8 - 76;
}

static double mine_y(uint64_t mine) {
    uint64_t row = mine / MINES_PER_ROW;
    return (double)row * 8 - 76;
}

static gsys_fsm_step burn(void *user, const gsys_fsm_run *run) {
    minefield *game = (minefield *)user;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, FUSE_TICKS);
    for (int player = 0; player < PLAYERS; player++) {
        double dx = game->state.positions[player][0] - mine_x(run->id);
        double dy = game->state.positions[player][1] - mine_y(run->id);
        if (dx * dx + dy * dy < BLAST_RADIUS * BLAST_RADIUS) game->state.wounds[player]++;
    }
    check(gsys_sleep_remove(game->sleep, game->state.mines[run->id]));
    GSYS_FSM_END(run);
}

static void start_game(minefield *game) {
    gsys_sleep_desc sleep_desc = {.size = sizeof sleep_desc, .dimensions = 2, .range = 4};
    gsys_fsm_desc fsm_desc = {.size = sizeof fsm_desc, .user = game};
    gsys_fsm_state_desc burn_desc = {.size = sizeof burn_desc, .name = "burn", .run = burn};
    check(gsys_sleep_create(&sleep_desc, &game->sleep));
    check(gsys_fsm_create(&fsm_desc, &game->fsm));
    check(gsys_fsm_define_state(game->fsm, BURN, &burn_desc));
    check(gsys_blob_create(NULL, &game->blob));
    gsys_part parts[PARTS] = {
        {.name = "mines", .instance = gsys_sleep_instance(game->sleep)},
        {.name = "fuses", .instance = gsys_fsm_instance(game->fsm)},
        {.name = "field", .instance = gsys_blob_instance(game->blob)},
    };
    memcpy(game->parts, parts, sizeof parts);

    for (int player = 0; player < PLAYERS; player++) {
        check(gsys_sleep_add_observer(game->sleep, NULL, &game->state.observers[player]));
    }
    for (uint64_t id = 0; id < MINES; id++) {
        gsys_sleep_entity_desc mine = {.size = sizeof mine, .id = id, .position = {mine_x(id), mine_y(id)}};
        check(gsys_sleep_add(game->sleep, &mine, &game->state.mines[id]));
        check(gsys_fsm_add(game->fsm, id, &game->state.fuses[id]));
    }
    check(gsys_blob_set(game->blob, &game->state, sizeof game->state, STATE_VERSION));
}

// An input is one of four directions: 0 and 1 move along x, and 2 and 3 along y.
static void simulate_tick(minefield *game, uint32_t now, const uint8_t inputs[PLAYERS]) {
    host_state *state = &game->state;
    for (int player = 0; player < PLAYERS; player++) {
        int axis = inputs[player] / 2;
        state->positions[player][axis] += inputs[player] % 2 ? 0.5 : -0.5;
    }
    check(gsys_sleep_move_observer_many(game->sleep, state->observers, 0, state->positions[0], 0, PLAYERS,
                                        NULL));

    gsys_span events;
    check(gsys_sleep_update(game->sleep, now));
    check(gsys_sleep_events(game->sleep, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        if (event->kind != GSYS_SLEEP_EVENT_WOKE) continue;
        check(gsys_fsm_order(game->fsm, state->fuses[event->id], GSYS_FSM_REPLACE, BURN, NULL, 0));
    }
    check(gsys_fsm_update(game->fsm, now, NULL));
    check(gsys_blob_set(game->blob, state, sizeof *state, STATE_VERSION));
}

// Prints the outcome, destroys the game, and returns the hash of its last state.
static uint64_t end_game(minefield *game, const char *name) {
    uint64_t hash = gsys_snapshot_hash(game->parts, PARTS);
    printf("%-7s %u mines left, wounds %" PRIu64 " and %" PRIu64 ", hash %016" PRIx64 "\n", name,
           gsys_sleep_count(game->sleep), game->state.wounds[0], game->state.wounds[1], hash);
    check(gsys_fsm_destroy(game->fsm));
    check(gsys_sleep_destroy(game->sleep));
    check(gsys_blob_destroy(game->blob));
    return hash;
}

// ---- A peer ----

typedef struct peer_state {
    minefield game;
    gsys_checkpoint *ring[RING_SIZE]; // the state before tick t is at t % RING_SIZE
    uint8_t inputs[TICKS][PLAYERS];   // received, or else predicted
    bool is_received[TICKS][PLAYERS];
    uint32_t now;              // the next tick to simulate
    uint32_t first_wrong_tick; // the earliest that was simulated with a wrong prediction, or else `now`
    uint32_t rollback_count, resimulated_ticks;
} peer_state;

static void receive_input(peer_state *peer, uint32_t tick, int player, uint8_t input) {
    bool was_mispredicted = peer->inputs[tick][player] != input;
    if (was_mispredicted && tick < peer->first_wrong_tick) peer->first_wrong_tick = tick;
    peer->inputs[tick][player] = input;
    peer->is_received[tick][player] = true;
}

// The prediction is that a player repeats the input of the tick before.
static void predict_inputs(peer_state *peer, uint32_t tick) {
    if (tick == 0) return;
    for (int player = 0; player < PLAYERS; player++) {
        if (!peer->is_received[tick][player]) peer->inputs[tick][player] = peer->inputs[tick - 1][player];
    }
}

static void simulate_until(peer_state *peer, uint32_t end) {
    if (peer->first_wrong_tick < peer->now) {
        check(gsys_checkpoint_restore(peer->ring[peer->first_wrong_tick % RING_SIZE]));
        memcpy(&peer->game.state, gsys_blob_get(peer->game.blob, NULL, NULL), sizeof peer->game.state);
        peer->rollback_count++;
        peer->resimulated_ticks += peer->now - peer->first_wrong_tick;
        peer->now = peer->first_wrong_tick;
    }
    for (; peer->now < end; peer->now++) {
        predict_inputs(peer, peer->now);
        check(gsys_checkpoint_take(peer->ring[peer->now % RING_SIZE], peer->game.parts, PARTS));
        simulate_tick(&peer->game, peer->now, peer->inputs[peer->now]);
    }
    peer->first_wrong_tick = peer->now;
}

// ---- The players and the link ----

static uint8_t true_inputs[TICKS][PLAYERS];
static uint32_t arrival_ticks[TICKS][PLAYERS]; // when each input reaches the other player's peer

static void choose_inputs_and_delays(uint32_t max_delay) {
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        for (int player = 0; player < PLAYERS; player++) {
            bool changes_direction = tick == 0 || gsys_random_below(&random, 12) == 0;
            true_inputs[tick][player] =
                changes_direction ? (uint8_t)gsys_random_below(&random, 4) : true_inputs[tick - 1][player];
        }
    }
    for (int player = 0; player < PLAYERS; player++) {
        for (uint32_t tick = 0; tick < TICKS; tick++) {
            arrival_ticks[tick][player] = tick + gsys_random_below(&random, max_delay + 1);
        }
    }
}

// A peer receives its local player's input at once, and the remote player's after a delay.
static void deliver_inputs(peer_state *peer, int local_player, uint32_t now) {
    uint32_t oldest = now < RING_SIZE ? 0 : now - RING_SIZE;
    for (uint32_t tick = oldest; tick <= now && tick < TICKS; tick++) {
        for (int player = 0; player < PLAYERS; player++) {
            uint32_t arrival = player == local_player ? tick : arrival_ticks[tick][player];
            if (arrival == now) receive_input(peer, tick, player, true_inputs[tick][player]);
        }
    }
}

// Each of these two plays the whole game, and returns the hash of its last state.
static uint64_t play_without_link(void) {
    static minefield game;
    start_game(&game);
    for (uint32_t tick = 0; tick < TICKS; tick++) simulate_tick(&game, tick, true_inputs[tick]);
    return end_game(&game, "no link");
}

static uint64_t play_as_peer(int local_player, const char *name) {
    static peer_state peers[PLAYERS];
    peer_state *peer = &peers[local_player];
    start_game(&peer->game);
    for (int i = 0; i < RING_SIZE; i++) check(gsys_checkpoint_create(NULL, &peer->ring[i]));

    // After the last tick a peer only waits for the inputs that are still on their way.
    for (uint32_t now = 0; now < TICKS + RING_SIZE; now++) {
        deliver_inputs(peer, local_player, now);
        simulate_until(peer, now < TICKS ? now + 1 : (uint32_t)TICKS);
    }

    uint64_t hash = end_game(&peer->game, name);
    printf("        after %u rollbacks over %u ticks\n", peer->rollback_count, peer->resimulated_ticks);
    for (int i = 0; i < RING_SIZE; i++) check(gsys_checkpoint_destroy(peer->ring[i]));
    return hash;
}

// ---- The command line ----

static void exit_with_usage(int status) {
    fprintf(status ? stderr : stdout, "usage: rollback [longest delay, from 0 to %d ticks]\n", RING_SIZE - 1);
    exit(status);
}

static uint32_t parse_max_delay(int argc, char **argv) {
    static const struct option options[] = {{.name = "help", .val = 'h'}, {.name = NULL}};
    int option = getopt_long(argc, argv, "h", options, NULL);
    if (option != -1) exit_with_usage(option == 'h' ? 0 : 2);
    if (optind == argc) return 10;
    if (optind + 1 < argc) exit_with_usage(2);

    char *end;
    unsigned long delay = strtoul(argv[optind], &end, 10);
    if (end == argv[optind] || *end || delay >= RING_SIZE) {
        fprintf(stderr, "rollback: the delay cannot be \"%s\"\n", argv[optind]);
        exit_with_usage(2);
    }
    return (uint32_t)delay;
}

int main(int argc, char **argv) {
    choose_inputs_and_delays(parse_max_delay(argc, argv));
    uint64_t expected = play_without_link();
    uint64_t first = play_as_peer(0, "peer 1");
    uint64_t second = play_as_peer(1, "peer 2");
    bool peers_agree = first == expected && second == expected;
    puts(peers_agree ? "The peers agree." : "The peers differ.");
    return peers_agree ? 0 : 1;
}
