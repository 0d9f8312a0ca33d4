// The game that docs/tutorial.md builds: a hunter crosses a forest of 100,000 wolves. Each section is one
// step.
#include <gsys/gsys.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WOLVES 100000

typedef struct wolf {
    int32_t x, y;
    float health, distance; // to the hunter
    gsys_sleeper sleeper;
    gsys_object object;
    gsys_utility_agent agent;
    gsys_machine machine;
} wolf;

static struct {
    uint64_t now;
    int32_t hunter_x, hunter_y;
    wolf wolves[WOLVES];
} game;

static gsys_error error;

static void must(gsys_result result) {
    if (result == GSYS_OK) return;
    char text[GSYS_ERROR_TEXT_SIZE];
    fprintf(stderr, "%s\n",
            error.result ? gsys_error_format(&error, text, sizeof text) : gsys_result_text(result));
    exit(1);
}

// ---- 1. Sleep ----

static gsys_sleep *sleepers;
static gsys_observer eyes;

static void start_sleep(void) {
    must(gsys_sleep_create(&(gsys_sleep_desc){sizeof(gsys_sleep_desc), .dimensions = 2, .range = 12},
                           &sleepers));
    must(gsys_sleep_add_observer(
        sleepers, &(gsys_sleep_observer_desc){.size = sizeof(gsys_sleep_observer_desc)}, &eyes));
    for (uint32_t id = 0; id < WOLVES; id++) {
        wolf *w = &game.wolves[id];
        gsys_sleep_entity_desc desc = {.size = sizeof desc, .id = id, .position = {w->x, w->y}};
        must(gsys_sleep_add(sleepers, &desc, &w->sleeper));
    }
}

static gsys_span awake_wolves(void) {
    gsys_span due;
    must(gsys_sleep_move_observer(sleepers, eyes, (double[3]){game.hunter_x, game.hunter_y}));
    must(gsys_sleep_update(sleepers, game.now));
    must(gsys_sleep_due(sleepers, &due));
    return due;
}

// ---- 2. Index ----

static gsys_index *things;
static gsys_tag wolf_tag, wounded_tag;

static void start_index(void) {
    must(gsys_index_create(NULL, &things));
    must(gsys_index_define_tag(things, "wolf", &wolf_tag));
    must(gsys_index_define_tag(things, "wounded", &wounded_tag));
    for (uint32_t id = 0; id < WOLVES; id++) {
        must(gsys_index_add(things, id, &game.wolves[id].object));
        must(gsys_index_tag(things, game.wolves[id].object, wolf_tag));
    }
}

static uint32_t count_unhurt(void) {
    gsys_index_query query = {sizeof query, .all = &wolf_tag, .all_count = 1, .none = &wounded_tag,
                              .none_count = 1};
    uint32_t count;
    must(gsys_index_count(things, &query, &count));
    return count;
}

// ---- 3. Grid ----

static gsys_grid *grid;
static gsys_paths *paths;
static uint32_t on_foot;

static void start_grid(void) {
    uint32_t water;
    gsys_grid_desc desc = {sizeof desc, .bounds = &(gsys_grid_rect){0, 0, 1999, 1999}};
    must(gsys_grid_create(&desc, &grid));
    must(gsys_grid_define_layer(grid, "water", GSYS_GRID_U8, 0, &water));
    must(gsys_grid_fill(grid, water, &(gsys_grid_rect){40, 0, 42, 29}, 1)); // a lake

    gsys_paths_profile_desc walker = {sizeof walker, .layer = "water"};
    must(gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .grid = grid}, &paths));
    must(gsys_paths_define_profile(paths, "on foot", &walker, &on_foot));
}

static bool step_towards(int32_t *x, int32_t *y, int32_t goal_x, int32_t goal_y) {
    gsys_paths_query query = {sizeof query, .profile = on_foot, .from = {*x, *y}, .to = {goal_x, goal_y}};
    gsys_paths_answer path;
    must(gsys_paths_search(paths, &query, &path));
    if (path.status != GSYS_PATHS_FOUND || path.count < 2) return false;
    *x = path.cells[1].x;
    *y = path.cells[1].y;
    return true;
}

// ---- 4. Bus ----

static gsys_bus *bus;
static gsys_bus_topic bitten;

static gsys_result strike_back(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)value;
    wolf *biter = &game.wolves[message->sender];
    biter->health = 20;
    printf("tick %d: wolf %d bites, and is driven off\n", (int)game.now, (int)message->sender);
    return gsys_index_tag(things, biter->object, wounded_tag);
}

