// The subsystems that hold the citizens: index, fsm, utility and sleep.
#include "town.h"

#include <stdio.h>

// ---- Index ----

static void create_index(town *t) {
    MUST_SUCCEED(t, gsys_index_create(DESC(gsys_index_desc, .host = &t->host), &t->index));
}

// No name is ever used twice.
static void add_object(town *t, uint32_t i) {
    char name[48];
    snprintf(name, sizeof name, "citizen %u of %llu", i, (unsigned long long)t->now);
    MUST_SUCCEED(t, gsys_index_add(t->index, i, &t->citizens[i].object));
    MUST_SUCCEED(t, gsys_index_tag(t->index, t->citizens[i].object, t->tags[i % 2]));
    MUST_SUCCEED(t, gsys_index_set_name(t->index, t->citizens[i].object, name));
}

static gsys_index_query unhurt(const town *t) {
    return (gsys_index_query){sizeof(gsys_index_query), .all_count = 1, .none_count = 1, .all = t->tags,
                              .none = t->tags + 2};
}

static void fill_index(town *t) {
    static const char *const names[] = {"unit.foot", "unit.air", "hurt"};
    gsys_tag family;
    for (uint32_t i = 0; i < 3; i++) MUST_SUCCEED(t, gsys_index_define_tag(t->index, names[i], &t->tags[i]));
    MUST_SUCCEED(t, gsys_index_define_tag(t->index, "unit.*", &family));
    for (uint32_t i = 0; i < t->count; i++) add_object(t, i);
    gsys_index_query query = unhurt(t);
    MUST_SUCCEED(t, gsys_index_add_watch(t->index, &query, &t->watch));
    MUST_SUCCEED(t, gsys_index_add_search(t->index, NULL, &t->search));
    MUST_SUCCEED(t,
                 gsys_index_iterator_create(DESC(gsys_index_iterator_desc, .host = &t->host), &t->iterator));
    MUST_SUCCEED(t, gsys_index_iterate(t->index, &query, t->iterator));
}

uint32_t town_score(void *user, gsys_object object, uint64_t id, double *score) {
    (void)user, (void)object;
    *score = (double)(id % 5);
    return 1;
}

static void churn_index(town *t, uint32_t i) {
    MUST_SUCCEED(t, gsys_index_remove(t->index, t->citizens[i].object));
    add_object(t, i);
    if (t->now % 64) return;
    char name[32];
    gsys_tag passing = 0;
    gsys_index_query query = unhurt(t);
    snprintf(name, sizeof name, "unit.%llu", (unsigned long long)t->now);
    MUST_SUCCEED(t, gsys_index_define_tag(t->index, name, &passing));
    MUST_SUCCEED(t, gsys_index_tag(t->index, t->citizens[i].object, passing));
    MUST_SUCCEED(t, gsys_index_remove_tag(t->index, passing));
    MUST_SUCCEED(t, gsys_index_remove_watch(t->index, t->watch));
    MUST_SUCCEED(t, gsys_index_add_watch(t->index, &query, &t->watch));
    MUST_SUCCEED(t, gsys_index_remove_search(t->index, t->search));
    MUST_SUCCEED(t, gsys_index_add_search(t->index, NULL, &t->search));
}

static void tick_index(town *t) {
    uint32_t i = random_below(t, t->count), count;
    const gsys_object *members;
    if (t->churns && t->now % 2 == 0) churn_index(t, random_below(t, t->count));
    if (random_below(t, 2)) {
        MUST_SUCCEED(t, gsys_index_tag(t->index, t->citizens[i].object, t->tags[2]));
    } else {
        MUST_SUCCEED(t, gsys_index_untag(t->index, t->citizens[i].object, t->tags[2]));
    }
    MUST_SUCCEED(t, gsys_index_update(t->index, t->now));
    if (t->now % 8) return;
    gsys_index_query query = unhurt(t);
    MUST_SUCCEED(t, gsys_index_step_search(t->index, t->search, 1, town_score, NULL, NULL));
    MUST_SUCCEED(t, gsys_index_members(t->index, t->tags[2], &members, &count));
    MUST_SUCCEED(t, gsys_index_iterate(t->index, &query, t->iterator));
}

