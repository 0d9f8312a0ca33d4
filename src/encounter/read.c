// Reading a mission: its objects' values, and the swap that makes it the encounter's. draft.h gives the
// steps.
//
// The triggers are read last, and call back when nothing more can go wrong on their side. The new state is
// staged in that call, so the triggers and the objects change together or not at all.
#include "draft.h"

#include "data/overlay.h"

// ---- Objects ----

// A bit for each of the kind's keys that the object gives.
static uint32_t given_keys(gsys_signature keys, const gsys_json_value *json, bool *are_known) {
    uint32_t given = 0;
    for (uint32_t i = 0; i < json->size; i++) {
        uint32_t at = gsys_signature_find(keys, json->items[i].key);
        *are_known &= at != GSYS_NONE;
        if (at != GSYS_NONE && json->items[i].type != GSYS_JSON_NULL) given |= 1u << at;
    }
    return given;
}

// Checks which keys go together. It needs no values, so a fault in one does not hide a fault here.
static void check_keys(draft *d, const encounter_kind *kind, const gsys_json_value *json) {
    enum {
        CIRCLE = 1 << REGION_AT | 1 << REGION_RADIUS,
        BOX = 1 << REGION_AT | 1 << REGION_WIDTH | 1 << REGION_HEIGHT,
        POLYGON = 1 << REGION_POINTS,
        SPOT = 1 << SPAWNER_AT,
        DISC = SPOT | 1 << SPAWNER_RADIUS,
        AREA = 1 << SPAWNER_IN
    };
    bool are_known = true;
    uint32_t given = given_keys(kind->keys, json, &are_known);
    uint32_t shape = given & (CIRCLE | BOX | POLYGON), site = given & (DISC | AREA);
    if (!are_known) return; // the unknown one may be what is missing
    if (kind->number == KIND_REGION && shape != CIRCLE && shape != BOX && shape != POLYGON)
        gsys_report_key_error(
            &d->diagnostics, json,
            "a region has \"at\" and \"radius\"; or \"at\", \"width\" and \"height\"; or \"points\"");
    if (kind->number == KIND_SPAWNER && site != SPOT && site != DISC && site != AREA)
        gsys_report_key_error(&d->diagnostics, json,
                              "a spawner has \"at\", with or without \"radius\"; or else \"in\"");
    if (kind->number == KIND_DEFEND && given >> TIMED_CLOCK & 1 && !(given >> TIMED_TIME & 1))
        gsys_report_warning(&d->diagnostics, json, "\"clock\" does nothing without \"time\"");
    if (kind->number == KIND_SURVIVE && given >> DEFEND_AT_LEAST & 1 && !(given >> DEFEND_UNITS & 1))
        gsys_report_warning(&d->diagnostics, json, "\"at_least\" does nothing without \"units\"");
}

static void read_object(draft *d, uint32_t number) {
    mission *plan = &d->plan;
    mission_object *object = &plan->objects.data[number];
    const draft_object *written = &d->objects.data[number];
    const encounter_kind *kind = object->kind;
    gsys_value_reader reader = gsys_encounter_value_reader(d);
    const gsys_value *values = object->values =
        gsys_values_read(&reader, kind->keys, &written->json, &written->json);
    check_keys(d, kind, &written->json);
    if (!values) return;

    const gsys_value *common = &values[kind->def.parameter_count], *active = &values[kind->keys.count - 2];
    object->starts_active =
        gsys_value_is_given(active) ? active->integer != 0 : kind->number != KIND_GROUP || written->is_prefab;
    object->data_word = plan->data_words;
    plan->data_words += (kind->def.data_size + 7) / 8;
    if (object_time(object) && values[TIMED_CLOCK].text)
        gsys_trigger_find_clock(d->encounter->trigger, values[TIMED_CLOCK].text, &object->clock);
    if (object_is_objective(object) && draft_room(d, &plan->objectives)) {
        if (common[0].text) object->title = common[0].text;
        object->is_optional = common[1].integer != 0;
        gsys_array_push(&plan->objectives, number);
    }
    if (kind->number == KIND_REGION && draft_room(d, &plan->regions)) {
        if (gsys_value_is_given(&values[REGION_POINTS]) && values[REGION_POINTS].count < 3)
            gsys_report_error(&d->diagnostics, gsys_values_find_json(&written->json, "points"),
                              "a polygon has at least 3 points");
        object->region = plan->regions.count;
        gsys_array_push(&plan->regions, (mission_region){.object = number});
    }
}

