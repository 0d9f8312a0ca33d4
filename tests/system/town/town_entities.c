// The subsystems that hold the citizens: index, fsm, utility and sleep.
#include "town.h"

#include <stdio.h>

// ---- Index ----

static void create_index(test_town *town) {
    MUST_SUCCEED(town, gsys_index_create(DESC(gsys_index_desc, .host = &town->host), &town->index));
}

// No name is ever used twice.
static void add_object(test_town *town, uint32_t i) {
    char name[48];
    snprintf(name, sizeof name, "citizen %u of %llu", i, (unsigned long long)town->now);
    MUST_SUCCEED(town, gsys_index_add(town->index, i, &town->citizens[i].object));
    MUST_SUCCEED(town, gsys_index_tag(town->index, town->citizens[i].object, town->tags[i % 2]));
    MUST_SUCCEED(town, gsys_index_set_name(town->index, town->citizens[i].object, name));
}

static gsys_index_query unhurt_query(const test_town *town) {
    return (gsys_index_query){sizeof(gsys_index_query), .all_count = 1, .none_count = 1, .all = town->tags,
                              .none = town->tags + 2};
}

static void fill_index(test_town *town) {
    static const char *const names[] = {"unit.foot", "unit.air", "hurt"};
    gsys_tag family;
    for (uint32_t i = 0; i < 3; i++)
        MUST_SUCCEED(town, gsys_index_define_tag(town->index, names[i], &town->tags[i]));
    MUST_SUCCEED(town, gsys_index_define_tag(town->index, "unit.*", &family));
    for (uint32_t i = 0; i < town->count; i++) add_object(town, i);
    gsys_index_query query = unhurt_query(town);
    MUST_SUCCEED(town, gsys_index_add_watch(town->index, &query, &town->watch));
    MUST_SUCCEED(town, gsys_index_add_search(town->index, NULL, &town->search));
    MUST_SUCCEED(town, gsys_index_iterator_create(DESC(gsys_index_iterator_desc, .host = &town->host),
                                                  &town->iterator));
    MUST_SUCCEED(town, gsys_index_iterate(town->index, &query, town->iterator));
}

uint32_t town_score(void *user, gsys_object object, uint64_t id, double *score) {
    (void)user, (void)object;
    *score = (double)(id % 5);
    return 1;
}

static void churn_index(test_town *town, uint32_t i) {
    MUST_SUCCEED(town, gsys_index_remove(town->index, town->citizens[i].object));
    add_object(town, i);
    if (town->now % 64) return;
    char name[32];
    gsys_tag temporary_tag = 0;
    gsys_index_query query = unhurt_query(town);
    snprintf(name, sizeof name, "unit.%llu", (unsigned long long)town->now);
    MUST_SUCCEED(town, gsys_index_define_tag(town->index, name, &temporary_tag));
    MUST_SUCCEED(town, gsys_index_tag(town->index, town->citizens[i].object, temporary_tag));
    MUST_SUCCEED(town, gsys_index_remove_tag(town->index, temporary_tag));
    MUST_SUCCEED(town, gsys_index_remove_watch(town->index, town->watch));
    MUST_SUCCEED(town, gsys_index_add_watch(town->index, &query, &town->watch));
    MUST_SUCCEED(town, gsys_index_remove_search(town->index, town->search));
    MUST_SUCCEED(town, gsys_index_add_search(town->index, NULL, &town->search));
}

static void tick_index(test_town *town) {
    uint32_t i = random_below(town, town->count), count;
    const gsys_object *members;
    if (town->churns && town->now % 2 == 0) churn_index(town, random_below(town, town->count));
    if (random_below(town, 2)) {
        MUST_SUCCEED(town, gsys_index_tag(town->index, town->citizens[i].object, town->tags[2]));
    } else {
        MUST_SUCCEED(town, gsys_index_untag(town->index, town->citizens[i].object, town->tags[2]));
    }
    MUST_SUCCEED(town, gsys_index_update(town->index, town->now));
    if (town->now % 8) return;
    gsys_index_query query = unhurt_query(town);
    MUST_SUCCEED(town, gsys_index_step_search(town->index, town->search, 1, town_score, NULL, NULL));
    MUST_SUCCEED(town, gsys_index_members(town->index, town->tags[2], &members, &count));
    MUST_SUCCEED(town, gsys_index_iterate(town->index, &query, town->iterator));
}

