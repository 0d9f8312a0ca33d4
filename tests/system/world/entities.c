// The scenes of the modules that have parcels: the index, sleep, utility AI and state machines.
// In each, the last entity has been removed.
#include "world.h"

// ---- The index: even objects go on foot, odd ones fly, and every third is hurt ----

static void open_index(test_world *world) {
    static const char *const names[] = {"unit.foot", "unit.air", "hurt", "unit.*"};
    gsys_tag tag;
    assert_ok(
        gsys_index_create(&(gsys_index_desc){sizeof(gsys_index_desc), .host = &world->host}, &world->index));
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        assert_ok(gsys_index_define_tag(world->index, names[i], &tag));
    world_add_part(world, "index", gsys_index_instance(world->index));
}

uint32_t score_by_id(void *user, gsys_object object, uint64_t id, double *score) {
    (void)user, (void)object;
    *score = (double)(id % 7);
    return 1;
}

static void fill_index(test_world *world) {
    gsys_object *objects = world->handles.objects;
    gsys_tag movement_tags[2], hurt, units, removed_tag;
    assert_ok(gsys_index_find_tag(world->index, "unit.foot", &movement_tags[0]));
    assert_ok(gsys_index_find_tag(world->index, "unit.air", &movement_tags[1]));
    assert_ok(gsys_index_find_tag(world->index, "hurt", &hurt));
    assert_ok(gsys_index_find_tag(world->index, "unit.*", &units));
    assert_ok(gsys_index_define_tag(world->index, "gone", &removed_tag));
    assert_ok(gsys_index_remove_tag(world->index, removed_tag));
    for (uint32_t i = 0; i < ENTITY_COUNT; i++) {
        assert_ok(gsys_index_add(world->index, FIRST_ID + i, &objects[i]));
        assert_ok(gsys_index_tag(world->index, objects[i], movement_tags[i % 2]));
        if (i % 3 == 2) assert_ok(gsys_index_tag(world->index, objects[i], hurt));
    }
    assert_ok(gsys_index_set_name(world->index, objects[0], "h\xC3\xA9ros"));
    gsys_index_query query = {sizeof query, 1, 1, 1, .all = &hurt, .any = &units, .none = &movement_tags[0]};
    assert_ok(gsys_index_add_watch(world->index, &query, &world->handles.watch));
    assert_ok(gsys_index_update(world->index, SAVED_AT));

    assert_ok(gsys_index_remove(world->index, objects[ENTITY_COUNT - 1]));
    assert_ok(gsys_index_tag(world->index, objects[1], hurt));
    query = (gsys_index_query){sizeof query, .all_count = 1, .all = &units};
    gsys_index_search_desc search = {sizeof search, .query = &query};
    assert_ok(gsys_index_add_search(world->index, &search, &world->handles.search));
    assert_ok(gsys_index_step_search(world->index, world->handles.search, 6, score_by_id, NULL, NULL));
}

const scene index_scene = {"index", open_index, fill_index};

// ---- Sleep: a row of entities 10 apart, seen from its near end ----

static void open_sleep(test_world *world) {
    const gsys_sleep_band bands[] = {{15, 1}, {0, 4}};
    gsys_sleep_desc desc = {sizeof desc,     .range = 35,    .least_awake = 3,    .wake_cap = 8,
                            .band_count = 2, .bands = bands, .host = &world->host};
    assert_ok(gsys_sleep_create(&desc, &world->sleep));
    world_add_part(world, "sleep", gsys_sleep_instance(world->sleep));
}

