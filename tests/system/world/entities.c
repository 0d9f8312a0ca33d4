// The scenes of the modules that have parcels: the index, sleep, utility AI and state machines.
// In each, the last entity of the crowd has been removed.
#include "world.h"

// ---- The index: even objects go on foot, odd ones fly, and every third is hurt ----

static void open_index(world *w) {
    static const char *const names[] = {"unit.foot", "unit.air", "hurt", "unit.*"};
    gsys_tag tag;
    assert_ok(gsys_index_create(&(gsys_index_desc){sizeof(gsys_index_desc), .host = &w->host}, &w->index));
    for (uint32_t i = 0; i < COUNT_OF(names); i++) assert_ok(gsys_index_define_tag(w->index, names[i], &tag));
    world_add_part(w, "index", gsys_index_instance(w->index));
}

uint32_t score_by_id(void *user, gsys_object object, uint64_t id, double *score) {
    (void)user, (void)object;
    *score = (double)(id % 7);
    return 1;
}

static void fill_index(world *w) {
    gsys_object *objects = w->handles.objects;
    gsys_tag ways[2], hurt, units, gone;
    assert_ok(gsys_index_find_tag(w->index, "unit.foot", &ways[0]));
    assert_ok(gsys_index_find_tag(w->index, "unit.air", &ways[1]));
    assert_ok(gsys_index_find_tag(w->index, "hurt", &hurt));
    assert_ok(gsys_index_find_tag(w->index, "unit.*", &units));
    assert_ok(gsys_index_define_tag(w->index, "gone", &gone));
    assert_ok(gsys_index_remove_tag(w->index, gone));
    for (uint32_t i = 0; i < CROWD; i++) {
        assert_ok(gsys_index_add(w->index, FIRST_ID + i, &objects[i]));
        assert_ok(gsys_index_tag(w->index, objects[i], ways[i % 2]));
        if (i % 3 == 2) assert_ok(gsys_index_tag(w->index, objects[i], hurt));
    }
    assert_ok(gsys_index_set_name(w->index, objects[0], "h\xC3\xA9ros"));
    gsys_index_query query = {sizeof query, 1, 1, 1, .all = &hurt, .any = &units, .none = &ways[0]};
    assert_ok(gsys_index_add_watch(w->index, &query, &w->handles.watch));
    assert_ok(gsys_index_update(w->index, SAVED_AT));

    assert_ok(gsys_index_remove(w->index, objects[CROWD - 1]));
    assert_ok(gsys_index_tag(w->index, objects[1], hurt));
    query = (gsys_index_query){sizeof query, .all_count = 1, .all = &units};
    gsys_index_search_desc search = {sizeof search, .query = &query};
    assert_ok(gsys_index_add_search(w->index, &search, &w->handles.search));
    assert_ok(gsys_index_step_search(w->index, w->handles.search, 6, score_by_id, NULL, NULL));
}

const scene index_scene = {"index", open_index, fill_index};

// ---- Sleep: a row of entities 10 apart, seen from its near end ----

static void open_sleep(world *w) {
    const gsys_sleep_band bands[] = {{15, 1}, {0, 4}};
    gsys_sleep_desc desc = {sizeof desc,     .range = 35,    .least_awake = 3, .wake_cap = 8,
                            .band_count = 2, .bands = bands, .host = &w->host};
    assert_ok(gsys_sleep_create(&desc, &w->sleep));
    world_add_part(w, "sleep", gsys_sleep_instance(w->sleep));
}

static void fill_sleep(world *w) {
    gsys_sleeper *row = w->handles.sleepers;
    for (uint32_t i = 0; i < CROWD; i++) {
        gsys_sleep_entity_desc desc = {sizeof desc, .id = FIRST_ID + i, .position = {10 * i, 0.5, -2}};
        desc.policy = i == 7 ? GSYS_SLEEP_ALWAYS : i == 6 ? GSYS_SLEEP_MANUAL : GSYS_SLEEP_IN_RANGE;
        if (i == CROWD - 1) desc.range = 500, desc.layers = 3;
        assert_ok(gsys_sleep_add(w->sleep, &desc, &row[i]));
    }
    assert_ok(gsys_sleep_set_leader(w->sleep, row[4], row[1], GSYS_SLEEP_RIDE));
    assert_ok(gsys_sleep_set_leader(w->sleep, row[9], row[1], 0));
    const gsys_sleep_observer_desc observers[] = {
        {sizeof *observers, GSYS_SLEEP_OWN_EVENTS, .id = 1},
        {sizeof *observers, GSYS_SLEEP_WATCH_ONLY, .radius = 12, .id = 2, .follow = row[8]},
        {sizeof *observers, GSYS_SLEEP_OWN_EVENTS, .scale = 0.5f, .id = 3}};
    for (uint32_t i = 0; i < COUNT_OF(observers); i++)
        assert_ok(gsys_sleep_add_observer(w->sleep, &observers[i], &w->handles.observers[i]));
    assert_ok(gsys_sleep_update(w->sleep, 1));
    assert_ok(gsys_sleep_wake(w->sleep, row[6], 20));
    assert_ok(gsys_sleep_update(w->sleep, SAVED_AT));

    assert_ok(gsys_sleep_remove(w->sleep, row[CROWD - 1]));
    assert_ok(gsys_sleep_remove_observer(w->sleep, w->handles.observers[2]));
    assert_ok(gsys_sleep_move(w->sleep, row[10], (const double[]){5, 5, 5}));
    assert_ok(gsys_sleep_wake(w->sleep, row[5], 2));
}

