// Saving, reloading, running out of memory, and a plain model run beside the real thing.
#include "rig.h"

#include <stdio.h>

static void copy_rig(rig *from, rig *to) {
    copy_by_snapshot(gsys_trigger_instance(from->trigger), gsys_trigger_instance(to->trigger));
    to->now = from->now;
}

TEST(a_once_only_trigger_does_not_fire_again_after_a_load) {
    const char *text = "{'a': {'on': 'hit', 'do': {'say': 'a'}}}";
    rig first, second;
    rig_play(&first, text);
    rig_play(&second, text);
    rig_hit(&first, 0, 0);
    uint8_t bytes[512];
    uint64_t size;
    assert_ok(gsys_trigger_save(first.trigger, bytes, sizeof bytes, &size));
    assert_ok(gsys_trigger_load(second.trigger, bytes, size, NULL));
    rig_hit(&second, 0, 0);
    assert_story(&first, "a;");
    assert_story(&second, "");
    rig_finish(&first);
    rig_finish(&second);
}

static const char before_edit[] =
    "{'kept': {'on': 'hit', 'do': [{'delay': {'time': 5, 'do': {'say': 'same'}}}, {'delay': {'time': 6, "
    "'name': 'n', 'do': {'say': 'old 2'}}}]},"
    " 'gone': {'on': 'hit', 'do': {'delay': {'time': 5, 'do': {'say': 'gone'}}}},"
    " 'other_message': {'on': 'hit', 'do': {'delay': {'time': 5, 'do': 'note'}}}}";
static const char after_edit[] =
    "{'new': {'on': 'hit', 'do': [{'say': 'new'}, {'post': {'event': 'x'}}]},"
    " 'other_message': {'on': {'event': 'x'}, 'do': {'delay': {'time': 5, 'do': {'say': 'x'}}}},"
    " 'kept': {'on': 'hit', 'do': [{'say': 'again'}, {'delay': {'time': 5, 'do': {'say': 'new 1'}}}, "
    "{'delay': {'time': 50, 'do': {'say': 'same'}}},"
    "                              {'delay': {'time': 60, 'name': 'n', 'do': {'say': 'new 2'}}}]}}";

static void check_after_edit(rig *r) {
    rig_hit(r, 0, 0);
    rig_wait(r, 6);
    assert_story(r, "new;same;new 2;");
    rig_finish(r);
}

static void list_dropped(void *user, const char *part, const char *kind, const char *name) {
    (void)part;
    char *findings = user;
    sprintf(findings + strlen(findings), "%s %s;", kind, name);
}

TEST(a_reload_or_a_load_keeps_what_kept_its_name_and_lists_the_rest) {
    rig reloaded, loaded;
    rig_play(&reloaded, before_edit);
    rig_play(&loaded, after_edit);
    rig_hit(&reloaded, 0, 0);
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_trigger_instance(reloaded.trigger), &size);
    gsys_load_desc desc = {.size = sizeof desc, .dropped = list_dropped, .user = loaded.findings};
    assert_ok(gsys_snapshot_load(&(gsys_part){NULL, gsys_trigger_instance(loaded.trigger)}, 1, bytes, size,
                                 &desc, NULL));
    free(bytes);
    assert_string_equal(loaded.findings, "trigger gone;delay gone;delay other_message;");

    assert_ok_despite_failures(&reloaded.host, gsys_trigger_instance(reloaded.trigger),
                               rig_read(&reloaded, after_edit));
    assert_string_equal(reloaded.findings,
                        "dropped the trigger \"gone\"\ndropped a delay of the trigger \"gone\"\n"
                        "dropped a delay of the trigger \"other_message\"\n");
    assert_int_equal(gsys_trigger_hash(reloaded.trigger), gsys_trigger_hash(loaded.trigger));
    check_after_edit(&reloaded);
    check_after_edit(&loaded);
}