static void fill_sleep(test_world *world) {
    gsys_sleeper *sleepers = world->handles.sleepers;
    for (uint32_t i = 0; i < ENTITY_COUNT; i++) {
        gsys_sleep_entity_desc desc = {sizeof desc, .id = FIRST_ID + i, .position = {10 * i, 0.5, -2}};
        desc.policy = GSYS_SLEEP_IN_RANGE;
        if (i == 6) desc.policy = GSYS_SLEEP_MANUAL;
        if (i == 7) desc.policy = GSYS_SLEEP_ALWAYS;
        if (i == ENTITY_COUNT - 1) {
            desc.range = 500;
            desc.layers = 3;
        }
        assert_ok(gsys_sleep_add(world->sleep, &desc, &sleepers[i]));
    }
    assert_ok(gsys_sleep_set_leader(world->sleep, sleepers[4], sleepers[1], GSYS_SLEEP_RIDE));
    assert_ok(gsys_sleep_set_leader(world->sleep, sleepers[9], sleepers[1], 0));
    const gsys_sleep_observer_desc observers[] = {
        {sizeof *observers, GSYS_SLEEP_OWN_EVENTS, .id = 1},
        {sizeof *observers, GSYS_SLEEP_WATCH_ONLY, .radius = 12, .id = 2, .follow = sleepers[8]},
        {sizeof *observers, GSYS_SLEEP_OWN_EVENTS, .scale = 0.5f, .id = 3}};
    for (uint32_t i = 0; i < COUNT_OF(observers); i++)
        assert_ok(gsys_sleep_add_observer(world->sleep, &observers[i], &world->handles.observers[i]));
    assert_ok(gsys_sleep_update(world->sleep, 1));
    assert_ok(gsys_sleep_wake(world->sleep, sleepers[6], 20));
    assert_ok(gsys_sleep_update(world->sleep, SAVED_AT));

    assert_ok(gsys_sleep_remove(world->sleep, sleepers[ENTITY_COUNT - 1]));
    assert_ok(gsys_sleep_remove_observer(world->sleep, world->handles.observers[2]));
    assert_ok(gsys_sleep_move(world->sleep, sleepers[10], (const double[]){5, 5, 5}));
    assert_ok(gsys_sleep_wake(world->sleep, sleepers[5], 2));
}

const scene sleep_scene = {"sleep", open_sleep, fill_sleep};

// ---- Utility AI: the first agent eats, the second helps the third, and the last few are sheep ----

const char villager_brain[] =
    "{\"name\": \"villager\", \"inertia\": 1.3, \"actions\": {"
    " \"eat\": {\"cooldown\": 20, \"considerations\": {\"hunger\": {\"range\": [0, 100]}}},"
    " \"help\": {\"targets\": \"neighbours\", \"cooldown\": 9, \"lasting\": true, \"considerations\": {"
    "   \"their_fear\": {\"curve\": \"logistic\"}, \"luck\": {\"curve\": \"step\", \"midpoint\": 0.1}}},"
    " \"rest\": {\"weight\": 0.2}}}";

static float read_luck(void *user, const gsys_utility_query *query) {
    (void)user;
    return (float)(query->id % 4) / 4;
}

static uint32_t list_neighbours(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                                uint32_t capacity) {
    (void)user;
    for (uint32_t i = 0; i < capacity; i++)
        out[i] = (gsys_utility_candidate){.id = FIRST_ID + query->row + 1 + i, .row = query->row + 1 + i};
    return capacity;
}

void open_utility_without_brains(test_world *world) {
    const gsys_utility_input_desc inputs[] = {
        {sizeof *inputs, .name = "hunger", .offset = offsetof(needs, hunger)},
        {sizeof *inputs, .name = "fear", .offset = offsetof(needs, fear)},
        {sizeof *inputs, GSYS_UTILITY_OF_TARGET, .name = "their_fear", .offset = offsetof(needs, fear)},
        {sizeof *inputs, .name = "luck", .ask = read_luck}};
    gsys_utility_desc desc = {sizeof desc, .seed = 5, .host = &world->host};
    assert_ok(gsys_utility_create(&desc, &world->utility));
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++)
        assert_ok(gsys_utility_define_input(world->utility, &inputs[i], NULL));
    gsys_utility_targets_desc targets = {sizeof targets, 2, "neighbours", .list = list_neighbours};
    assert_ok(gsys_utility_define_targets(world->utility, &targets, NULL));
    world_add_part(world, "utility", gsys_utility_instance(world->utility));
    world->needs[0].hunger = 80;
    world->needs[2].fear = 1;
}

static uint32_t define_brain(test_world *world, const char *text) {
    uint32_t brain;
    gsys_json_file file = {.size = strlen(text), .text = text};
    assert_ok(gsys_utility_read_brain(world->utility, NULL, &file, &brain, NULL));
    return brain;
}