const scene sleep_scene = {"sleep", open_sleep, fill_sleep};

// ---- Utility AI: the first agent eats, the second helps the third, and the last few are sheep ----

const char villager_brain[] =
    "{\"name\": \"villager\", \"inertia\": 1.3, \"actions\": {"
    " \"eat\": {\"cooldown\": 20, \"considerations\": {\"hunger\": {\"range\": [0, 100]}}},"
    " \"help\": {\"targets\": \"neighbours\", \"cooldown\": 9, \"lasting\": true, \"considerations\": {"
    "   \"their_fear\": {\"curve\": \"logistic\"}, \"luck\": {\"curve\": \"step\", \"midpoint\": 0.1}}},"
    " \"rest\": {\"weight\": 0.2}}}";

static float ask_luck(void *user, const gsys_utility_query *query) {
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

void open_utility_without_brains(world *w) {
    const gsys_utility_input_desc inputs[] = {
        {sizeof *inputs, .name = "hunger", .offset = offsetof(needs, hunger)},
        {sizeof *inputs, .name = "fear", .offset = offsetof(needs, fear)},
        {sizeof *inputs, GSYS_UTILITY_OF_TARGET, .name = "their_fear", .offset = offsetof(needs, fear)},
        {sizeof *inputs, .name = "luck", .ask = ask_luck}};
    gsys_utility_desc desc = {sizeof desc, .seed = 5, .host = &w->host};
    assert_ok(gsys_utility_create(&desc, &w->utility));
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++)
        assert_ok(gsys_utility_define_input(w->utility, &inputs[i], NULL));
    gsys_utility_targets_desc targets = {sizeof targets, 2, "neighbours", .list = list_neighbours};
    assert_ok(gsys_utility_define_targets(w->utility, &targets, NULL));
    world_add_part(w, "utility", gsys_utility_instance(w->utility));
    w->needs[0].hunger = 80;
    w->needs[2].fear = 1;
}

static uint32_t define_brain(world *w, const char *text) {
    uint32_t brain;
    gsys_json_file file = {.size = strlen(text), .text = text};
    assert_ok(gsys_utility_read_brain(w->utility, NULL, &file, &brain, NULL));
    return brain;
}

static const char sheep_brain[] =
    "{\"name\": \"sheep\", \"choose\": 2, \"actions\": {\"graze\": {}, \"roam\": {\"weight\": 0.9}}}";

static void open_utility(world *w) {
    open_utility_without_brains(w);
    define_brain(w, villager_brain);
    define_brain(w, sheep_brain);
}

gsys_utility_batch batch_of_needs(world *w, gsys_span *table) {
    for (uint32_t i = 0; i < CROWD; i++) w->needs[i].agent = w->handles.agents[i];
    *table = (gsys_span){w->needs, CROWD, sizeof *w->needs};
    return (gsys_utility_batch){sizeof(gsys_utility_batch), 1, *table, table};
}