// Calls `visit` both ways for each pair of groups of which one excludes the other.
static void visit_rivals(draft *d, void (*visit)(mission_object *group, uint32_t rival)) {
    mission_object *objects = d->plan.objects.data;
    for (uint32_t i = 0; i < d->objects.count; i++) {
        const gsys_value *names = object_is(&objects[i], KIND_GROUP) ? objects[i].values : NULL;
        for (uint32_t j = 0; names && j < names[GROUP_EXCLUDES].count; j++) {
            uint32_t rival = mission_find(&d->plan, names[GROUP_EXCLUDES].items[j].id);
            if (rival == i) continue; // so that branches can share one list
            visit(&objects[i], rival);
            visit(&objects[rival], i);
        }
    }
}

static void count_rival(mission_object *group, uint32_t rival) {
    (void)rival;
    group->rival_count++;
}

static void add_rival(mission_object *group, uint32_t rival) {
    group->rivals[group->rival_count++] = rival;
}

static gsys_result pair_rivals(draft *d) {
    visit_rivals(d, count_rival);
    for (uint32_t i = 0; i < d->objects.count; i++) {
        mission_object *object = &d->plan.objects.data[i];
        object->rivals =
            gsys_arena_alloc(d->diagnostics.env, &d->plan.arena, object->rival_count * sizeof(uint32_t));
        if (!object->rivals) return GSYS_ERR_MEMORY;
        object->rival_count = 0;
    }
    visit_rivals(d, add_rival);
    return GSYS_OK;
}

static void read_objects(draft *d) {
    for (uint32_t i = 0; i < d->objects.count; i++) {
        const mission_object *object = &d->plan.objects.data[i];
        if (object_is(object, KIND_SPAWNER) || object_is(object, KIND_TAG))
            gsys_encounter_give_tag(d, object->name, &d->objects.data[i].json);
    }
    for (uint32_t i = 0; i < d->objects.count && d->diagnostics.stopped == GSYS_OK; i++) {
        if (d->plan.objects.data[i].kind) read_object(d, i);
    }
}

static uint64_t hash_plan(const mission *plan) {
    uint64_t hash = gsys_hash_name(plan->title);
    for (uint32_t i = 0; i < plan->objects.count; i++) {
        const mission_object *object = &plan->objects.data[i];
        const uint64_t facts[] = {object->key, gsys_hash_name(object->kind->def.name), object->group,
                                  object->starts_active};
        hash = gsys_values_hash(object->values, object->kind->keys.count - 2,
                                gsys_hash_bytes(facts, sizeof facts, hash));
    }
    for (uint32_t i = 0; i < plan->triggers.count; i++)
        hash = gsys_hash_bytes(&plan->triggers.data[i].group, sizeof(uint32_t), hash);
    return hash;
}

// ---- Findings ----

// Without a hook, faults still reach the host through the result. The rest would be lost.
static void report_finding(void *user, uint32_t level, const gsys_error *finding) {
    const draft *d = user;
    char line[GSYS_ERROR_TEXT_SIZE];
    if (d->desc.report) {
        d->desc.report(d->desc.user, level, finding);
    } else if (level != GSYS_LOG_ERROR) {
        gsys_log(d->diagnostics.env, GSYS_LOG_WARNING, "%s", gsys_error_format(finding, line, sizeof line));
    }
}

// ---- The triggers' hooks ----

static void forward_finding(void *user, uint32_t level, const gsys_error *finding) {
    draft *d = user;
    if (level != GSYS_LOG_INFO) {
        gsys_diagnostics_collect(&d->diagnostics, level, finding);
    } else {
        report_finding(d, level, finding);
    }
}

static void see_clause(void *user, const gsys_trigger_clause *clause, const gsys_json_value *json) {
    gsys_encounter_check_words(user, clause, json);
    gsys_encounter_graph_clause(user, clause);
}

// Any result but GSYS_OK only tells the triggers to change nothing: the reading knows the cause.
static gsys_result conclude(void *user) {
    draft *d = user;
    d->is_concluded = true;
    gsys_encounter_check_tags(d);
    if (!gsys_diagnostics_is_clean(&d->diagnostics) || !gsys_diagnostics_try(&d->diagnostics, pair_rivals(d)))
        return GSYS_ERR_STATE;
    gsys_encounter_warn(d);
    if (d->desc.flags & GSYS_ENCOUNTER_CHECK_ONLY) return GSYS_ERR_STATE;
    const char *title = gsys_json_string(gsys_json_member(d->root, "title"), NULL);
    d->plan.title = draft_keep(d, title ? title : "");
    d->plan.hash = hash_plan(&d->plan);
    bool is_staged =
        gsys_diagnostics_try(&d->diagnostics, gsys_encounter_map_regions(d->diagnostics.env, &d->plan)) &&
        gsys_diagnostics_try(&d->diagnostics, gsys_encounter_carry_over(d->encounter, &d->plan, &d->staged));
    return is_staged ? GSYS_OK : GSYS_ERR_STATE;
}

