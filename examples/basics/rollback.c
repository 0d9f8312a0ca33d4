// Two peers play one game over a link that delays and reorders their inputs. Each guesses what it has not yet
// heard, rolls back when a guess proves wrong, and ends in the same state as a game with no link at all.
//
//     rollback [most delay in ticks]
#include <gsys/gsys.h>

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TICKS 600
#define RING 16 // checkpoints: one more than the most ticks that an input may be late
#define MINES 400

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "rollback: %s\n", gsys_result_text(result));
    exit(1);
}

// ---- The game: two players walk a minefield. A mine that wakes burns its fuse, and hurts all near it. ----

// The host's own state is plain bytes, so a blob can carry it.
typedef struct field {
    double players[2][2];
    uint64_t wounds[2];
    gsys_observer eyes[2];
    gsys_sleeper mines[MINES];
    gsys_machine fuses[MINES];
} field;

typedef struct game {
    field field;
    gsys_sleep *sleep;
    gsys_fsm *fsm;
    gsys_blob *blob;
    gsys_part parts[3];
} game;

enum {
    BURN = 1
};

static double mine_place(uint64_t mine, int axis) {
    return (double)(axis ? mine / 20 : mine % 20) * 8 - 76;
}

static gsys_fsm_step burn(void *user, const gsys_fsm_run *run) {
    field *my = &((game *)user)->field;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, 6);
    for (int i = 0; i < 2; i++) {
        double x = my->players[i][0] - mine_place(run->id, 0), y = my->players[i][1] - mine_place(run->id, 1);
        my->wounds[i] += x * x + y * y < 25;
    }
    check(gsys_sleep_remove(((game *)user)->sleep, my->mines[run->id]));
    GSYS_FSM_END(run);
}

static void start_game(game *g) {
    gsys_sleep_desc sleep = {.size = sizeof sleep, .dimensions = 2, .range = 4};
    gsys_fsm_desc fsm = {.size = sizeof fsm, .user = g};
    gsys_fsm_state_desc state = {.size = sizeof state, .name = "burn", .run = burn};
    check(gsys_sleep_create(&sleep, &g->sleep));
    check(gsys_fsm_create(&fsm, &g->fsm));
    check(gsys_fsm_define_state(g->fsm, BURN, &state));
    check(gsys_blob_create(NULL, &g->blob));
    g->parts[0] = (gsys_part){"mines", gsys_sleep_instance(g->sleep)};
    g->parts[1] = (gsys_part){"fuses", gsys_fsm_instance(g->fsm)};
    g->parts[2] = (gsys_part){"field", gsys_blob_instance(g->blob)};

    for (int i = 0; i < 2; i++) check(gsys_sleep_add_observer(g->sleep, NULL, &g->field.eyes[i]));
    for (uint64_t i = 0; i < MINES; i++) {
        gsys_sleep_entity_desc mine = {sizeof mine, .id = i,
                                       .position = {mine_place(i, 0), mine_place(i, 1)}};
        check(gsys_sleep_add(g->sleep, &mine, &g->field.mines[i]));
        check(gsys_fsm_add(g->fsm, i, &g->field.fuses[i]));
    }
    check(gsys_blob_set(g->blob, &g->field, sizeof g->field, 1));
}

