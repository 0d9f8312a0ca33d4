// Reads a mission: the values of its objects, then its triggers, and finally the swap that installs it in the
// encounter. draft.h lists the passes.
//
// The trigger module calls the `finish` hook once its own part cannot fail. The encounter's new state is
// staged inside that hook, so the triggers and the objects change together or not at all.
#include "draft.h"

#include "data/overlay.h"

// ---- Objects ----

// A bit mask of the kind's keys that an object gives. Clears `*are_all_known` if it has any other key.
static uint32_t given_keys(gsys_signature keys, const gsys_json_value *json, bool *are_all_known) {
    uint32_t given = 0;
    for (uint32_t i = 0; i < json->size; i++) {
        uint32_t key_index = gsys_signature_find(keys, json->items[i].key);
        *are_all_known &= key_index != GSYS_NONE;
        if (key_index != GSYS_NONE && json->items[i].type != GSYS_JSON_NULL) given |= 1u << key_index;
    }
    return given;
}

// Checks that an object's keys form a valid combination. This does not look at their values, so an error in a
// value does not hide an error here.
static void check_keys(mission_draft *draft, const encounter_kind *kind, const gsys_json_value *json) {
    enum {
        CIRCLE = 1 << REGION_AT | 1 << REGION_RADIUS,
        BOX = 1 << REGION_AT | 1 << REGION_WIDTH | 1 << REGION_HEIGHT,
        POLYGON = 1 << REGION_POINTS,
        AT_POINT = 1 << SPAWNER_AT,
        IN_DISC = AT_POINT | 1 << SPAWNER_RADIUS,
        IN_REGION = 1 << SPAWNER_IN
    };
    bool are_all_known = true;
    uint32_t given = given_keys(kind->keys, json, &are_all_known);
    uint32_t shape = given & (CIRCLE | BOX | POLYGON), spawn_area = given & (IN_DISC | IN_REGION);
    if (!are_all_known) return; // an unknown key may be the missing key, misspelt
    if (kind->index == KIND_REGION && shape != CIRCLE && shape != BOX && shape != POLYGON)
        gsys_report_key_error(
            &draft->diagnostics, json,
            "a region has \"at\" and \"radius\"; or \"at\", \"width\" and \"height\"; or \"points\"");
    if (kind->index == KIND_SPAWNER && spawn_area != AT_POINT && spawn_area != IN_DISC &&
        spawn_area != IN_REGION)
        gsys_report_key_error(&draft->diagnostics, json,
                              "a spawner has \"at\", with or without \"radius\"; or else \"in\"");
    bool has_clock_without_time = (given & 1u << TIMED_CLOCK) && !(given & 1u << TIMED_TIME);
    bool has_at_least_without_units = (given & 1u << DEFEND_AT_LEAST) && !(given & 1u << DEFEND_UNITS);
    if (kind->index == KIND_DEFEND && has_clock_without_time)
        gsys_report_warning(&draft->diagnostics, json, "\"clock\" does nothing without \"time\"");
    if (kind->index == KIND_SURVIVE && has_at_least_without_units)
        gsys_report_warning(&draft->diagnostics, json, "\"at_least\" does nothing without \"units\"");
}

