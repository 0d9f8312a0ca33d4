// The game that docs/tutorial.md builds: a hunter crosses a forest of 100,000 wolves to reach his cabin.
// Each numbered section is one step of the tutorial, and adds one module.
#include <gsys/gsys.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WOLVES 100000
#define FOREST_EDGE 2000 // in cells

typedef struct wolf_data {
    gsys_grid_cell cell;
    float health;
    float distance; // to the hunter
    gsys_sleeper sleeper;
    gsys_object object;
    gsys_utility_agent agent;
    gsys_machine machine;
} wolf_data;

static struct {
    uint64_t now;
    gsys_grid_cell hunter;
    wolf_data wolves[WOLVES];
} game;

// A call that is given this and fails writes the details here, such as the line in a JSON file.
static gsys_error error;

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    char text[GSYS_ERROR_TEXT_SIZE];
    fprintf(stderr, "%s\n",
            error.result ? gsys_error_format(&error, text, sizeof text) : gsys_result_text(result));
    exit(1);
}

// ---- 1. Sleep ----

static gsys_sleep *sleepers;
static gsys_observer hunter_observer;

static void start_sleep(void) {
    gsys_sleep_desc desc = {.size = sizeof desc, .dimensions = 2, .range = 12};
    check(gsys_sleep_create(&desc, &sleepers));
    check(gsys_sleep_add_observer(sleepers, NULL, &hunter_observer));
    for (uint32_t id = 0; id < WOLVES; id++) {
        wolf_data *wolf = &game.wolves[id];
        gsys_sleep_entity_desc entity = {
            .size = sizeof entity, .id = id, .position = {(double)wolf->cell.x, (double)wolf->cell.y}};
        check(gsys_sleep_add(sleepers, &entity, &wolf->sleeper));
    }
}

// Returns a gsys_sleep_turn for each wolf that is due to be updated in this tick.
static gsys_span update_sleep(void) {
    double position[3] = {(double)game.hunter.x, (double)game.hunter.y, 0};
    gsys_span due;
    check(gsys_sleep_move_observer(sleepers, hunter_observer, position));
    check(gsys_sleep_update(sleepers, game.now));
    check(gsys_sleep_due(sleepers, &due));
    return due;
}

// ---- 2. Index ----

static gsys_index *objects;
static gsys_tag wolf_tag, wounded_tag;

static void start_index(void) {
    check(gsys_index_create(NULL, &objects));
    check(gsys_index_define_tag(objects, "wolf", &wolf_tag));
    check(gsys_index_define_tag(objects, "wounded", &wounded_tag));
    for (uint32_t id = 0; id < WOLVES; id++) {
        check(gsys_index_add(objects, id, &game.wolves[id].object));
        check(gsys_index_tag(objects, game.wolves[id].object, wolf_tag));
    }
}

static uint32_t count_unhurt_wolves(void) {
    gsys_index_query query = {
        .size = sizeof query, .all_count = 1, .none_count = 1, .all = &wolf_tag, .none = &wounded_tag};
    uint32_t count;
    check(gsys_index_count(objects, &query, &count));
    return count;
}

// ---- 3. Grid and paths ----

static gsys_grid *grid;
static gsys_paths *paths;
static uint32_t on_foot;

static void start_grid(void) {
    gsys_grid_rect forest = {.x0 = 0, .y0 = 0, .x1 = FOREST_EDGE - 1, .y1 = FOREST_EDGE - 1};
    gsys_grid_rect lake = {.x0 = 40, .y0 = 0, .x1 = 42, .y1 = 29};
    gsys_grid_desc grid_desc = {.size = sizeof grid_desc, .bounds = &forest};
    uint32_t water_layer;
    check(gsys_grid_create(&grid_desc, &grid));
    check(gsys_grid_define_layer(grid, "water", GSYS_GRID_U8, 0, &water_layer));
    check(gsys_grid_fill(grid, water_layer, &lake, 1));

    gsys_paths_desc paths_desc = {.size = sizeof paths_desc, .grid = grid};
    gsys_paths_profile_desc profile = {.size = sizeof profile, .layer = "water"};
    check(gsys_paths_create(&paths_desc, &paths));
    check(gsys_paths_define_profile(paths, "on foot", &profile, &on_foot));
}

