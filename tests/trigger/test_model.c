// The model test: a seeded random run compares two instances with a plain model after every operation. One
// instance is rolled back by checkpoints, and its twin is restored from snapshots and hot reloaded.
#include "rig.h"

#include <stdio.h>

enum {
    RULES = 24,
    MAX_WAITING = 512
};

// Each rule is: on `hit`, perhaps of one victim, if a flag is set (or is not): say the rule's number, start a
// delay that says it again, and enable or disable another rule.
typedef struct model_rule {
    uint32_t victim, bit, negated, times, cooldown, wait, on_rounds, is_named, other, enables;
} model_rule;

typedef struct trigger_model {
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
    char transcript[4096];
} trigger_model;

static void remove_waiting(trigger_model *model, uint32_t i) {
    memmove(&model->waiting[i], &model->waiting[i + 1],
            (--model->waiting_count - i) * sizeof model->waiting[0]);
}

static void model_hit(trigger_model *model, const model_rule *rules, uint32_t victim, uint32_t flags) {
    for (uint32_t i = 0; i < RULES; i++) {
        const model_rule *rule = &rules[i];
        bool is_victim = !rule->victim || rule->victim == victim;
        bool holds = (flags >> rule->bit & 1) != rule->negated;
        if (!is_victim || !holds || model->rules[i].is_off) continue;
        if (rule->times && model->rules[i].firings == rule->times) continue;
        if (model->rules[i].firings && model->times[0] < model->rules[i].fired_at + rule->cooldown) continue;
        model->rules[i].firings++;
        model->rules[i].fired_at = model->times[0];
        sprintf(model->transcript + strlen(model->transcript), "%u;", i);
        for (uint32_t j = model->waiting_count; rule->is_named && j-- > 0;) {
            if (model->waiting[j].rule == i) remove_waiting(model, j);
        }
        require(model->waiting_count < MAX_WAITING);
        model->waiting[model->waiting_count].rule = i;
        model->waiting[model->waiting_count++].due = model->times[rule->on_rounds] + rule->wait;
        model->rules[rule->other].is_off = !rule->enables;
    }
}

static void model_update(trigger_model *model, const model_rule *rules) {
    for (uint32_t clock = 0; clock < 2;) {
        uint32_t next = GSYS_NONE;
        for (uint32_t i = 0; i < model->waiting_count; i++) {
            if (rules[model->waiting[i].rule].on_rounds != clock ||
                model->waiting[i].due > model->times[clock])
                continue;
            if (next == GSYS_NONE || model->waiting[i].due < model->waiting[next].due) next = i;
        }
        clock += next == GSYS_NONE;
        if (next == GSYS_NONE) continue;
        sprintf(model->transcript + strlen(model->transcript), "late %u;", model->waiting[next].rule);
        remove_waiting(model, next);
    }
}

// A patched rule has an extra delay clause, which comes before its real delay and is never started.
static void generate_rules(gsys_random *random, model_rule *rules, bool is_patched, char *text) {
    const char *unused_delay =
        "{'if': {'test': {'chance': 0}, 'then': {'delay': {'time': 1, 'do': 'note'}}}},";
    text += sprintf(text, "{");
    for (uint32_t i = 0; i < RULES; i++) {
        model_rule *rule = &rules[i];
        rule->victim = gsys_random_below(random, 4);
        rule->bit = gsys_random_below(random, 4);
        rule->negated = gsys_random_below(random, 2);
        rule->times = gsys_random_below(random, 3) * 9;
        rule->cooldown = gsys_random_below(random, 6);
        rule->wait = gsys_random_below(random, 5) + 1;
        rule->on_rounds = gsys_random_below(random, 2);
        rule->is_named = gsys_random_below(random, 2);
        rule->other = gsys_random_below(random, RULES);
        rule->enables = gsys_random_below(random, 4);
        text += sprintf(text, "'r%u': {", i);
        text +=
            rule->victim ? sprintf(text, "'on': {'hit': %u},", rule->victim) : sprintf(text, "'on': 'hit',");
        text += rule->times ? sprintf(text, "'times': %u,", rule->times) : sprintf(text, "'always': true,");
        text += sprintf(
            text, "'cooldown': %u, 'if': {'%s': {'flag': %u}}, 'do': [{'say': '%u'}, %s{'delay': {",
            rule->cooldown, rule->negated ? "not" : "any", rule->bit, i, is_patched ? unused_delay : "");
        if (rule->is_named) text += sprintf(text, "'name': 'd%u',", i);
        text += sprintf(text, "'time': %u, 'clock': '%s', 'do': {'say': 'late %u'}}}, {'%s': 'r%u'}]},",
                        rule->wait, rule->on_rounds ? "rounds" : "ticks", i,
                        rule->enables ? "enable" : "disable", rule->other);
    }
    sprintf(text, "}");
}