static void read_object(mission_draft *draft, uint32_t index) {
    encounter_mission *mission = &draft->mission;
    mission_object *object = &mission->objects.data[index];
    const draft_object *source = &draft->objects.data[index];
    const encounter_kind *kind = object->kind;
    gsys_value_reader reader = gsys_encounter_value_reader(draft);
    const gsys_value *values = object->values =
        gsys_values_read(&reader, kind->keys, &source->json, &source->json);
    check_keys(draft, kind, &source->json);
    if (!values) return;

    const gsys_value *active = &values[kind->keys.count - ENCOUNTER_COMMON_KEYS];
    bool is_active_by_default = kind->index != KIND_GROUP || source->is_prefab;
    object->starts_active = gsys_value_is_given(active) ? active->integer != 0 : is_active_by_default;
    object->data_offset = mission->data_words;
    mission->data_words += (kind->def.data_size + 7) / 8;
    if (object_duration(object) && values[TIMED_CLOCK].text)
        gsys_trigger_find_clock(draft->encounter->trigger, values[TIMED_CLOCK].text, &object->clock);
    if (object_is_objective(object) && draft_reserve_one(draft, &mission->objectives)) {
        const gsys_value *title = &values[kind->def.parameter_count], *optional = title + 1;
        if (title->text) object->title = title->text;
        object->is_optional = optional->integer != 0;
        gsys_array_push(&mission->objectives, index);
    }
    if (kind->index == KIND_REGION && draft_reserve_one(draft, &mission->regions)) {
        if (gsys_value_is_given(&values[REGION_POINTS]) && values[REGION_POINTS].count < 3)
            gsys_report_error(&draft->diagnostics, gsys_values_find_json(&source->json, "points"),
                              "a polygon has at least 3 points");
        object->region_index = mission->regions.count;
        gsys_array_push(&mission->regions, (mission_region){.object = index});
    }
}

// Calls `visit` in both directions for each pair of groups of which one excludes the other.
static void visit_exclusions(mission_draft *draft, void (*visit)(mission_object *group, uint32_t excluded)) {
    mission_object *objects = draft->mission.objects.data;
    for (uint32_t i = 0; i < draft->objects.count; i++) {
        const gsys_value *names = object_is(&objects[i], KIND_GROUP) ? objects[i].values : NULL;
        for (uint32_t j = 0; names && j < names[GROUP_EXCLUDES].count; j++) {
            uint32_t excluded = mission_find_object(&draft->mission, names[GROUP_EXCLUDES].items[j].id);
            GSYS_ASSERT(excluded != GSYS_NONE);
            if (excluded == i) continue; // allowed, so that exclusive branches can all have the same list
            visit(&objects[i], excluded);
            visit(&objects[excluded], i);
        }
    }
}

static void count_exclusion(mission_object *group, uint32_t excluded) {
    (void)excluded;
    group->exclusion_count++;
}

static void add_exclusion(mission_object *group, uint32_t excluded) {
    group->exclusions[group->exclusion_count++] = excluded;
}

// Builds each group's list of exclusions in two passes: one counts, and the other fills.
static gsys_result build_exclusions(mission_draft *draft) {
    visit_exclusions(draft, count_exclusion);
    for (uint32_t i = 0; i < draft->objects.count; i++) {
        mission_object *object = &draft->mission.objects.data[i];
        object->exclusions = gsys_arena_alloc(draft->diagnostics.env, &draft->mission.arena,
                                              object->exclusion_count * sizeof(uint32_t));
        if (!object->exclusions) return GSYS_ERR_MEMORY;
        object->exclusion_count = 0;
    }
    visit_exclusions(draft, add_exclusion);
    return GSYS_OK;
}

static void read_objects(mission_draft *draft) {
    for (uint32_t i = 0; i < draft->objects.count; i++) {
        const mission_object *object = &draft->mission.objects.data[i];
        if (object_is(object, KIND_SPAWNER) || object_is(object, KIND_TAG))
            gsys_encounter_declare_tag(draft, object->name, &draft->objects.data[i].json);
    }
    for (uint32_t i = 0; i < draft->objects.count && draft->diagnostics.stopped == GSYS_OK; i++) {
        if (draft->mission.objects.data[i].kind) read_object(draft, i);
    }
}

static uint64_t hash_mission(const encounter_mission *mission) {
    uint64_t hash = gsys_hash_name(mission->title);
    for (uint32_t i = 0; i < mission->objects.count; i++) {
        const mission_object *object = &mission->objects.data[i];
        const uint64_t properties[] = {object->key, gsys_hash_name(object->kind->def.name), object->group,
                                       object->starts_active};
        hash = gsys_values_hash(object->values, object->kind->keys.count - ENCOUNTER_COMMON_KEYS,
                                gsys_hash_bytes(properties, sizeof properties, hash));
    }
    for (uint32_t i = 0; i < mission->triggers.count; i++)
        hash = gsys_hash_bytes(&mission->triggers.data[i].group, sizeof(uint32_t), hash);
    return hash;
}