// An input is one of four directions.
static void play_tick(game *g, uint32_t now, const uint8_t inputs[2]) {
    for (int i = 0; i < 2; i++) g->field.players[i][inputs[i] / 2] += inputs[i] % 2 ? 0.5 : -0.5;
    check(gsys_sleep_move_observer_many(g->sleep, g->field.eyes, 0, g->field.players[0], 0, 2, NULL));
    gsys_span events;
    check(gsys_sleep_update(g->sleep, now));
    check(gsys_sleep_events(g->sleep, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        if (event->kind == GSYS_SLEEP_EVENT_WOKE)
            check(gsys_fsm_order(g->fsm, g->field.fuses[event->id], GSYS_FSM_REPLACE, BURN, NULL, 0));
    }
    check(gsys_fsm_update(g->fsm, now, NULL));
    check(gsys_blob_set(g->blob, &g->field, sizeof g->field, 1));
}

static uint64_t end_game(game *g, const char *name) {
    uint64_t hash = gsys_snapshot_hash(g->parts, 3);
    printf("%-7s %u mines left, wounds %" PRIu64 " and %" PRIu64 ", hash %016" PRIx64 "\n", name,
           gsys_sleep_count(g->sleep), g->field.wounds[0], g->field.wounds[1], hash);
    check(gsys_fsm_destroy(g->fsm));
    check(gsys_sleep_destroy(g->sleep));
    check(gsys_blob_destroy(g->blob));
    return hash;
}

// ---- A peer ----

typedef struct peer {
    game game;
    gsys_checkpoint *ring[RING]; // the state before tick t is at t % RING
    uint8_t inputs[TICKS][2];    // heard, or guessed
    bool heard[TICKS][2];
    uint32_t now;         // the next tick to play
    uint32_t first_wrong; // the earliest tick that was played on a wrong guess, or `now`
    uint32_t rollbacks, replayed;
} peer;

static void hear(peer *p, uint32_t tick, int player, uint8_t input) {
    if (tick < p->first_wrong && p->inputs[tick][player] != input) p->first_wrong = tick;
    p->inputs[tick][player] = input;
    p->heard[tick][player] = true;
}

static void play_until(peer *p, uint32_t end) {
    if (p->first_wrong < p->now) {
        check(gsys_checkpoint_restore(p->ring[p->first_wrong % RING]));
        memcpy(&p->game.field, gsys_blob_get(p->game.blob, NULL, NULL), sizeof(field));
        p->rollbacks++;
        p->replayed += p->now - p->first_wrong;
        p->now = p->first_wrong;
    }
    for (; p->now < end; p->now++) {
        for (int i = 0; i < 2 && p->now > 0; i++) {
            if (!p->heard[p->now][i]) p->inputs[p->now][i] = p->inputs[p->now - 1][i]; // the same again
        }
        check(gsys_checkpoint_take(p->ring[p->now % RING], p->game.parts, 3));
        play_tick(&p->game, p->now, p->inputs[p->now]);
    }
    p->first_wrong = p->now;
}

// ---- The players and the link ----

int main(int argc, char **argv) {
    char *rest = "";
    unsigned long most_delay = argc > 1 ? strtoul(argv[1], &rest, 10) : 10;
    if (argc > 2 || *rest || (argc > 1 && rest == argv[1]) || most_delay >= RING) {
        fprintf(stderr, "usage: rollback [most delay, from 0 to %d ticks]\n", RING - 1);
        return 2;
    }
    static peer peers[2];
    static game unlinked;
    static uint8_t inputs[TICKS][2];
    static uint32_t arrivals[TICKS][2]; // when the other peer hears each input
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    start_game(&unlinked);
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        for (int i = 0; i < 2; i++) {
            bool turns = tick == 0 || gsys_random_below(&random, 12) == 0;
            inputs[tick][i] = turns ? (uint8_t)gsys_random_below(&random, 4) : inputs[tick - 1][i];
        }
        play_tick(&unlinked, tick, inputs[tick]);
    }
    for (int i = 0; i < 2; i++) {
        for (uint32_t tick = 0; tick < TICKS; tick++)
            arrivals[tick][i] = tick + gsys_random_below(&random, (uint32_t)most_delay + 1);
        start_game(&peers[i].game);
        for (int j = 0; j < RING; j++) check(gsys_checkpoint_create(NULL, &peers[i].ring[j]));
    }

    // After the last tick the peers only wait for the inputs that are still on their way.
    for (uint32_t now = 0; now < TICKS + RING; now++) {
        for (int own = 0, other = 1; own < 2; own++, other--) {
            for (uint32_t sent = now < RING ? 0 : now - RING; sent <= now && sent < TICKS; sent++) {
                if (sent == now) hear(&peers[own], sent, own, inputs[sent][own]);
                if (arrivals[sent][other] == now) hear(&peers[own], sent, other, inputs[sent][other]);
            }
            play_until(&peers[own], now < TICKS ? now + 1 : TICKS);
        }
    }

    uint64_t expected = end_game(&unlinked, "no link");
    bool agree = true;
    for (int i = 0; i < 2; i++) {
        agree &= end_game(&peers[i].game, i ? "peer 2" : "peer 1") == expected;
        printf("        after %u rollbacks over %u ticks\n", peers[i].rollbacks, peers[i].replayed);
        for (int j = 0; j < RING; j++) check(gsys_checkpoint_destroy(peers[i].ring[j]));
    }
    puts(agree ? "The peers agree." : "The peers differ.");
    return !agree;
}