static void start_bus(void) {
    must(gsys_bus_create(NULL, &bus));
    must(gsys_bus_define_topic(bus, "bitten", &bitten));
    must(gsys_bus_listen(bus, bitten, strike_back, NULL, NULL));
}

// ---- 5. State machines ----

static gsys_fsm *fsm;

enum {
    HUNT = 1
};

typedef struct hunt_frame {
    uint32_t strides;
} hunt_frame;

static gsys_fsm_step hunt(void *user, const gsys_fsm_run *run) {
    (void)user;
    wolf *w = &game.wolves[run->id];
    hunt_frame *my = GSYS_FSM_FRAME(run, hunt_frame);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, 4); // crouch
    for (my->strides = 0; my->strides < 5; my->strides++) {
        if (!step_towards(&w->x, &w->y, game.hunter_x, game.hunter_y)) break;
        must(gsys_sleep_move(sleepers, w->sleeper, (double[3]){w->x, w->y}));
        GSYS_FSM_WAIT(run, 2, 1);
    }
    if (w->distance < 2) must(gsys_bus_post(bus, bitten, run->id, 0, NULL, 0));
    GSYS_FSM_END(run);
}

static void start_fsm(void) {
    gsys_fsm_state_desc state = {sizeof state, .name = "hunt", .run = hunt, .frame_size = sizeof(hunt_frame)};
    must(gsys_fsm_create(NULL, &fsm));
    must(gsys_fsm_define_state(fsm, HUNT, &state));
    for (uint32_t id = 0; id < WOLVES; id++) must(gsys_fsm_add(fsm, id, &game.wolves[id].machine));
}

// ---- 6. Utility AI ----

static gsys_utility *utility;

static const char brain[] = "{\"name\": \"wolf\", \"actions\": {"
                            "  \"rest\": {\"weight\": 30},"
                            "  \"hunt\": {\"weight\": 100, \"considerations\": {"
                            "    \"distance\": {\"range\": [4, 0]}, \"health\": {\"range\": [50, 100]}}}}}";

static void start_utility(void) {
    gsys_utility_input_desc health = {sizeof health, .name = "health", .offset = offsetof(wolf, health)};
    gsys_utility_input_desc distance = {sizeof distance, .name = "distance",
                                        .offset = offsetof(wolf, distance)};
    uint32_t wolves;
    must(gsys_utility_create(NULL, &utility));
    must(gsys_utility_define_input(utility, &health, &error));
    must(gsys_utility_define_input(utility, &distance, &error));
    must(gsys_utility_define_behaviour(utility, GSYS_FSM_IDLE, "rest", &error));
    must(gsys_utility_define_behaviour(utility, HUNT, "hunt", &error));
    must(gsys_utility_read_brain(utility, NULL, &(gsys_json_file){strlen(brain), brain, "wolf.json"}, &wolves,
                                 &error));
    for (uint32_t id = 0; id < WOLVES; id++)
        must(gsys_utility_add(utility, wolves, id, &game.wolves[id].agent));
}

static void think(uint32_t id) {
    wolf *w = &game.wolves[id];
    w->distance = (float)(abs(w->x - game.hunter_x) + abs(w->y - game.hunter_y));
    if (gsys_fsm_state(fsm, w->machine) != GSYS_FSM_IDLE) return;

    gsys_span table = {game.wolves, WOLVES, sizeof(wolf)},
              agents = {&game.wolves->agent, WOLVES, sizeof(wolf)};
    gsys_utility_batch batch = {sizeof batch, .agents = agents, .tables = &table, .table_count = 1};
    gsys_utility_choice choice;
    must(gsys_utility_decide(utility, &batch, id, &choice, &error));
    if (choice.behaviour == HUNT) must(gsys_fsm_order(fsm, w->machine, GSYS_FSM_REPLACE, HUNT, NULL, 0));
}

// ---- 7. A mission ----

static gsys_encounter *encounter;
static gsys_object hunter;

static const char mission[] =
    "{\"objects\": {"
    "  \"cabin\": {\"kind\": \"region\", \"at\": [60, 20], \"radius\": 2},"
    "  \"get_home\": {\"kind\": \"reach\", \"units\": \"hunter\", \"region\": \"cabin\"},"
    "  \"dusk\": {\"kind\": \"timer\", \"time\": 300}},"
    " \"triggers\": {\"too_late\": {\"on\": {\"elapsed\": \"dusk\"}, \"do\": \"lose\"}}}";

static void start_mission(void) {
    gsys_tag hunter_tag;
    must(gsys_index_define_tag(things, "hunter", &hunter_tag));
    must(gsys_index_add(things, WOLVES, &hunter));
    must(gsys_index_tag(things, hunter, hunter_tag));

    gsys_encounter_desc desc = {sizeof desc, .bus = bus, .index = things};
    gsys_json_file file = {strlen(mission), mission, "home.json"};
    must(gsys_encounter_create(&desc, &encounter));
    must(gsys_encounter_read_mission(encounter, NULL, &file, &error));
}