// ---- Diagnostics ----

// If the host has no `report` hook, errors still reach it through the read's result. Everything else is
// logged.
static void report_to_host(void *user, uint32_t level, const gsys_error *diagnostic) {
    const mission_draft *draft = user;
    char line[GSYS_ERROR_TEXT_SIZE];
    if (draft->desc.report) {
        draft->desc.report(draft->desc.user, level, diagnostic);
    } else if (level != GSYS_LOG_ERROR) {
        gsys_log(draft->diagnostics.env, GSYS_LOG_WARNING, "%s",
                 gsys_error_format(diagnostic, line, sizeof line));
    }
}

// ---- The triggers' hooks ----

// Errors and warnings join the mission's, to be sorted with them. Notices of dropped state go straight to the
// host.
static void on_trigger_diagnostic(void *user, uint32_t level, const gsys_error *diagnostic) {
    mission_draft *draft = user;
    if (level != GSYS_LOG_INFO) {
        gsys_diagnostics_collect(&draft->diagnostics, level, diagnostic);
    } else {
        report_to_host(draft, level, diagnostic);
    }
}

static void on_trigger_clause(void *user, const gsys_trigger_clause *clause, const gsys_json_value *json) {
    gsys_encounter_check_state_or_signal(user, clause, json);
    gsys_encounter_graph_clause(user, clause);
}

// Runs the last checks, and stages the new state. GSYS_ERR_STATE only tells the trigger module to change
// nothing; the real cause is in the draft's diagnostics.
static gsys_result on_triggers_finished(void *user) {
    mission_draft *draft = user;
    draft->has_finished_checks = true;
    gsys_encounter_check_tags(draft);
    if (!gsys_diagnostics_is_clean(&draft->diagnostics) ||
        !gsys_diagnostics_try(&draft->diagnostics, build_exclusions(draft)))
        return GSYS_ERR_STATE;
    gsys_encounter_report_warnings(draft);
    if (draft->desc.flags & GSYS_ENCOUNTER_CHECK_ONLY) return GSYS_ERR_STATE;
    const char *title = gsys_json_string(gsys_json_member(draft->root, "title"), NULL);
    draft->mission.title = draft_copy_string(draft, title ? title : "");
    draft->mission.hash = hash_mission(&draft->mission);
    gsys_result result = gsys_encounter_build_strips(draft->diagnostics.env, &draft->mission);
    if (!gsys_diagnostics_try(&draft->diagnostics, result)) return GSYS_ERR_STATE;
    result = gsys_encounter_migrate_state(draft->encounter, &draft->mission, &draft->staged_state);
    return gsys_diagnostics_try(&draft->diagnostics, result) ? GSYS_OK : GSYS_ERR_STATE;
}

// ---- Reading and installing ----

static void report_dropped(mission_draft *draft) {
    const encounter_mission *old = &draft->encounter->mission;
    for (uint32_t i = 0; i < old->objects.count; i++) {
        const mission_object *object = &old->objects.data[i];
        uint32_t successor = mission_find_object(&draft->mission, object->key);
        if (successor != GSYS_NONE && draft->mission.objects.data[successor].kind == object->kind) continue;
        gsys_error notice;
        gsys_fail(&notice, GSYS_OK, "dropped the object \"%s\"%s", object->name,
                  successor == GSYS_NONE ? "" : ", whose kind has changed");
        report_to_host(draft, GSYS_LOG_INFO, &notice);
    }
}