static const char sheep_brain[] =
    "{\"name\": \"sheep\", \"choose\": 2, \"actions\": {\"graze\": {}, \"roam\": {\"weight\": 0.9}}}";

static void open_utility(test_world *world) {
    open_utility_without_brains(world);
    define_brain(world, villager_brain);
    define_brain(world, sheep_brain);
}

gsys_utility_batch batch_of_needs(test_world *world, gsys_span *table) {
    for (uint32_t i = 0; i < ENTITY_COUNT; i++) world->needs[i].agent = world->handles.agents[i];
    *table = (gsys_span){world->needs, ENTITY_COUNT, sizeof *world->needs};
    return (gsys_utility_batch){sizeof(gsys_utility_batch), 1, *table, table};
}

static void fill_utility(test_world *world) {
    gsys_utility_agent *agents = world->handles.agents;
    gsys_utility_choice choices[ENTITY_COUNT];
    gsys_span table;
    uint32_t brains[] = {define_brain(world, villager_brain), define_brain(world, sheep_brain)};
    for (uint32_t i = 0; i < ENTITY_COUNT; i++)
        assert_ok(gsys_utility_add(world->utility, brains[i >= 8], FIRST_ID + i, &agents[i]));
    assert_ok(gsys_utility_set_weight(world->utility, agents[3], "rest", 2.5f));
    assert_ok(gsys_utility_update(world->utility, 4));
    gsys_utility_batch batch = batch_of_needs(world, &table);
    assert_ok(gsys_utility_decide_many(world->utility, &batch, NULL, 0, ENTITY_COUNT, choices, NULL));
    assert_ok(gsys_utility_remove(world->utility, agents[ENTITY_COUNT - 1]));

    // This reload removes the sheep's current actions, which causes events.
    define_brain(world, "{\"name\": \"sheep\", \"actions\": {\"bleat\": {}}}");
    define_brain(world, sheep_brain);
    assert_ok(gsys_utility_update(world->utility, SAVED_AT));
}

const scene utility_scene = {"utility", open_utility, fill_utility};

// ---- State machines: one in each kind of wait ----

static gsys_fsm_step walk(void *user, const gsys_fsm_run *run) {
    (void)user;
    walk_frame *frame = run->frame;
    GSYS_FSM_BEGIN(run);
    for (; frame->steps > 0; frame->steps--) GSYS_FSM_WAIT(run, 1, frame->pace);
    return gsys_fsm_finish(run, run->now);
    GSYS_FSM_END(run);
}

static gsys_fsm_step patrol(void *user, const gsys_fsm_run *run) {
    (void)user;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT_SIGNAL_FOR(run, 1, 50, SPOTTED);
    return gsys_fsm_finish(run, run->value);
    GSYS_FSM_END(run);
}

static gsys_fsm_step race(void *user, const gsys_fsm_run *run) {
    (void)user;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_SPAWN_WITH(run, WALK, walk_frame, 1, 40);
    GSYS_FSM_SPAWN_WITH(run, WALK, walk_frame, 1, 6);
    GSYS_FSM_WAIT_FIRST(run, 1);
    GSYS_FSM_SPAWN_WITH(run, WALK, walk_frame, 1, 1);
    GSYS_FSM_SPAWN_WITH(run, WALK, walk_frame, 1, 20);
    GSYS_FSM_WAIT_ALL(run, 2);
    return gsys_fsm_finish(run, gsys_fsm_result(run, 0) * 100 + gsys_fsm_result(run, 1));
    GSYS_FSM_END(run);
}

static gsys_fsm_step escort(void *user, const gsys_fsm_run *run) {
    (void)user;
    GSYS_FSM_BEGIN(run);
    gsys_fsm_timeout(run, 90);
    GSYS_FSM_WAIT_MACHINE(run, 1, *GSYS_FSM_FRAME(run, gsys_machine));
    return gsys_fsm_finish(run, run->value);
    GSYS_FSM_END(run);
}

static void collect_exit(void *user, const gsys_fsm_run *run) {
    world_collect(user, run->state);
}

