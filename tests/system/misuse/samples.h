// The valid data and code that valid.txt names. Only the generated file includes this.
#ifndef MISUSE_SAMPLES_H
#define MISUSE_SAMPLES_H

#include "trial.h"

static const uint8_t zeros[1024];
static const uint64_t ids[ITEM_COUNT] = {100, 101, 102};
static const uint32_t permutation[ITEM_COUNT] = {2, 0, 1};
static const float biases[ITEM_COUNT] = {0.5f, 0.25f, 1};
static const double positions[3 * ITEM_COUNT] = {1, 2, 0, 4, 5, 0, 7, 8, 0};
static const gsys_json_file empty_overlay = {2, "{}", "mod.json"};

static void ignore_reference(void *user, const gsys_reference *reference) {}
static void ignore_report(void *user, uint32_t level, const gsys_error *diagnostic) {}
static void ignore_trace(void *user, const gsys_fsm_trace *trace) {}
static void ignore_begin(void *user, const char *name) {}
static void ignore_end(void *user) {}

static uint64_t fixed_clock(void *user) {
    return 1;
}

static const gsys_json_value *json_member(const test_scene *scene, const char *key) {
    return gsys_json_get(gsys_json_at(gsys_json_root(scene->json), 0), key);
}

// ---- Index, state machines and sleep ----

#define SAMPLE_QUERY DESC(gsys_index_query, 1, 2, 1, town->tags, town->tags, town->tags + 1)

static uint32_t allow_transition(void *user, const gsys_fsm_run *run) {
    return 1;
}

static const gsys_fsm_row sample_rows[ITEM_COUNT] = {
    {WALK, HIT, STUNNED}, {GSYS_FSM_IDLE, HIT, WALK}, {GSYS_FSM_ANY, SPOTTED, WALK, 0, allow_transition}};

static uint32_t keep_sleeper(void *user, gsys_sleeper entity, uint64_t id) {
    return 1;
}

static const gsys_sleep_band sample_bands[] = {{5, 1}, {9, 3}};
static const gsys_sleep_entity_desc sample_sleepers[ITEM_COUNT] = {
    {sizeof *sample_sleepers}, {sizeof *sample_sleepers}, {sizeof *sample_sleepers, .position = {9, 9}}};

// ---- Utility AI ----

static const gsys_utility_point sample_points[] = {{0, 0.5f}, {1, 1}};
#define SAMPLE_CURVE                                                                                         \
    (gsys_utility_curve) {                                                                                   \
        scene->form, .point_count = 2, .points = sample_points                                               \
    }
#define SAMPLE_CONSIDERATION                                                                                 \
    (gsys_utility_consideration) {                                                                           \
        "need", "hunger", 0, 100, .curve = SAMPLE_CURVE                                                      \
    }
#define SAMPLE_ACTION                                                                                        \
    (gsys_utility_action) {                                                                                  \
        "eat", NULL, scene->form % 2 ? "neighbours" : NULL, &SAMPLE_CONSIDERATION, 1                         \
    }
#define SAMPLE_BRAIN DESC(gsys_utility_brain_desc, 1, .name = "citizen", .actions = &SAMPLE_ACTION)

// ---- The grid and paths ----

static const gsys_grid_rect sample_rect = {1, 1, 9, 4}, sample_bounds = {-20, -20, 99, 99};
static const gsys_grid_cell sample_cells[ITEM_COUNT] = {{1, 1}, {2, 1}, {3, 2}};
static const gsys_grid_ray sample_rays[ITEM_COUNT] = {
    {{1, 1, 2}, {14, 6, 2}}, {{0, 0, 2}, {7, 7, 2}}, {{2, 5, 1}, {12, 3, 4}}};

static uint64_t columns_of(const gsys_grid_rect *rect) {
    return rect && rect->x1 >= rect->x0 ? (uint64_t)((int64_t)rect->x1 - rect->x0 + 1) : 0;
}

static uint64_t rows_of(const gsys_grid_rect *rect) {
    return rect && rect->y1 >= rect->y0 ? (uint64_t)((int64_t)rect->y1 - rect->y0 + 1) : 0;
}

static void run_task(void *user, gsys_grid_task_fn *task, void *context) {
    task(context);
}

static uint32_t is_complete(void *user, uint32_t wait) {
    return 1;
}

static const gsys_grid_runner sample_runner = {sizeof sample_runner, 0, run_task, is_complete};

static const uint8_t sample_costs[] = {1, 4};
static const gsys_paths_overlay sample_overlay = {{4, 7}, 3};
static const gsys_paths_query sample_searches[] = {
    {sizeof *sample_searches,
     GSYS_PATHS_PATH,
     1,
     GSYS_PATHS_PARTIAL | GSYS_PATHS_SMOOTH | GSYS_PATHS_NEED_SIGHT,
     {2, 2},
     {12, 3},
     .range = 2,
     .overlay_count = 1,
     .overlay = &sample_overlay},
    {sizeof *sample_searches, GSYS_PATHS_REACH, 1, .from = {2, 2}, .max_cost = 5 * GSYS_PATHS_STEP},
    {sizeof *sample_searches, GSYS_PATHS_FLOW, 1, .radius = 9, .goal_count = 2, .group_count = 1,
     .goals = sample_cells, .group = &sample_overlay.cell},
    {sizeof *sample_searches,
     GSYS_PATHS_NEAREST,
     0,
     GSYS_PATHS_MATCH_VALUE,
     {2, 2},
     .filter = 1,
     .layer = 3,
     .value = 1}};

// ---- The sort ----

static const float vertices[] = {0, 0, 0, 1, 0, 2, 0, 3, 1, 5, 5, 5};
static const uint32_t corners[3 * ITEM_COUNT] = {0, 1, 2, 1, 2, 3, 0, 2, 3};
static const int32_t layers[ITEM_COUNT] = {0, 1, 0};
static const gsys_sort_geometry sample_bare_mesh = {sizeof sample_bare_mesh, ITEM_COUNT,        4, 4,
                                                    .positions = vertices,   .indices = corners};
static const gsys_sort_geometry sample_mesh = {sizeof sample_mesh,    ITEM_COUNT, 4,      4,
                                               .positions = vertices, corners,    layers, biases};

// ---- Triggers, encounters and traces ----

static const gsys_parameter sample_parameters[] = {
    {GSYS_TYPE_CHOICE, .name = "team", .choices = "red|blue"},
    {GSYS_TYPE_INTEGER, 0, 0, 9, 1, "strength", "How strong."}};

#define SAMPLE_KIND(code) DESC(gsys_trigger_kind, 2, "new", "New.", sample_parameters, code, .user = town)

static uint32_t always_true(void *user, const gsys_trigger_call *call) {
    return 1;
}

static const gsys_value half = {.number = 0.5};
static const gsys_value on_hit = {.text = "hit"}, by_chance = {.count = 1, .text = "chance", .items = &half},
                        say_half = {.count = 1, .text = "say", .items = &half};
static const gsys_trigger_rule sample_rule = {sizeof sample_rule, 0,        2, 1, "new", &on_hit,
                                              &by_chance,         &say_half};

static const gsys_trace_unit sample_units[ITEM_COUNT] = {
    {sizeof *sample_units, .id = 1}, {sizeof *sample_units, .id = 2}, {sizeof *sample_units, .id = 99}};

#endif