// Applies one random operation to the model and to both rigs.
static void step(gsys_random *random, const model_rule *rules, trigger_model *model, test_rig *rigs) {
    uint32_t choice = gsys_random_below(random, 10), bits = gsys_random_u32(random);
    bool is_hit = choice<5, is_enable = choice == 5, is_advance = choice == 6, is_update = choice> 6;
    uint32_t victim = bits % 5, flags = bits >> 8, rule = bits % RULES, rounds = bits % 3, ticks = bits % 4;
    if (is_hit) model_hit(model, rules, victim, flags);
    if (is_enable) model->rules[rule].is_off = false;
    if (is_advance) model->times[1] += rounds;
    if (is_update) {
        model->times[0] += ticks;
        model_update(model, rules);
    }
    for (test_rig *rig = rigs; rig < rigs + 2; rig++) {
        char name[16];
        sprintf(name, "r%u", rule);
        rig->flags = flags;
        if (is_hit) rig_hit(rig, victim, 0);
        if (is_enable) assert_ok(gsys_trigger_enable(rig->trigger, KEY(name), 1));
        if (is_advance) assert_ok(gsys_trigger_advance(rig->trigger, rig->rounds, rounds));
        if (is_update) assert_ok(gsys_trigger_update(rig->trigger, model->times[0], NULL));
        validate(gsys_trigger_instance(rig->trigger));
        assert_transcript(rig, model->transcript);
    }
    model->transcript[0] = 0;
}

TEST(a_random_run_agrees_with_the_model_through_loads_reloads_and_rollbacks) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        gsys_random random;
        gsys_random_seed(&random, seed, 0);
        model_rule rules[RULES];
        char text[RULES * 300], patched[RULES * 400];
        gsys_random same_random = random;
        generate_rules(&same_random, rules, true, patched);
        generate_rules(&random, rules, false, text);
        test_rig rigs[2];
        rig_start_with(&rigs[0], text);
        rig_start_with(&rigs[1], text);
        gsys_checkpoint *checkpoint;
        assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
        trigger_model model = {0}, checkpointed = model;
        for (uint32_t i = 0; i < 1500; i++) {
            if (i % 50 == 0) {
                assert_ok(gsys_checkpoint_take(
                    checkpoint, &(gsys_part){NULL, gsys_trigger_instance(rigs[0].trigger)}, 1));
                checkpointed = model;
            } else if (i % 50 == 17) {
                assert_ok(gsys_checkpoint_restore(checkpoint));
                model = checkpointed;
                copy_by_snapshot(gsys_trigger_instance(rigs[0].trigger),
                                 gsys_trigger_instance(rigs[1].trigger));
                for (test_rig *rig = rigs; rig < rigs + 2; rig++)
                    validate(gsys_trigger_instance(rig->trigger));
            } else if (i % 50 == 30) {
                assert_ok(rig_read(&rigs[1], text));
            } else if (i % 50 == 35 || i % 50 == 45) {
                for (test_rig *rig = rigs; rig < rigs + 2; rig++)
                    assert_ok(rig_read(rig, i % 50 == 35 ? patched : text));
            }
            step(&random, rules, &model, rigs);
            assert_int_equal(gsys_trigger_hash(rigs[0].trigger), gsys_trigger_hash(rigs[1].trigger));
        }
        gsys_checkpoint_destroy(checkpoint);
        rig_finish(&rigs[0]);
        rig_finish(&rigs[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_random_run_agrees_with_the_model_through_loads_reloads_and_rollbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