// ---- 8. Sort ----

static gsys_sort *sort;

static void draw(gsys_span due) {
    float depths[256] = {0};
    uint32_t order[256], count = due.count < 256 ? due.count : 256;
    for (uint32_t i = 0; i < count; i++)
        depths[i] = game.wolves[GSYS_SPAN_AT(gsys_sleep_turn, due, i)->id].distance;
    must(gsys_sort_floats(sort, depths, count, GSYS_SORT_DESCENDING, order));
    printf("eyes in the dark, back to front:");
    for (uint32_t i = 0; i < count; i++) printf(" %g", (double)depths[order[i]]);
    printf("\n");
}

// ---- The loop ----

static void tick(void) {
    game.now++;
    if (game.now % 3 == 0) step_towards(&game.hunter_x, &game.hunter_y, 60, 20);
    must(gsys_utility_update(utility, game.now));
    gsys_span due = awake_wolves();
    for (uint32_t i = 0; i < due.count; i++) think((uint32_t)GSYS_SPAN_AT(gsys_sleep_turn, due, i)->id);
    must(gsys_fsm_update(fsm, game.now, &error));
    must(gsys_encounter_move(encounter, hunter, game.hunter_x, game.hunter_y));
    must(gsys_encounter_update(encounter, game.now, &error));
    must(gsys_bus_update(bus, game.now, &error));
    if (game.now == 30) draw(due);
}

// ---- 9. Saving ----

static uint64_t play_to_the_end(const gsys_part *parts, uint32_t count) {
    while (gsys_encounter_outcome(encounter) == GSYS_ENCOUNTER_RUNNING) tick();
    bool won = gsys_encounter_outcome(encounter) == GSYS_ENCOUNTER_WON;
    printf("%s at tick %d, with %u wolves unhurt\n", won ? "home" : "lost", (int)game.now, count_unhurt());
    return gsys_snapshot_hash(parts, count);
}

static void play_the_ending_twice(gsys_blob *own) {
    gsys_part parts[] = {{"game", gsys_blob_instance(own)},
                         {"sleep", gsys_sleep_instance(sleepers)},
                         {"things", gsys_index_instance(things)},
                         {"grid", gsys_grid_instance(grid)},
                         {"paths", gsys_paths_instance(paths)},
                         {"bus", gsys_bus_instance(bus)},
                         {"fsm", gsys_fsm_instance(fsm)},
                         {"utility", gsys_utility_instance(utility)},
                         {"mission", gsys_encounter_instance(encounter)}};
    uint64_t size;
    must(gsys_blob_set(own, &game, sizeof game, 1));
    must(gsys_snapshot_save(parts, 9, NULL, 0, &size));
    void *saved = malloc(size);
    must(saved ? gsys_snapshot_save(parts, 9, saved, size, &size) : GSYS_ERR_MEMORY);
    uint64_t first = play_to_the_end(parts, 9);

    must(gsys_snapshot_load(parts, 9, saved, size, NULL, &error));
    memcpy(&game, gsys_blob_get(own, NULL, NULL), sizeof game);
    printf("loaded tick %d\n", (int)game.now);
    puts(play_to_the_end(parts, 9) == first ? "the same bits" : "a desync");
    free(saved);
}

int main(void) {
    gsys_random dice;
    gsys_random_seed(&dice, 1, 0);
    game.hunter_x = game.hunter_y = 20;
    for (wolf *w = game.wolves; w < game.wolves + WOLVES; w++) {
        w->x = gsys_random_between(&dice, 0, 1999);
        w->y = gsys_random_between(&dice, 0, 1999);
        w->health = 100;
    }
    gsys_blob *own;
    must(gsys_blob_create(NULL, &own));
    must(gsys_sort_create(NULL, &sort));
    start_sleep();
    start_index();
    start_grid();
    start_bus();
    start_fsm();
    start_utility();
    start_mission();

    while (game.now < 60) tick();
    play_the_ending_twice(own);

    gsys_encounter_destroy(encounter); // before the bus and the index that it uses
    gsys_utility_destroy(utility);
    gsys_fsm_destroy(fsm);
    gsys_bus_destroy(bus);
    gsys_paths_destroy(paths);
    gsys_grid_destroy(grid);
    gsys_index_destroy(things);
    gsys_sleep_destroy(sleepers);
    gsys_sort_destroy(sort);
    return gsys_blob_destroy(own);
}