// Moves `cell` one step along the shortest path. Returns false if it is at the goal, or there is no path.
static bool step_towards(gsys_grid_cell *cell, gsys_grid_cell goal) {
    gsys_paths_query query = {.size = sizeof query, .profile = on_foot, .from = *cell, .to = goal};
    gsys_paths_answer path;
    check(gsys_paths_search(paths, &query, &path));
    if (path.status != GSYS_PATHS_FOUND || path.count < 2) return false;
    *cell = path.cells[1];
    return true;
}

// ---- 4. Bus ----

static gsys_bus *bus;
static gsys_bus_topic bitten;

static gsys_result strike_back(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)value;
    wolf_data *wolf = &game.wolves[message->sender];
    wolf->health = 20;
    printf("tick %d: wolf %d bites, and is driven off\n", (int)game.now, (int)message->sender);
    return gsys_index_tag(objects, wolf->object, wounded_tag);
}

static void start_bus(void) {
    check(gsys_bus_create(NULL, &bus));
    check(gsys_bus_define_topic(bus, "bitten", &bitten));
    check(gsys_bus_listen(bus, bitten, strike_back, NULL, NULL));
}

// ---- 5. State machines ----

static gsys_fsm *fsm;

enum {
    HUNT = 1
};

typedef struct hunt_frame {
    uint32_t steps;
} hunt_frame;

static bool chase_one_step(wolf_data *wolf) {
    if (!step_towards(&wolf->cell, game.hunter)) return false;
    double position[3] = {(double)wolf->cell.x, (double)wolf->cell.y, 0};
    check(gsys_sleep_move(sleepers, wolf->sleeper, position));
    return true;
}

static gsys_fsm_step hunt(void *user, const gsys_fsm_run *run) {
    (void)user;
    wolf_data *wolf = &game.wolves[run->id];
    hunt_frame *frame = GSYS_FSM_FRAME(run, hunt_frame);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, 4); // resume point 1: crouch for 4 ticks
    for (frame->steps = 0; frame->steps < 5; frame->steps++) {
        if (!chase_one_step(wolf)) break;
        GSYS_FSM_WAIT(run, 2, 1); // resume point 2: a step takes 1 tick
    }
    if (wolf->distance < 2) check(gsys_bus_post(bus, bitten, run->id, 0, NULL, 0));
    GSYS_FSM_END(run);
}

static void start_fsm(void) {
    gsys_fsm_state_desc state = {
        .size = sizeof state, .frame_size = sizeof(hunt_frame), .name = "hunt", .run = hunt};
    check(gsys_fsm_create(NULL, &fsm));
    check(gsys_fsm_define_state(fsm, HUNT, &state));
    for (uint32_t id = 0; id < WOLVES; id++) check(gsys_fsm_add(fsm, id, &game.wolves[id].machine));
}

// ---- 6. Utility AI ----

static gsys_utility *utility;

static const char brain_json[] =
    "{\"name\": \"wolf\", \"actions\": {"
    "  \"rest\": {\"weight\": 30},"
    "  \"hunt\": {\"weight\": 100, \"considerations\": {"
    "    \"distance\": {\"range\": [4, 0]}, \"health\": {\"range\": [50, 100]}}}}}";