TEST(removing_a_trigger_drops_its_delays_and_voids_checkpoints) {
    rig r;
    rig_play(&r, before_edit);
    rig_hit(&r, 0, 0);
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_trigger_instance(r.trigger)}, 1));
    assert_ok(gsys_trigger_remove(r.trigger, KEY("kept")));
    assert_ok(gsys_trigger_remove(r.trigger, KEY("other_message")));
    assert_result(gsys_checkpoint_restore(checkpoint), GSYS_ERR_STATE);
    rig_wait(&r, 10);
    assert_story(&r, "gone;");
    gsys_checkpoint_destroy(checkpoint);
    rig_finish(&r);
}

static void describe(const rig *r, char *out, size_t capacity) {
    gsys_span events;
    assert_ok(gsys_trigger_events(r->trigger, &events));
    assert_ok(gsys_trigger_explain_text(r->trigger, KEY("kept"), out, capacity, NULL));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_trigger_event *event = GSYS_SPAN_AT(gsys_trigger_event, events, i);
        size_t used = strlen(out);
        snprintf(out + used, capacity - used, "%u %x %u;", event->kind, (unsigned)event->key,
                 (unsigned)event->tick);
    }
}

TEST(events_and_explanations_read_the_same_after_a_restore_and_a_load) {
    rig first, second;
    char before[1024], after[1024];
    gsys_checkpoint *checkpoint;
    gsys_span events;
    rig_play(&first, before_edit);
    rig_play(&second, before_edit);
    rig_hit(&first, 0, 0);
    rig_wait(&first, 5);
    assert_ok(gsys_trigger_events(first.trigger, &events));
    assert_int_equal(events.count, 6);
    describe(&first, before, sizeof before);
    copy_rig(&first, &second);
    describe(&second, after, sizeof after);
    assert_string_equal(after, before);

    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_trigger_instance(first.trigger)}, 1));
    rig_hit(&first, 0, 0);
    rig_wait(&first, 1);
    assert_ok(gsys_checkpoint_restore(checkpoint));
    describe(&first, after, sizeof after);
    assert_string_equal(after, before);
    gsys_checkpoint_destroy(checkpoint);
    rig_finish(&first);
    rig_finish(&second);
}

TEST(loading_before_any_triggers_are_read_is_an_error) {
    rig first, second;
    gsys_error error;
    uint64_t size;
    rig_play(&first, "{'a': {'on': 'hit'}}");
    rig_start(&second, 1);
    uint8_t *bytes = save_instance(gsys_trigger_instance(first.trigger), &size);
    assert_result(gsys_trigger_load(second.trigger, bytes, size, &error), GSYS_ERR_NOT_FOUND);
    assert_contains(error.message, "\"a\"");
    assert_ok(rig_read(&second, "{}"));
    assert_ok(gsys_trigger_load(second.trigger, bytes, size, NULL));
    assert_contains(second.host.last_log, "\"a\"");
    free(bytes);
    rig_finish(&first);
    rig_finish(&second);
}

// ---- Running out of memory ----

static const char busy_triggers[] =
    "{'a': {'on': 'hit', 'always': true, 'do': [{'say': 'a'}, {'twice': {'twice': {'say': 'x'}}},"
    "   {'delay': {'time': 1, 'clock': 'rounds', 'name': 'n', 'do': {'say': 'round'}}}, {'delay': {'time': "
    "2, 'do': ['note', 'host']}}]},"
    " 'b': {'on': 'hit', 'always': true, 'if': {'not': {'flag': 0}}, 'do': ['host', {'say': 'b'}]}}";

static gsys_result wait_for_flag(void *user, const gsys_trigger_call *call) {
    (void)call;
    return ((rig *)user)->flags & 2 ? GSYS_ERR_MEMORY : GSYS_OK;
}