static void fill_utility(world *w) {
    gsys_utility_agent *agents = w->handles.agents;
    gsys_utility_choice choices[CROWD];
    gsys_span table;
    uint32_t brains[] = {define_brain(w, villager_brain), define_brain(w, sheep_brain)};
    for (uint32_t i = 0; i < CROWD; i++)
        assert_ok(gsys_utility_add(w->utility, brains[i >= 8], FIRST_ID + i, &agents[i]));
    assert_ok(gsys_utility_set_weight(w->utility, agents[3], "rest", 2.5f));
    assert_ok(gsys_utility_update(w->utility, 4));
    gsys_utility_batch batch = batch_of_needs(w, &table);
    assert_ok(gsys_utility_decide_many(w->utility, &batch, NULL, 0, CROWD, choices, NULL));
    assert_ok(gsys_utility_remove(w->utility, agents[CROWD - 1]));

    // The sheep lose what they were doing, which makes events.
    define_brain(w, "{\"name\": \"sheep\", \"actions\": {\"bleat\": {}}}");
    define_brain(w, sheep_brain);
    assert_ok(gsys_utility_update(w->utility, SAVED_AT));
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

static void note_exit(void *user, const gsys_fsm_run *run) {
    world_note(user, run->state);
}

static gsys_result migrate_frame(void *user, gsys_fsm_migration *migration) {
    (void)user;
    memcpy(migration->frame, migration->old_frame, migration->old_size < 40 ? migration->old_size : 40);
    return migration->old_version < 8 ? GSYS_OK : GSYS_ERR_VERSION;
}

static void open_fsm(world *w) {
    const gsys_fsm_state_desc states[] = {
        {sizeof *states, 40, .name = "patrol", .run = patrol, .exit = note_exit, .migrate = migrate_frame},
        {sizeof *states, sizeof(walk_frame), .version = 3, .last_point = 1, .name = "walk", .run = walk},
        {sizeof *states, .name = "race", .run = race, .exit = note_exit},
        {sizeof *states, sizeof(gsys_machine), .handles = 1, .name = "escort", .run = escort},
        {sizeof *states, .name = "stunned"}};
    const gsys_fsm_row rows[] = {{.from = PATROL, .signal = HIT, .to = STUNNED},
                                 {.from = STUNNED, .signal = SPOTTED, .to = RACE}};
    assert_ok(gsys_fsm_create(&(gsys_fsm_desc){sizeof(gsys_fsm_desc), 50, &w->host, w}, &w->fsm));
    for (uint32_t i = 0; i < COUNT_OF(states); i++)
        assert_ok(gsys_fsm_define_state(w->fsm, PATROL + i, &states[i]));
    assert_ok(gsys_fsm_define_signal(w->fsm, SPOTTED, "spotted"));
    assert_ok(gsys_fsm_define_signal(w->fsm, HIT, "hit"));
    assert_ok(gsys_fsm_define_rows(w->fsm, rows, COUNT_OF(rows), NULL));
    world_add_part(w, "fsm", gsys_fsm_instance(w->fsm));
}

static void order_walk(world *w, uint32_t index, uint32_t mode, uint32_t steps, uint32_t pace) {
    walk_frame frame = {steps, pace};
    assert_ok(gsys_fsm_order(w->fsm, w->handles.machines[index], mode, WALK, &frame, sizeof frame));
}

static void fill_fsm(world *w) {
    gsys_machine *machines = w->handles.machines;
    for (uint32_t i = 0; i < CROWD; i++) assert_ok(gsys_fsm_add(w->fsm, FIRST_ID + i, &machines[i]));
    order_walk(w, 0, GSYS_FSM_REPLACE, 4, 5);
    assert_ok(gsys_fsm_order(w->fsm, machines[1], GSYS_FSM_REPLACE, ESCORT, machines, sizeof *machines));
    assert_ok(gsys_fsm_order(w->fsm, machines[2], GSYS_FSM_REPLACE, RACE, NULL, 0));
    assert_ok(gsys_fsm_order_many(w->fsm, machines + 3, 0, 4, GSYS_FSM_REPLACE, PATROL, NULL, 0, NULL));
    order_walk(w, 3, GSYS_FSM_QUEUE, 1, 2);
    order_walk(w, 7, GSYS_FSM_REPLACE, 1, SAVED_AT);
    for (uint32_t now = 0; now <= SAVED_AT; now++) {
        if (now == 8) {
            order_walk(w, 4, GSYS_FSM_INTERRUPT, 1, 7);
            assert_ok(gsys_fsm_pause(w->fsm, machines[5]));
            assert_ok(gsys_fsm_signal(w->fsm, machines[5], SPOTTED, 55));
            assert_ok(gsys_fsm_signal(w->fsm, machines[6], HIT, 0));
            assert_ok(gsys_fsm_order(w->fsm, machines[8], GSYS_FSM_REPLACE, RACE, NULL, 0));
        }
        assert_ok(gsys_fsm_update(w->fsm, now, NULL));
    }
    assert_ok(gsys_fsm_signal(w->fsm, machines[3], SPOTTED, 33));
    order_walk(w, 9, GSYS_FSM_REPLACE, 1, 1);
    assert_ok(gsys_fsm_remove(w->fsm, machines[CROWD - 1]));
}

const scene fsm_scene = {"fsm", open_fsm, fill_fsm};