static void start_utility(void) {
    gsys_utility_input_desc health = {
        .size = sizeof health, .offset = offsetof(wolf_data, health), .name = "health"};
    gsys_utility_input_desc distance = {
        .size = sizeof distance, .offset = offsetof(wolf_data, distance), .name = "distance"};
    check(gsys_utility_create(NULL, &utility));
    check(gsys_utility_define_input(utility, &health, &error));
    check(gsys_utility_define_input(utility, &distance, &error));
    check(gsys_utility_define_behaviour(utility, GSYS_FSM_IDLE, "rest", &error));
    check(gsys_utility_define_behaviour(utility, HUNT, "hunt", &error));

    gsys_json_file file = {.size = strlen(brain_json), .text = brain_json, .source = "wolf.json"};
    uint32_t brain;
    check(gsys_utility_read_brain(utility, NULL, &file, &brain, &error));
    for (uint32_t id = 0; id < WOLVES; id++) {
        check(gsys_utility_add(utility, brain, id, &game.wolves[id].agent));
    }
}

static void think(uint32_t id) {
    wolf_data *wolf = &game.wolves[id];
    wolf->distance = (float)(abs(wolf->cell.x - game.hunter.x) + abs(wolf->cell.y - game.hunter.y));
    if (gsys_fsm_state(fsm, wolf->machine) != GSYS_FSM_IDLE) return;

    // The batch says where the agents' handles and their inputs are. Both are read from the game's array.
    gsys_span agents = {.data = &game.wolves[0].agent, .count = WOLVES, .stride = sizeof(wolf_data)};
    gsys_span table = {.data = game.wolves, .count = WOLVES, .stride = sizeof(wolf_data)};
    gsys_utility_batch batch = {.size = sizeof batch, .table_count = 1, .agents = agents, .tables = &table};
    gsys_utility_choice choice;
    check(gsys_utility_decide(utility, &batch, id, &choice, &error));
    if (choice.behaviour == HUNT) check(gsys_fsm_order(fsm, wolf->machine, GSYS_FSM_REPLACE, HUNT, NULL, 0));
}

// ---- 7. A mission ----

static gsys_encounter *encounter;
static gsys_object hunter_object;

static const char mission_json[] =
    "{\"objects\": {"
    "  \"cabin\": {\"kind\": \"region\", \"at\": [60, 20], \"radius\": 2},"
    "  \"get_home\": {\"kind\": \"reach\", \"units\": \"hunter\", \"region\": \"cabin\"},"
    "  \"dusk\": {\"kind\": \"timer\", \"time\": 300}},"
    " \"triggers\": {\"too_late\": {\"on\": {\"elapsed\": \"dusk\"}, \"do\": \"lose\"}}}";

static void start_mission(void) {
    const uint64_t hunter_id = WOLVES; // the first id that no wolf has
    gsys_tag hunter_tag;
    check(gsys_index_define_tag(objects, "hunter", &hunter_tag));
    check(gsys_index_add(objects, hunter_id, &hunter_object));
    check(gsys_index_tag(objects, hunter_object, hunter_tag));

    gsys_encounter_desc desc = {.size = sizeof desc, .bus = bus, .index = objects};
    gsys_json_file file = {.size = strlen(mission_json), .text = mission_json, .source = "home.json"};
    check(gsys_encounter_create(&desc, &encounter));
    check(gsys_encounter_read_mission(encounter, NULL, &file, &error));
}

// ---- 8. Sort ----

static gsys_sort *sort;

#define MAX_DRAWN 256

static void draw(gsys_span due) {
    uint32_t count = due.count < MAX_DRAWN ? due.count : MAX_DRAWN;
    float depths[MAX_DRAWN] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = GSYS_SPAN_AT(gsys_sleep_turn, due, i)->id;
        depths[i] = game.wolves[id].distance;
    }
    uint32_t order[MAX_DRAWN];
    check(gsys_sort_floats(sort, depths, count, GSYS_SORT_DESCENDING, order));
    printf("distances of the awake wolves, back to front:");
    for (uint32_t i = 0; i < count; i++) printf(" %g", (double)depths[order[i]]);
    printf("\n");
}

// ---- The loop ----