TEST(running_out_of_memory_anywhere_is_reported_and_a_retry_makes_up_for_it) {
    char whole[4096] = "";
    uint64_t hashes[9] = {0};
    for (uint64_t nth = 0;; nth++) {
        rig r;
        rig_play(&r, busy_triggers);
        r.action = wait_for_flag;
        uint64_t before = r.host.allocations;
        test_host_fail_after(&r.host, nth);
        for (uint64_t now = 1; now < 9; now++) {
            for (uint64_t i = 0; i < now && now < 6; i++)
                assert_ok(gsys_bus_post(r.bus, r.hit, 0, i, NULL, 0));
            assert_ok(gsys_trigger_advance(r.trigger, r.rounds, now % 2));
            if (gsys_trigger_update(r.trigger, now, NULL) != GSYS_OK)
                assert_ok(gsys_trigger_update(r.trigger, now, NULL));
            if (gsys_bus_dispatch(r.bus, NULL) != GSYS_OK) assert_ok(gsys_bus_dispatch(r.bus, NULL));
            if (nth == 0) hashes[now] = gsys_trigger_hash(r.trigger);
            assert_int_equal(gsys_trigger_hash(r.trigger), hashes[now]);
        }
        if (nth == 0) memcpy(whole, r.story, sizeof whole);
        assert_story(&r, whole);
        bool is_done = nth > r.host.allocations - before;
        rig_finish(&r);
        if (is_done) break;
    }
}

TEST(the_bus_reports_a_result_that_lacks_memory_and_holds_back_later_messages) {
    rig r;
    gsys_error error;
    rig_play(&r,
             "{'a': {'on': 'hit', 'always': true, 'do': [{'note': '@amount'}, 'host', {'say': 'done'}]}}");
    r.action = wait_for_flag;
    r.flags = 2;
    for (int64_t amount = 1; amount <= 2; amount++)
        assert_ok(gsys_bus_post(r.bus, r.hit, 0, 0, &amount, sizeof amount));
    for (uint32_t attempt = 0; attempt < 2; attempt++)
        assert_result(gsys_bus_dispatch(r.bus, &error), GSYS_ERR_MEMORY);
    assert_contains(error.message, "\"hit\"");
    assert_story(&r, "1 0.5 1 0 0;");
    r.flags = 0;
    assert_ok(gsys_bus_dispatch(r.bus, NULL));
    assert_story(&r, "done;2 0.5 1 0 0;done;");
    rig_finish(&r);
}

// Leaves work waiting in every place where it can.
static void hold_up(rig *r) {
    rig_play(r, "{'first': {'on': 'hit', 'always': true, 'do': [{'delay': {'time': 1, 'clock': 'rounds', "
                "'name': 'n', 'do': 'note'}}, 'host', {'say': '1'}]},"
                " 'second': {'on': 'hit', 'always': true, 'if': {'flag': 1}, 'do': {'say': '2'}}}");
    r->action = wait_for_flag;
}

static void go_on(void *user) {
    rig *r = user;
    r->flags = 0;
    r->story[0] = 0;
    gsys_trigger_advance(r->trigger, r->rounds, 1);
    gsys_trigger_update(r->trigger, gsys_trigger_time(r->trigger, 0), NULL);
    char text[512];
    gsys_trigger_explain_text(r->trigger, KEY("second"), text, sizeof text, NULL);
}

TEST(work_that_is_held_up_is_saved_and_damage_to_it_is_safe) {
    rig first, second;
    hold_up(&first);
    hold_up(&second);
    first.flags = 2;
    for (uint64_t victim = 1; victim <= 2; victim++)
        assert_result(gsys_bus_send(first.bus, first.hit, 9, victim, NULL, 0), GSYS_ERR_MEMORY);
    assert_result(gsys_trigger_update(first.trigger, 0, NULL), GSYS_ERR_MEMORY);
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_trigger_instance(first.trigger), &size);
    assert_ok_despite_failures(&second.host, gsys_trigger_instance(second.trigger),
                               gsys_trigger_load(second.trigger, bytes, size, NULL));
    free(bytes);
    go_on(&second);
    assert_story(&second, "1;1;");
    go_on(&second);
    assert_story(&second, "7 0.5 1 2 0;");
    check_damaged_snapshots(gsys_trigger_instance(first.trigger), gsys_trigger_instance(second.trigger),
                            go_on, &second);
    rig_finish(&first);
    rig_finish(&second);
}

// ---- The model ----