// ---- The whole ----

static void report_dropped(draft *d) {
    const mission *old = &d->encounter->plan;
    for (uint32_t i = 0; i < old->objects.count; i++) {
        const mission_object *object = &old->objects.data[i];
        uint32_t successor = mission_find(&d->plan, object->key);
        if (successor != GSYS_NONE && d->plan.objects.data[successor].kind == object->kind) continue;
        gsys_error note;
        gsys_fail(&note, GSYS_OK, "dropped the object \"%s\"%s", object->name,
                  successor == GSYS_NONE ? "" : ", whose kind has changed");
        report_finding(d, GSYS_LOG_INFO, &note);
    }
}

// Leaves the old mission and state in the draft, to be freed with it.
static void swap_in(draft *d) {
    gsys_encounter *encounter = d->encounter;
    report_dropped(d);
    mission old_plan = encounter->plan;
    encounter->plan = d->plan;
    d->plan = old_plan;
    encounter_state old_state = encounter->state;
    encounter->state = d->staged;
    // The host may be reading the last update's events.
    encounter->state.events = old_state.events;
    old_state.events = d->staged.events;
    d->staged = old_state;
    encounter->base.epoch++;
}

static void read_draft(draft *d, const gsys_json_file *file) {
    static const char *const collections[] = {"objects", "triggers", "prefabs", "parameters", NULL};
    d->root = gsys_overlay_read(&d->diagnostics, file, d->desc.overlays, d->desc.overlay_count, collections);
    if (!d->root) return;
    gsys_encounter_expand(d);
    if (d->diagnostics.stopped == GSYS_OK) read_objects(d);
    gsys_encounter_begin_graph(d);
    if (d->diagnostics.stopped != GSYS_OK) return;

    gsys_json_value triggers = {
        .type = GSYS_JSON_OBJECT, .size = d->triggers.count, .items = d->triggers.data};
    gsys_trigger_read_desc desc = {
        sizeof desc, GSYS_NONE, forward_finding, gsys_encounter_resolve, see_clause, conclude, d, NULL};
    gsys_result result = gsys_trigger_read_triggers(d->encounter->trigger, &desc, &triggers, NULL);
    if (result == GSYS_OK) {
        swap_in(d);
    } else if (!d->is_concluded) {
        // After a limit not every trigger was read, so a tag may only seem to be unknown.
        if (result == GSYS_ERR_INVALID) gsys_encounter_check_tags(d);
        gsys_diagnostics_try(&d->diagnostics, result);
    }
}

static void free_draft(draft *d) {
    gsys_env *env = d->diagnostics.env;
    gsys_encounter_free_mission(env, &d->plan);
    gsys_visit_free(env, gsys_encounter_module.visit, &d->staged);
    gsys_array_free(env, &d->objects);
    gsys_array_free(env, &d->triggers);
    gsys_array_free(env, &d->given_tags);
    gsys_array_free(env, &d->used_tags);
    gsys_array_free(env, &d->spelt);
    gsys_array_free(env, &d->facts);
    gsys_array_free(env, &d->edges);
    gsys_array_free(env, &d->starters);
    gsys_map *maps[] = {&d->tags_by_name, &d->spellings, &d->left_out, &d->facts_by_name};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(maps); i++) gsys_visit_free(env, gsys_map_visit, maps[i]);
}

gsys_result gsys_encounter_read_mission(gsys_encounter *encounter, const gsys_encounter_read_desc *desc,
                                        const gsys_json_file *file, gsys_error *error) {
    if (!encounter || !file) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (encounter->base.busy || encounter->base.inner->busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    draft d = {.encounter = encounter, .diagnostics.env = &encounter->base.env};
    if (gsys_desc_read(&d.desc, sizeof d.desc, desc) != GSYS_OK || d.desc.reserved ||
        d.desc.flags > GSYS_ENCOUNTER_CHECK_ONLY || (d.desc.overlay_count && !d.desc.overlays))
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_zone_begin(d.diagnostics.env, "encounter.read");
    encounter->base.busy++;
    read_draft(&d, file);
    free_draft(&d);
    gsys_result result = gsys_diagnostics_finish(&d.diagnostics, report_finding, &d, error);
    encounter->base.busy--;
    gsys_zone_end(d.diagnostics.env);
    return result;
}