// Swaps the draft's mission and state with the encounter's. The old ones are then freed with the draft.
static void install_mission(mission_draft *draft) {
    gsys_encounter *encounter = draft->encounter;
    report_dropped(draft);
    encounter_mission old_mission = encounter->mission;
    encounter->mission = draft->mission;
    draft->mission = old_mission;
    encounter_state old_state = encounter->state;
    encounter->state = draft->staged_state;
    // The published events keep their array, because the host may be reading it.
    encounter->state.events = old_state.events;
    old_state.events = draft->staged_state.events;
    draft->staged_state = old_state;
    encounter->base.epoch++;
}

static void read_draft(mission_draft *draft, const gsys_json_file *file) {
    static const char *const collections[] = {"objects", "triggers", "prefabs", "parameters", NULL};
    draft->root = gsys_overlay_read(&draft->diagnostics, file, draft->desc.overlays,
                                    draft->desc.overlay_count, collections);
    if (!draft->root) return;
    gsys_encounter_expand(draft);
    if (draft->diagnostics.stopped == GSYS_OK) read_objects(draft);
    gsys_encounter_begin_graph(draft);
    if (draft->diagnostics.stopped != GSYS_OK) return;

    gsys_json_value triggers = {
        .type = GSYS_JSON_OBJECT, .size = draft->triggers.count, .items = draft->triggers.data};
    gsys_trigger_read_desc desc = {.size = sizeof desc,
                                   .collection = GSYS_NONE,
                                   .report = on_trigger_diagnostic,
                                   .resolve = gsys_encounter_resolve,
                                   .clause = on_trigger_clause,
                                   .finish = on_triggers_finished,
                                   .user = draft};
    gsys_result result = gsys_trigger_read_triggers(draft->encounter->trigger, &desc, &triggers, NULL);
    if (result == GSYS_OK) {
        install_mission(draft);
    } else if (!draft->has_finished_checks) {
        // If a limit stopped the read, an unread trigger may declare a tag, so the tags are not checked.
        if (result == GSYS_ERR_INVALID) gsys_encounter_check_tags(draft);
        gsys_diagnostics_try(&draft->diagnostics, result);
    }
}

static void free_draft(mission_draft *draft) {
    gsys_env *env = draft->diagnostics.env;
    gsys_encounter_free_mission(env, &draft->mission);
    gsys_visit_free(env, gsys_encounter_module.visit, &draft->staged_state);
    gsys_array_free(env, &draft->objects);
    gsys_array_free(env, &draft->triggers);
    gsys_array_free(env, &draft->declared_tags);
    gsys_array_free(env, &draft->used_tags);
    gsys_array_free(env, &draft->first_spellings);
    gsys_array_free(env, &draft->nodes);
    gsys_array_free(env, &draft->edges);
    gsys_array_free(env, &draft->start_triggers);
    gsys_map *maps[] = {&draft->known_tags, &draft->spellings_by_name, &draft->left_out,
                        &draft->nodes_by_name};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(maps); i++) gsys_visit_free(env, gsys_map_visit, maps[i]);
}

gsys_result gsys_encounter_read_mission(gsys_encounter *encounter, const gsys_encounter_read_desc *desc,
                                        const gsys_json_file *file, gsys_error *error) {
    if (!encounter || !file) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (encounter->base.busy || encounter->base.inner->busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    mission_draft draft = {.encounter = encounter, .diagnostics.env = &encounter->base.env};
    if (gsys_desc_read(&draft.desc, sizeof draft.desc, desc) != GSYS_OK || draft.desc.reserved ||
        draft.desc.flags > GSYS_ENCOUNTER_CHECK_ONLY || (draft.desc.overlay_count && !draft.desc.overlays))
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    gsys_zone_begin(draft.diagnostics.env, "encounter.read");
    encounter->base.busy++;
    read_draft(&draft, file);
    free_draft(&draft);
    gsys_result result = gsys_diagnostics_finish(&draft.diagnostics, report_to_host, &draft, error);
    encounter->base.busy--;
    gsys_zone_end(draft.diagnostics.env);
    return result;
}