enum {
    RULES = 24,
    MAX_WAITING = 512
};

// Each rule is: on hit [victim], if flag [or not], say its number and perhaps wait to say it again, switch
// another.
typedef struct model_rule {
    uint32_t victim, bit, negated, times, cooldown, wait, on_rounds, is_named, other, enables;
} model_rule;

typedef struct model {
    uint64_t times[2];
    struct {
        uint64_t firings, fired_at;
        bool is_off;
    } rules[RULES];
    struct {
        uint32_t rule;
        uint64_t due;
    } waiting[MAX_WAITING];
    uint32_t waiting_count;
    char story[4096];
} model;

static void forget_wait(model *m, uint32_t i) {
    memmove(&m->waiting[i], &m->waiting[i + 1], (--m->waiting_count - i) * sizeof m->waiting[0]);
}

static void model_hit(model *m, const model_rule *rules, uint32_t victim, uint32_t flags) {
    for (uint32_t i = 0; i < RULES; i++) {
        const model_rule *rule = &rules[i];
        if ((rule->victim && rule->victim != victim) || m->rules[i].is_off ||
            (flags >> rule->bit & 1) == rule->negated)
            continue;
        if (rule->times && m->rules[i].firings == rule->times) continue;
        if (m->rules[i].firings && m->times[0] < m->rules[i].fired_at + rule->cooldown) continue;
        m->rules[i].firings++;
        m->rules[i].fired_at = m->times[0];
        sprintf(m->story + strlen(m->story), "%u;", i);
        for (uint32_t j = m->waiting_count; rule->is_named && j-- > 0;) {
            if (m->waiting[j].rule == i) forget_wait(m, j);
        }
        require(m->waiting_count < MAX_WAITING);
        m->waiting[m->waiting_count].rule = i;
        m->waiting[m->waiting_count++].due = m->times[rule->on_rounds] + rule->wait;
        m->rules[rule->other].is_off = !rule->enables;
    }
}

static void model_update(model *m, const model_rule *rules) {
    for (uint32_t clock = 0; clock < 2;) {
        uint32_t next = GSYS_NONE;
        for (uint32_t i = 0; i < m->waiting_count; i++) {
            if (rules[m->waiting[i].rule].on_rounds != clock || m->waiting[i].due > m->times[clock]) continue;
            if (next == GSYS_NONE || m->waiting[i].due < m->waiting[next].due) next = i;
        }
        clock += next == GSYS_NONE;
        if (next == GSYS_NONE) continue;
        sprintf(m->story + strlen(m->story), "late %u;", m->waiting[next].rule);
        forget_wait(m, next);
    }
}

// A patched rule has one more delay, ahead of its own, which it never starts.
static void invent_rules(gsys_random *random, model_rule *rules, bool is_patched, char *text) {
    const char *unused_delay =
        "{'if': {'test': {'chance': 0}, 'then': {'delay': {'time': 1, 'do': 'note'}}}},";
    text += sprintf(text, "{");
    for (uint32_t i = 0; i < RULES; i++) {
        const uint32_t bounds[] = {4, 4, 2, 3, 6, 5, 2, 2, RULES, 4};
        uint32_t n[COUNT_OF(bounds)];
        for (uint32_t j = 0; j < COUNT_OF(bounds); j++) n[j] = gsys_random_below(random, bounds[j]);
        model_rule r = rules[i] =
            (model_rule){n[0], n[1], n[2], n[3] * 9, n[4], n[5] + 1, n[6], n[7], n[8], n[9]};
        text += sprintf(text, r.victim ? "'r%u': {'on': {'hit': %u}," : "'r%u': {'on': 'hit', 'doc': '%u',",
                        i, r.victim);
        text += sprintf(text, r.times ? "'times': %u," : "'always': true, /* %u */", r.times);
        text +=
            sprintf(text, "'cooldown': %u, 'if': {'%s': {'flag': %u}}, 'do': [{'say': '%u'}, %s{'delay': {",
                    r.cooldown, r.negated ? "not" : "any", r.bit, i, is_patched ? unused_delay : "");
        if (r.is_named) text += sprintf(text, "'name': 'd%u',", i);
        text +=
            sprintf(text, "'time': %u, 'clock': '%s', 'do': {'say': 'late %u'}}}, {'%s': 'r%u'}]},", r.wait,
                    r.on_rounds ? "rounds" : "ticks", i, r.enables ? "enable" : "disable", r.other);
    }
    sprintf(text, "}");
}