static uint64_t read_index(const town *t) {
    gsys_object found[16] = {0};
    gsys_index_query query = unhurt(t);
    gsys_index_iterator *iterator = NULL;
    gsys_random rng = {1, 1};
    uint32_t total;
    uint8_t parcel[1024] = {0};
    uint64_t size, digest = gsys_index_hash(t->index);
    gsys_object first = t->citizens[0].object;
    digest = mix_answer(digest, gsys_index_list(t->index, &query, found, 16, &total), found, sizeof found);
    digest = mix_answer(digest, gsys_index_count(t->index, &query, &total), &total, sizeof total);
    digest = mix_answer(digest, gsys_index_pick(t->index, &query, &rng, found), found, sizeof found);
    digest =
        mix_answer(digest, gsys_index_list_tags_of(t->index, first, found, 16, &total), found, sizeof found);
    const char *name = gsys_index_name(t->index, first);
    digest = mix_answer(digest, gsys_index_find_object(t->index, name, found), found, sizeof found);
    gsys_result result = gsys_index_export(t->index, &first, 0, 1, parcel, sizeof parcel, &size, NULL);
    digest = mix_answer(digest, result, parcel, sizeof parcel);
    digest = mix_answer(digest, gsys_index_iterator_create(NULL, &iterator), NULL, 0);
    digest = mix_answer(digest, gsys_index_iterate(t->index, &query, iterator), NULL, 0);
    for (gsys_object object; (object = gsys_index_next(t->index, iterator)) != 0;)
        digest = mix_hash(digest, object);
    gsys_index_iterator_destroy(iterator);
    return mix_answer(digest, gsys_index_save(t->index, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *index_instance(town *t) {
    return gsys_index_instance(t->index);
}

const subsystem index_subsystem = {"index",    NULL,       create_index,  fill_index,
                                   tick_index, read_index, index_instance};

// ---- State machines ----

static void note_run(void *user, const gsys_fsm_run *run) {
    town *t = user;
    if (t)
        t->callbacks =
            mix_hash(mix_hash(t->callbacks, run->id), run->state << 16 | run->point << 8 | run->reason);
}

static gsys_fsm_step walk(void *user, const gsys_fsm_run *run) {
    note_run(user, run);
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, 3 + run->id % 5);
    GSYS_FSM_END(run);
}

gsys_fsm_step town_patrol(void *user, const gsys_fsm_run *run) {
    note_run(user, run);
    GSYS_FSM_BEGIN(run);
    for (;;) {
        gsys_fsm_spawn(run, WALK, NULL, 0);
        gsys_fsm_spawn(run, WALK, NULL, 0);
        GSYS_FSM_WAIT_FIRST(run, 1);
        GSYS_FSM_WAIT_SIGNAL_FOR(run, 2, 300, SPOTTED);
    }
    GSYS_FSM_END(run);
}

static void create_fsm(town *t) {
    MUST_SUCCEED(t, gsys_fsm_create(DESC(gsys_fsm_desc, .host = &t->host, .user = t), &t->fsm));
}

static void add_machine(town *t, uint32_t i) {
    MUST_SUCCEED(t, gsys_fsm_add(t->fsm, i, &t->citizens[i].machine));
    MUST_SUCCEED(t, gsys_fsm_order(t->fsm, t->citizens[i].machine, GSYS_FSM_REPLACE, PATROL, NULL, 0));
}

static void fill_fsm(town *t) {
    const gsys_fsm_state_desc states[] = {
        {sizeof *states, 64, .name = "patrol", .run = town_patrol, .exit = note_run},
        {sizeof *states, 8, .name = "walk", .run = walk, .exit = note_run},
        {sizeof *states, .name = "stunned"}};
    const gsys_fsm_row rows[] = {{.from = PATROL, .signal = HIT, .to = STUNNED},
                                 {.from = STUNNED, .signal = SPOTTED, .to = PATROL}};
    for (uint32_t i = 0; i < COUNT_OF(states); i++)
        MUST_SUCCEED(t, gsys_fsm_define_state(t->fsm, 1 + i, &states[i]));
    MUST_SUCCEED(t, gsys_fsm_define_signal(t->fsm, SPOTTED, "spotted"));
    MUST_SUCCEED(t, gsys_fsm_define_signal(t->fsm, HIT, "hit"));
    MUST_SUCCEED(t, gsys_fsm_define_rows(t->fsm, rows, COUNT_OF(rows), &t->error));
    for (uint32_t i = 0; i < t->count; i++) add_machine(t, i);
}

static void tick_fsm(town *t) {
    uint32_t i = random_below(t, t->count), choice = random_below(t, 12);
    gsys_machine machine = t->citizens[i].machine;
    if (choice == 0) MUST_SUCCEED(t, gsys_fsm_order(t->fsm, machine, GSYS_FSM_REPLACE, PATROL, NULL, 0));
    if (choice == 1 || choice == 2) MUST_SUCCEED(t, gsys_fsm_signal(t->fsm, machine, choice, t->now));
    if ((choice == 3 || choice == 4) && t->churns) {
        gsys_fsm_machine_status status = {.size = sizeof status};
        uint32_t mode = choice == 3 ? GSYS_FSM_INTERRUPT : GSYS_FSM_QUEUE;
        MUST_SUCCEED(t, gsys_fsm_machine_info(t->fsm, machine, &status));
        if (status.orders < 3) MUST_SUCCEED(t, gsys_fsm_order(t->fsm, machine, mode, WALK, NULL, 0));
    }
    if (choice == 5 && t->churns) MUST_SUCCEED(t, gsys_fsm_pause(t->fsm, machine));
    if (choice == 6) MUST_SUCCEED(t, gsys_fsm_resume(t->fsm, machine));
    if (choice == 7 && t->churns) {
        MUST_SUCCEED(t, gsys_fsm_remove(t->fsm, machine));
        add_machine(t, i);
    }
    MUST_SUCCEED(t, gsys_fsm_update(t->fsm, t->now, &t->error));
}

static uint64_t read_fsm(const town *t) {
    char text[4096] = "";
    gsys_machine first = t->citizens[0].machine, found[16] = {0};
    uint32_t total;
    uint64_t size, digest = mix_hash(gsys_fsm_hash(t->fsm), gsys_fsm_state(t->fsm, first));
    digest = mix_answer(digest, gsys_fsm_list(t->fsm, found, 16, &total), found, sizeof found);
    digest = mix_answer(digest, gsys_fsm_explain_text(t->fsm, first, text, sizeof text, &size), text, 256);
    digest = mix_answer(digest, gsys_fsm_export_graphviz(t->fsm, text, sizeof text, &size), text, 256);
    digest =
        mix_answer(digest, gsys_fsm_export(t->fsm, found, 0, 2, text, sizeof text, &size, NULL), text, 256);
    return mix_answer(digest, gsys_fsm_save(t->fsm, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *fsm_instance(town *t) {
    return gsys_fsm_instance(t->fsm);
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

static void create_utility(town *t) {
    MUST_SUCCEED(t, gsys_utility_create(DESC(gsys_utility_desc, .host = &t->host), &t->utility));
}

static void fill_utility(town *t) {
    const gsys_utility_input_desc inputs[] = {
        {sizeof *inputs, .offset = offsetof(citizen, hunger), .name = "hunger"},
        {sizeof *inputs, GSYS_UTILITY_OF_TARGET, .offset = offsetof(citizen, hunger), .name = "their_hunger"},
        {sizeof *inputs, .name = "luck", .ask = town_luck}};
    gsys_utility_targets_desc targets = {sizeof targets, .name = "neighbours", .list = town_neighbours};
    for (uint32_t i = 0; i < 3; i++)
        MUST_SUCCEED(t, gsys_utility_define_input(t->utility, &inputs[i], &t->error));
    MUST_SUCCEED(t, gsys_utility_define_targets(t->utility, &targets, &t->error));
    MUST_SUCCEED(t, gsys_utility_read_brain(t->utility, NULL, &town_brain, &t->brain, &t->error));
    for (uint32_t i = 0; i < t->count; i++)
        MUST_SUCCEED(t, gsys_utility_add(t->utility, t->brain, i, &t->citizens[i].agent));
    t->table = (gsys_span){t->citizens, t->count, sizeof(citizen)};
    t->batch = (gsys_utility_batch){sizeof t->batch, 1, t->table, &t->table};
}

static void tick_utility(town *t) {
    uint32_t i = random_below(t, t->count);
    citizen *member = &t->citizens[i];
    member->hunger = (float)random_below(t, 100);
    if (t->churns && t->now % 4 == 0) {
        MUST_SUCCEED(t, gsys_utility_remove(t->utility, member->agent));
        MUST_SUCCEED(t, gsys_utility_add(t->utility, t->brain, i, &member->agent));
        MUST_SUCCEED(t, gsys_utility_set_weight(t->utility, member->agent, "eat", 2));
    }
    if (t->churns && t->now % 4096 == 4095)
        MUST_SUCCEED(t, gsys_utility_read_brain(t->utility, NULL, &town_brain, &t->brain, &t->error));
    MUST_SUCCEED(t, gsys_utility_update(t->utility, t->now));
    MUST_SUCCEED(t, gsys_utility_decide(t->utility, &t->batch, i, t->choices, &t->error));
    if (t->now % 32 == 0)
        MUST_SUCCEED(
            t, gsys_utility_decide_many(t->utility, &t->batch, NULL, 0, t->count, t->choices, &t->error));
}

static uint64_t read_utility(const town *t) {
    gsys_utility_agent_status status = {.size = sizeof status};
    const gsys_utility_agent *first = &t->citizens[0].agent;
    uint8_t parcel[1024] = {0};
    uint64_t size,
        digest = mix_hash(gsys_utility_hash(t->utility), gsys_utility_brain_hash(t->utility, GSYS_NONE));
    digest = mix_answer(digest, gsys_utility_agent_info(t->utility, *first, &status), &status, sizeof status);
    gsys_result result = gsys_utility_export(t->utility, first, 0, 1, parcel, sizeof parcel, &size, NULL);
    digest = mix_answer(digest, result, parcel, sizeof parcel);
    return mix_answer(digest, gsys_utility_save(t->utility, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *utility_instance(town *t) {
    return gsys_utility_instance(t->utility);
}

const subsystem utility_subsystem = {"utility",    NULL,         create_utility,  fill_utility,
                                     tick_utility, read_utility, utility_instance};

// ---- Sleep ----

static void create_sleep(town *t) {
    const gsys_sleep_band bands[] = {{6, 1}, {0, 4}};
    gsys_sleep_desc desc = {sizeof desc, .range = 10, .band_count = 2, .bands = bands, .host = &t->host};
    MUST_SUCCEED(t, gsys_sleep_create(&desc, &t->sleep));
}

// A churning town drifts for ever, so that a structure which keeps every position that it has seen would
// grow.
static void choose_position(town *t, double position[3]) {
    position[0] = random_below(t, TOWN_SIDE) + (t->churns ? (double)(t->now % ((uint64_t)1 << 40)) / 16 : 0);
    position[1] = random_below(t, TOWN_SIDE);
    position[2] = 0;
}

static void add_sleeper(town *t, uint32_t i) {
    gsys_sleep_entity_desc desc = {sizeof desc, .id = i};
    choose_position(t, desc.position);
    MUST_SUCCEED(t, gsys_sleep_add(t->sleep, &desc, &t->citizens[i].sleeper));
}

static void add_observer(town *t, uint32_t i) {
    gsys_sleep_observer_desc desc = {sizeof desc, i == 0 ? GSYS_SLEEP_OWN_EVENTS : 0, .id = i};
    choose_position(t, desc.position);
    MUST_SUCCEED(t, gsys_sleep_add_observer(t->sleep, &desc, &t->observers[i]));
}

static void fill_sleep(town *t) {
    for (uint32_t i = 0; i < t->count; i++) add_sleeper(t, i);
    for (uint32_t i = 0; i < COUNT_OF(t->observers); i++) add_observer(t, i);
    MUST_SUCCEED(
        t, gsys_sleep_set_leader(t->sleep, t->citizens[5].sleeper, t->citizens[4].sleeper, GSYS_SLEEP_RIDE));
}

static void tick_sleep(town *t) {
    uint32_t i = random_below(t, t->count), eye = random_below(t, COUNT_OF(t->observers)),
             choice = random_below(t, 32);
    gsys_sleeper sleeper = t->citizens[i].sleeper;
    double position[3];
    choose_position(t, position);
    if (choice < 8) MUST_SUCCEED(t, gsys_sleep_move(t->sleep, sleeper, position));
    if (choice == 8) MUST_SUCCEED(t, gsys_sleep_move_observer(t->sleep, t->observers[eye], position));
    if (choice == 9) MUST_SUCCEED(t, gsys_sleep_wake(t->sleep, sleeper, 5));
    if (choice == 10 && t->churns) {
        MUST_SUCCEED(t, gsys_sleep_remove_observer(t->sleep, t->observers[eye]));
        add_observer(t, eye);
    }
    if (choice > 26 && t->churns) {
        MUST_SUCCEED(t, gsys_sleep_remove(t->sleep, sleeper));
        add_sleeper(t, i);
    }
    MUST_SUCCEED(t, gsys_sleep_update(t->sleep, t->now));
}

static uint64_t read_sleep(const town *t) {
    gsys_sleep_hit hits[8] = {{0}};
    gsys_sleep_query query = {sizeof query, .position = {9, 9}, .radius = 12};
    gsys_sleep_entity_status status = {.size = sizeof status};
    const gsys_sleeper *first = &t->citizens[0].sleeper;
    uint32_t total;
    uint64_t size, digest = gsys_sleep_hash(t->sleep);
    digest = mix_answer(digest, gsys_sleep_list_within(t->sleep, &query, hits, 8, &total), hits, sizeof hits);
    digest =
        mix_answer(digest, gsys_sleep_list_nearest(t->sleep, &query, hits, 8, &total), hits, sizeof hits);
    digest = mix_answer(digest, gsys_sleep_list_seen(t->sleep, t->observers[0], hits, 8, &total), hits, 64);
    digest = mix_answer(digest, gsys_sleep_entity_info(t->sleep, *first, &status), &status, sizeof status);
    digest = mix_answer(digest, gsys_sleep_export(t->sleep, first, 0, 1, NULL, 0, &size, NULL), &size, 8);
    return mix_answer(digest, gsys_sleep_save(t->sleep, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *sleep_instance(town *t) {
    return gsys_sleep_instance(t->sleep);
}

const subsystem sleep_subsystem = {"sleep",    NULL,       create_sleep,  fill_sleep,
                                   tick_sleep, read_sleep, sleep_instance};