static uint64_t read_index(const test_town *town) {
    gsys_object found[16] = {0};
    gsys_index_query query = unhurt_query(town);
    gsys_index_iterator *iterator = NULL;
    gsys_random rng = {1, 1};
    uint32_t total;
    uint8_t parcel[1024] = {0};
    uint64_t size;
    uint64_t digest = gsys_index_hash(town->index);
    gsys_object first = town->citizens[0].object;
    digest = mix_answer(digest, gsys_index_list(town->index, &query, found, 16, &total), found, sizeof found);
    digest = mix_answer(digest, gsys_index_count(town->index, &query, &total), &total, sizeof total);
    digest = mix_answer(digest, gsys_index_pick(town->index, &query, &rng, found), found, sizeof found);
    digest = mix_answer(digest, gsys_index_list_tags_of(town->index, first, found, 16, &total), found,
                        sizeof found);
    const char *name = gsys_index_name(town->index, first);
    digest = mix_answer(digest, gsys_index_find_object(town->index, name, found), found, sizeof found);
    gsys_result result = gsys_index_export(town->index, &first, 0, 1, parcel, sizeof parcel, &size, NULL);
    digest = mix_answer(digest, result, parcel, sizeof parcel);
    digest = mix_answer(digest, gsys_index_iterator_create(NULL, &iterator), NULL, 0);
    digest = mix_answer(digest, gsys_index_iterate(town->index, &query, iterator), NULL, 0);
    for (gsys_object object; (object = gsys_index_next(town->index, iterator)) != 0;)
        digest = mix_hash(digest, object);
    gsys_index_iterator_destroy(iterator);
    return mix_answer(digest, gsys_index_save(town->index, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *index_instance(test_town *town) {
    return gsys_index_instance(town->index);
}

const subsystem index_subsystem = {"index",    NULL,       create_index,  fill_index,
                                   tick_index, read_index, index_instance};

// ---- State machines ----

static void hash_run(void *user, const gsys_fsm_run *run) {
    test_town *town = user;
    if (!town) return;
    town->callbacks = mix_hash(town->callbacks, run->id);
    town->callbacks = mix_hash(town->callbacks, run->state << 16 | run->point << 8 | run->reason);
}

static gsys_fsm_step walk(void *user, const gsys_fsm_run *run) {
    hash_run(user, run);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, 3 + run->id % 5);
    GSYS_FSM_END(run);
}

gsys_fsm_step town_patrol(void *user, const gsys_fsm_run *run) {
    hash_run(user, run);
    GSYS_FSM_BEGIN(run);
    for (;;) {
        gsys_fsm_spawn(run, WALK, NULL, 0);
        gsys_fsm_spawn(run, WALK, NULL, 0);
        GSYS_FSM_WAIT_FIRST(run, 1);
        GSYS_FSM_WAIT_SIGNAL_FOR(run, 2, 300, SPOTTED);
    }
    GSYS_FSM_END(run);
}

static void create_fsm(test_town *town) {
    MUST_SUCCEED(town, gsys_fsm_create(DESC(gsys_fsm_desc, .host = &town->host, .user = town), &town->fsm));
}

static void add_machine(test_town *town, uint32_t i) {
    MUST_SUCCEED(town, gsys_fsm_add(town->fsm, i, &town->citizens[i].machine));
    MUST_SUCCEED(town,
                 gsys_fsm_order(town->fsm, town->citizens[i].machine, GSYS_FSM_REPLACE, PATROL, NULL, 0));
}

static void fill_fsm(test_town *town) {
    const gsys_fsm_state_desc states[] = {
        {sizeof *states, 64, .name = "patrol", .run = town_patrol, .exit = hash_run},
        {sizeof *states, 8, .name = "walk", .run = walk, .exit = hash_run},
        {sizeof *states, .name = "stunned"}};
    const gsys_fsm_row rows[] = {{.from = PATROL, .signal = HIT, .to = STUNNED},
                                 {.from = STUNNED, .signal = SPOTTED, .to = PATROL}};
    for (uint32_t i = 0; i < COUNT_OF(states); i++)
        MUST_SUCCEED(town, gsys_fsm_define_state(town->fsm, 1 + i, &states[i]));
    MUST_SUCCEED(town, gsys_fsm_define_signal(town->fsm, SPOTTED, "spotted"));
    MUST_SUCCEED(town, gsys_fsm_define_signal(town->fsm, HIT, "hit"));
    MUST_SUCCEED(town, gsys_fsm_define_rows(town->fsm, rows, COUNT_OF(rows), &town->error));
    for (uint32_t i = 0; i < town->count; i++) add_machine(town, i);
}

static void tick_fsm(test_town *town) {
    uint32_t i = random_below(town, town->count), choice = random_below(town, 12);
    gsys_machine machine = town->citizens[i].machine;
    if (choice == 0)
        MUST_SUCCEED(town, gsys_fsm_order(town->fsm, machine, GSYS_FSM_REPLACE, PATROL, NULL, 0));
    if (choice == 1 || choice == 2)
        MUST_SUCCEED(town, gsys_fsm_signal(town->fsm, machine, choice, town->now));
    if ((choice == 3 || choice == 4) && town->churns) {
        gsys_fsm_machine_status status = {.size = sizeof status};
        uint32_t mode = choice == 3 ? GSYS_FSM_INTERRUPT : GSYS_FSM_QUEUE;
        MUST_SUCCEED(town, gsys_fsm_machine_info(town->fsm, machine, &status));
        if (status.orders < 3) MUST_SUCCEED(town, gsys_fsm_order(town->fsm, machine, mode, WALK, NULL, 0));
    }
    if (choice == 5 && town->churns) MUST_SUCCEED(town, gsys_fsm_pause(town->fsm, machine));
    if (choice == 6) MUST_SUCCEED(town, gsys_fsm_resume(town->fsm, machine));
    if (choice == 7 && town->churns) {
        MUST_SUCCEED(town, gsys_fsm_remove(town->fsm, machine));
        add_machine(town, i);
    }
    MUST_SUCCEED(town, gsys_fsm_update(town->fsm, town->now, &town->error));
}

static uint64_t read_fsm(const test_town *town) {
    char text[4096] = "";
    gsys_machine first = town->citizens[0].machine, found[16] = {0};
    uint32_t total;
    uint64_t size;
    uint64_t digest = mix_hash(gsys_fsm_hash(town->fsm), gsys_fsm_state(town->fsm, first));
    digest = mix_answer(digest, gsys_fsm_list(town->fsm, found, 16, &total), found, sizeof found);
    digest = mix_answer(digest, gsys_fsm_explain_text(town->fsm, first, text, sizeof text, &size), text, 256);
    digest = mix_answer(digest, gsys_fsm_export_graphviz(town->fsm, text, sizeof text, &size), text, 256);
    digest = mix_answer(digest, gsys_fsm_export(town->fsm, found, 0, 2, text, sizeof text, &size, NULL), text,
                        256);
    return mix_answer(digest, gsys_fsm_save(town->fsm, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *fsm_instance(test_town *town) {
    return gsys_fsm_instance(town->fsm);
}

const subsystem fsm_subsystem = {"fsm", NULL, create_fsm, fill_fsm, tick_fsm, read_fsm, fsm_instance};

// ---- Utility AI ----

static const char brain_text[] =
    "{\"name\": \"citizen\", \"inertia\": 1.2, \"choose\": 2, \"actions\": {"
    " \"eat\": {\"cooldown\": 9, \"considerations\": {\"hunger\": {\"range\": [0, 100]}}},"
    " \"help\": {\"targets\": \"neighbours\", \"considerations\": {"
    "   \"their_hunger\": {\"range\": [0, 100], \"curve\": \"logistic\"}, \"luck\": {}}}}}";
const gsys_json_file town_brain = {sizeof brain_text - 1, brain_text, "citizen.json"};

float town_luck(void *user, const gsys_utility_query *query) {
    (void)user;
    return (float)(query->id % 8) / 8;
}

uint32_t town_neighbours(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                         uint32_t capacity) {
    (void)user;
    uint32_t count = capacity < 2 ? capacity : 2;
    for (uint32_t i = 0; i < count; i++)
        out[i] = (gsys_utility_candidate){.id = i, .row = query->row / (i + 2)};
    return count;
}

static void create_utility(test_town *town) {
    MUST_SUCCEED(town, gsys_utility_create(DESC(gsys_utility_desc, .host = &town->host), &town->utility));
}

static void fill_utility(test_town *town) {
    const gsys_utility_input_desc inputs[] = {
        {sizeof *inputs, .offset = offsetof(citizen, hunger), .name = "hunger"},
        {sizeof *inputs, GSYS_UTILITY_OF_TARGET, .offset = offsetof(citizen, hunger), .name = "their_hunger"},
        {sizeof *inputs, .name = "luck", .ask = town_luck}};
    gsys_utility_targets_desc targets = {sizeof targets, .name = "neighbours", .list = town_neighbours};
    for (uint32_t i = 0; i < 3; i++)
        MUST_SUCCEED(town, gsys_utility_define_input(town->utility, &inputs[i], &town->error));
    MUST_SUCCEED(town, gsys_utility_define_targets(town->utility, &targets, &town->error));
    MUST_SUCCEED(town, gsys_utility_read_brain(town->utility, NULL, &town_brain, &town->brain, &town->error));
    for (uint32_t i = 0; i < town->count; i++)
        MUST_SUCCEED(town, gsys_utility_add(town->utility, town->brain, i, &town->citizens[i].agent));
    town->table = (gsys_span){town->citizens, town->count, sizeof(citizen)};
    town->batch = (gsys_utility_batch){sizeof town->batch, 1, town->table, &town->table};
}

static void tick_utility(test_town *town) {
    uint32_t i = random_below(town, town->count);
    citizen *member = &town->citizens[i];
    member->hunger = (float)random_below(town, 100);
    if (town->churns && town->now % 4 == 0) {
        MUST_SUCCEED(town, gsys_utility_remove(town->utility, member->agent));
        MUST_SUCCEED(town, gsys_utility_add(town->utility, town->brain, i, &member->agent));
        MUST_SUCCEED(town, gsys_utility_set_weight(town->utility, member->agent, "eat", 2));
    }
    if (town->churns && town->now % 4096 == 4095)
        MUST_SUCCEED(town,
                     gsys_utility_read_brain(town->utility, NULL, &town_brain, &town->brain, &town->error));
    MUST_SUCCEED(town, gsys_utility_update(town->utility, town->now));
    MUST_SUCCEED(town, gsys_utility_decide(town->utility, &town->batch, i, town->choices, &town->error));
    if (town->now % 32 == 0)
        MUST_SUCCEED(town, gsys_utility_decide_many(town->utility, &town->batch, NULL, 0, town->count,
                                                    town->choices, &town->error));
}

static uint64_t read_utility(const test_town *town) {
    gsys_utility_agent_status status = {.size = sizeof status};
    const gsys_utility_agent *first = &town->citizens[0].agent;
    uint8_t parcel[1024] = {0};
    uint64_t size;
    uint64_t digest =
        mix_hash(gsys_utility_hash(town->utility), gsys_utility_brain_hash(town->utility, GSYS_NONE));
    digest =
        mix_answer(digest, gsys_utility_agent_info(town->utility, *first, &status), &status, sizeof status);
    gsys_result result = gsys_utility_export(town->utility, first, 0, 1, parcel, sizeof parcel, &size, NULL);
    digest = mix_answer(digest, result, parcel, sizeof parcel);
    return mix_answer(digest, gsys_utility_save(town->utility, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *utility_instance(test_town *town) {
    return gsys_utility_instance(town->utility);
}

const subsystem utility_subsystem = {"utility",    NULL,         create_utility,  fill_utility,
                                     tick_utility, read_utility, utility_instance};

// ---- Sleep ----

static void create_sleep(test_town *town) {
    const gsys_sleep_band bands[] = {{6, 1}, {0, 4}};
    gsys_sleep_desc desc = {sizeof desc, .range = 10, .band_count = 2, .bands = bands, .host = &town->host};
    MUST_SUCCEED(town, gsys_sleep_create(&desc, &town->sleep));
}

// A churning town drifts for ever, so that a structure which keeps every position that it has seen would
// grow.
static void choose_position(test_town *town, double position[3]) {
    double drift = town->churns ? (double)(town->now % ((uint64_t)1 << 40)) / 16 : 0;
    position[0] = random_below(town, TOWN_SIDE) + drift;
    position[1] = random_below(town, TOWN_SIDE);
    position[2] = 0;
}

static void add_sleeper(test_town *town, uint32_t i) {
    gsys_sleep_entity_desc desc = {sizeof desc, .id = i};
    choose_position(town, desc.position);
    MUST_SUCCEED(town, gsys_sleep_add(town->sleep, &desc, &town->citizens[i].sleeper));
}

static void add_observer(test_town *town, uint32_t i) {
    gsys_sleep_observer_desc desc = {sizeof desc, i == 0 ? GSYS_SLEEP_OWN_EVENTS : 0, .id = i};
    choose_position(town, desc.position);
    MUST_SUCCEED(town, gsys_sleep_add_observer(town->sleep, &desc, &town->observers[i]));
}

static void fill_sleep(test_town *town) {
    for (uint32_t i = 0; i < town->count; i++) add_sleeper(town, i);
    for (uint32_t i = 0; i < COUNT_OF(town->observers); i++) add_observer(town, i);
    MUST_SUCCEED(town, gsys_sleep_set_leader(town->sleep, town->citizens[5].sleeper,
                                             town->citizens[4].sleeper, GSYS_SLEEP_RIDE));
}

static void tick_sleep(test_town *town) {
    uint32_t i = random_below(town, town->count);
    uint32_t observer = random_below(town, COUNT_OF(town->observers));
    uint32_t choice = random_below(town, 32);
    gsys_sleeper sleeper = town->citizens[i].sleeper;
    double position[3];
    choose_position(town, position);
    if (choice < 8) MUST_SUCCEED(town, gsys_sleep_move(town->sleep, sleeper, position));
    if (choice == 8)
        MUST_SUCCEED(town, gsys_sleep_move_observer(town->sleep, town->observers[observer], position));
    if (choice == 9) MUST_SUCCEED(town, gsys_sleep_wake(town->sleep, sleeper, 5));
    if (choice == 10 && town->churns) {
        MUST_SUCCEED(town, gsys_sleep_remove_observer(town->sleep, town->observers[observer]));
        add_observer(town, observer);
    }
    if (choice > 26 && town->churns) {
        MUST_SUCCEED(town, gsys_sleep_remove(town->sleep, sleeper));
        add_sleeper(town, i);
    }
    MUST_SUCCEED(town, gsys_sleep_update(town->sleep, town->now));
}

static uint64_t read_sleep(const test_town *town) {
    gsys_sleep_hit hits[8] = {{0}};
    gsys_sleep_query query = {sizeof query, .position = {9, 9}, .radius = 12};
    gsys_sleep_entity_status status = {.size = sizeof status};
    const gsys_sleeper *first = &town->citizens[0].sleeper;
    uint32_t total;
    uint64_t size;
    uint64_t digest = gsys_sleep_hash(town->sleep);
    digest =
        mix_answer(digest, gsys_sleep_list_within(town->sleep, &query, hits, 8, &total), hits, sizeof hits);
    digest =
        mix_answer(digest, gsys_sleep_list_nearest(town->sleep, &query, hits, 8, &total), hits, sizeof hits);
    digest =
        mix_answer(digest, gsys_sleep_list_seen(town->sleep, town->observers[0], hits, 8, &total), hits, 64);
    digest = mix_answer(digest, gsys_sleep_entity_info(town->sleep, *first, &status), &status, sizeof status);
    digest = mix_answer(digest, gsys_sleep_export(town->sleep, first, 0, 1, NULL, 0, &size, NULL), &size, 8);
    return mix_answer(digest, gsys_sleep_save(town->sleep, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *sleep_instance(test_town *town) {
    return gsys_sleep_instance(town->sleep);
}

const subsystem sleep_subsystem = {"sleep",    NULL,       create_sleep,  fill_sleep,
                                   tick_sleep, read_sleep, sleep_instance};