static void step(gsys_random *random, const model_rule *rules, model *m, rig *rigs) {
    uint32_t choice = gsys_random_below(random, 10), a = gsys_random_u32(random);
    if (choice < 5) model_hit(m, rules, a % 5, a >> 8);
    if (choice == 5) m->rules[a % RULES].is_off = false;
    if (choice == 6) m->times[1] += a % 3;
    if (choice > 6) m->times[0] += a % 4, model_update(m, rules);
    for (rig *r = rigs; r < rigs + 2; r++) {
        char name[16];
        sprintf(name, "r%u", a % RULES);
        r->flags = a >> 8;
        if (choice < 5) rig_hit(r, a % 5, 0);
        if (choice == 5) assert_ok(gsys_trigger_enable(r->trigger, KEY(name), 1));
        if (choice == 6) assert_ok(gsys_trigger_advance(r->trigger, r->rounds, a % 3));
        if (choice > 6) assert_ok(gsys_trigger_update(r->trigger, m->times[0], NULL));
        assert_story(r, m->story);
    }
    m->story[0] = 0;
}

TEST(a_random_run_agrees_with_the_model_through_loads_reloads_and_rollbacks) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        gsys_random random;
        gsys_random_seed(&random, seed, 0);
        model_rule rules[RULES];
        char text[RULES * 300], patched[RULES * 400];
        gsys_random same = random;
        invent_rules(&same, rules, true, patched);
        invent_rules(&random, rules, false, text);
        rig rigs[2];
        rig_play(&rigs[0], text);
        rig_play(&rigs[1], text);
        gsys_checkpoint *checkpoint;
        assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
        model m = {0}, kept = m;
        for (uint32_t i = 0; i < 1500; i++) {
            if (i % 50 == 0) {
                assert_ok(gsys_checkpoint_take(
                    checkpoint, &(gsys_part){NULL, gsys_trigger_instance(rigs[0].trigger)}, 1));
                kept = m;
            } else if (i % 50 == 17) {
                assert_ok(gsys_checkpoint_restore(checkpoint));
                m = kept;
                copy_rig(&rigs[0], &rigs[1]);
            } else if (i % 50 == 30) {
                assert_ok(rig_read(&rigs[1], text));
            } else if (i % 50 == 35 || i % 50 == 45) {
                for (rig *r = rigs; r < rigs + 2; r++) assert_ok(rig_read(r, i % 50 == 35 ? patched : text));
            }
            step(&random, rules, &m, rigs);
            assert_int_equal(gsys_trigger_hash(rigs[0].trigger), gsys_trigger_hash(rigs[1].trigger));
        }
        gsys_checkpoint_destroy(checkpoint);
        rig_finish(&rigs[0]);
        rig_finish(&rigs[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_once_only_trigger_does_not_fire_again_after_a_load),
        cmocka_unit_test(a_reload_or_a_load_keeps_what_kept_its_name_and_lists_the_rest),
        cmocka_unit_test(removing_a_trigger_drops_its_delays_and_voids_checkpoints),
        cmocka_unit_test(events_and_explanations_read_the_same_after_a_restore_and_a_load),
        cmocka_unit_test(loading_before_any_triggers_are_read_is_an_error),
        cmocka_unit_test(running_out_of_memory_anywhere_is_reported_and_a_retry_makes_up_for_it),
        cmocka_unit_test(the_bus_reports_a_result_that_lacks_memory_and_holds_back_later_messages),
        cmocka_unit_test(work_that_is_held_up_is_saved_and_damage_to_it_is_safe),
        cmocka_unit_test(a_random_run_agrees_with_the_model_through_loads_reloads_and_rollbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