static gsys_result migrate_frame(void *user, gsys_fsm_migration *migration) {
    (void)user;
    memcpy(migration->frame, migration->old_frame, migration->old_size < 40 ? migration->old_size : 40);
    return migration->old_version < 8 ? GSYS_OK : GSYS_ERR_VERSION;
}

static void open_fsm(test_world *world) {
    const gsys_fsm_state_desc states[] = {
        {sizeof *states, 40, .name = "patrol", .run = patrol, .exit = collect_exit, .migrate = migrate_frame},
        {sizeof *states, sizeof(walk_frame), .version = 3, .last_point = 1, .name = "walk", .run = walk},
        {sizeof *states, .name = "race", .run = race, .exit = collect_exit},
        {sizeof *states, sizeof(gsys_machine), .handles = 1, .name = "escort", .run = escort},
        {sizeof *states, .name = "stunned"}};
    const gsys_fsm_row rows[] = {{.from = PATROL, .signal = HIT, .to = STUNNED},
                                 {.from = STUNNED, .signal = SPOTTED, .to = RACE}};
    assert_ok(gsys_fsm_create(&(gsys_fsm_desc){sizeof(gsys_fsm_desc), 50, &world->host, world}, &world->fsm));
    for (uint32_t i = 0; i < COUNT_OF(states); i++)
        assert_ok(gsys_fsm_define_state(world->fsm, PATROL + i, &states[i]));
    assert_ok(gsys_fsm_define_signal(world->fsm, SPOTTED, "spotted"));
    assert_ok(gsys_fsm_define_signal(world->fsm, HIT, "hit"));
    assert_ok(gsys_fsm_define_rows(world->fsm, rows, COUNT_OF(rows), NULL));
    world_add_part(world, "fsm", gsys_fsm_instance(world->fsm));
}

static void order_walk(test_world *world, uint32_t index, uint32_t mode, uint32_t steps, uint32_t pace) {
    walk_frame frame = {steps, pace};
    assert_ok(gsys_fsm_order(world->fsm, world->handles.machines[index], mode, WALK, &frame, sizeof frame));
}

static void fill_fsm(test_world *world) {
    gsys_machine *machines = world->handles.machines;
    for (uint32_t i = 0; i < ENTITY_COUNT; i++)
        assert_ok(gsys_fsm_add(world->fsm, FIRST_ID + i, &machines[i]));
    order_walk(world, 0, GSYS_FSM_REPLACE, 4, 5);
    assert_ok(gsys_fsm_order(world->fsm, machines[1], GSYS_FSM_REPLACE, ESCORT, machines, sizeof *machines));
    assert_ok(gsys_fsm_order(world->fsm, machines[2], GSYS_FSM_REPLACE, RACE, NULL, 0));
    assert_ok(gsys_fsm_order_many(world->fsm, machines + 3, 0, 4, GSYS_FSM_REPLACE, PATROL, NULL, 0, NULL));
    order_walk(world, 3, GSYS_FSM_QUEUE, 1, 2);
    order_walk(world, 7, GSYS_FSM_REPLACE, 1, SAVED_AT);
    for (uint32_t now = 0; now <= SAVED_AT; now++) {
        if (now == 8) {
            order_walk(world, 4, GSYS_FSM_INTERRUPT, 1, 7);
            assert_ok(gsys_fsm_pause(world->fsm, machines[5]));
            assert_ok(gsys_fsm_signal(world->fsm, machines[5], SPOTTED, 55));
            assert_ok(gsys_fsm_signal(world->fsm, machines[6], HIT, 0));
            assert_ok(gsys_fsm_order(world->fsm, machines[8], GSYS_FSM_REPLACE, RACE, NULL, 0));
        }
        assert_ok(gsys_fsm_update(world->fsm, now, NULL));
    }
    assert_ok(gsys_fsm_signal(world->fsm, machines[3], SPOTTED, 33));
    order_walk(world, 9, GSYS_FSM_REPLACE, 1, 1);
    assert_ok(gsys_fsm_remove(world->fsm, machines[ENTITY_COUNT - 1]));
}

const scene fsm_scene = {"fsm", open_fsm, fill_fsm};