static void tick(void) {
    const gsys_grid_cell cabin = {.x = 60, .y = 20};
    game.now++;
    if (game.now % 3 == 0) step_towards(&game.hunter, cabin);
    check(gsys_utility_update(utility, game.now));
    gsys_span due = update_sleep();
    for (uint32_t i = 0; i < due.count; i++) think((uint32_t)GSYS_SPAN_AT(gsys_sleep_turn, due, i)->id);
    check(gsys_fsm_update(fsm, game.now, &error));
    check(gsys_encounter_move(encounter, hunter_object, game.hunter.x, game.hunter.y));
    check(gsys_encounter_update(encounter, game.now, &error));
    check(gsys_bus_update(bus, game.now, &error));
    if (game.now == 30) draw(due);
}

// ---- 9. Saving ----

static void play_to_the_end(void) {
    while (gsys_encounter_outcome(encounter) == GSYS_ENCOUNTER_RUNNING) tick();
    bool has_won = gsys_encounter_outcome(encounter) == GSYS_ENCOUNTER_WON;
    printf("%s at tick %d, with %u wolves unhurt\n", has_won ? "home" : "lost", (int)game.now,
           count_unhurt_wolves());
}

static void play_the_ending_twice(gsys_blob *blob) {
    gsys_part parts[] = {
        {.name = "game", .instance = gsys_blob_instance(blob)},
        {.name = "sleep", .instance = gsys_sleep_instance(sleepers)},
        {.name = "index", .instance = gsys_index_instance(objects)},
        {.name = "grid", .instance = gsys_grid_instance(grid)},
        {.name = "paths", .instance = gsys_paths_instance(paths)},
        {.name = "bus", .instance = gsys_bus_instance(bus)},
        {.name = "fsm", .instance = gsys_fsm_instance(fsm)},
        {.name = "utility", .instance = gsys_utility_instance(utility)},
        {.name = "mission", .instance = gsys_encounter_instance(encounter)},
    };
    const uint32_t part_count = sizeof parts / sizeof *parts, game_version = 1;
    check(gsys_blob_set(blob, &game, sizeof game, game_version));

    // The first call measures the snapshot, and the second writes it.
    uint64_t size;
    check(gsys_snapshot_save(parts, part_count, NULL, 0, &size));
    void *snapshot = malloc(size);
    if (!snapshot) check(GSYS_ERR_MEMORY);
    check(gsys_snapshot_save(parts, part_count, snapshot, size, &size));
    play_to_the_end();
    uint64_t first_hash = gsys_snapshot_hash(parts, part_count);

    check(gsys_snapshot_load(parts, part_count, snapshot, size, NULL, &error));
    memcpy(&game, gsys_blob_get(blob, NULL, NULL), sizeof game);
    printf("loaded tick %d\n", (int)game.now);
    play_to_the_end();
    uint64_t second_hash = gsys_snapshot_hash(parts, part_count);
    puts(first_hash == second_hash ? "both endings have the same hash" : "the endings differ");
    free(snapshot);
}

int main(void) {
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    game.hunter.x = 20;
    game.hunter.y = 20;
    for (uint32_t id = 0; id < WOLVES; id++) {
        wolf_data *wolf = &game.wolves[id];
        wolf->cell.x = gsys_random_between(&random, 0, FOREST_EDGE - 1);
        wolf->cell.y = gsys_random_between(&random, 0, FOREST_EDGE - 1);
        wolf->health = 100;
    }
    gsys_blob *blob;
    check(gsys_blob_create(NULL, &blob));
    check(gsys_sort_create(NULL, &sort));
    start_sleep();
    start_index();
    start_grid();
    start_bus();
    start_fsm();
    start_utility();
    start_mission();

    while (game.now < 60) tick();
    play_the_ending_twice(blob);

    check(gsys_encounter_destroy(encounter)); // before the bus and the index that it uses
    check(gsys_utility_destroy(utility));
    check(gsys_fsm_destroy(fsm));
    check(gsys_bus_destroy(bus));
    check(gsys_paths_destroy(paths));
    check(gsys_grid_destroy(grid));
    check(gsys_index_destroy(objects));
    check(gsys_sleep_destroy(sleepers));
    check(gsys_sort_destroy(sort));
    check(gsys_blob_destroy(blob));
    return 0;
}
