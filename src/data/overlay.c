// Merging copies only the objects that an overlay reaches into; all else is shared with the documents.
//
// A value's origin tells which file last set it, so one that is not the base's is an earlier overlay's. What
// an overlay removes stays as a null until all are merged, so that a later one that changes it finds the
// conflict.
#include "overlay.h"

#include "core/containers/map.h"
#include "core/fp.h"
#include "core/text.h"

enum {
    REMOVED = GSYS_JSON_MISSING, // the type of such a null
    // The size of a null that has met its name once, in a use of a prefab. The prefab need not have it too.
    ANSWERED = 1
};

struct gsys_removal {
    const struct gsys_removal *earlier;
    gsys_json_value null;
};

typedef struct merge {
    gsys_diagnostics *diagnostics;
    const char *const *collections;
    const gsys_json_origin *base;
    bool overrides;
    bool defers; // inside a use of a prefab, whose nulls are kept for when it is laid over the prefab
} merge;

// The members of a collection are things, and those of a thing may be collections.
static bool merges_inside(const merge *m, const gsys_json_value *member, bool in_collection) {
    if (member->type != GSYS_JSON_OBJECT) return false;
    for (const char *const *key = m->collections; *key && !in_collection; key++) {
        if (gsys_equal_ignoring_case(*key, member->key)) return true;
    }
    return in_collection;
}

static bool equal(const gsys_json_value *a, const gsys_json_value *b) {
    if (a->type != b->type || a->size != b->size) return false;
    if (a->type == GSYS_JSON_NUMBER) return gsys_double_bits(a->number) == gsys_double_bits(b->number);
    if (a->type == GSYS_JSON_STRING) return memcmp(a->string, b->string, a->size) == 0;
    for (uint32_t i = 0; i < gsys_json_count(a); i++) {
        if (a->type == GSYS_JSON_OBJECT && !gsys_equal_ignoring_case(a->items[i].key, b->items[i].key))
            return false;
        if (!equal(&a->items[i], &b->items[i])) return false;
    }
    return true;
}

// The first part of a value that an overlay has set, or NULL.
static const gsys_json_value *overlaid_part(const merge *m, const gsys_json_value *value) {
    if (value->origin != m->base) return value;
    for (uint32_t i = 0; i < gsys_json_count(value); i++) {
        const gsys_json_value *part = overlaid_part(m, &value->items[i]);
        if (part) return part;
    }
    return NULL;
}

static void replace_member(const merge *m, gsys_json_value *member, const gsys_json_value *change) {
    if (member->type <= GSYS_JSON_NULL && change->type == GSYS_JSON_NULL) return;
    gsys_json_value changed = *change;
    bool removes = change->type == GSYS_JSON_NULL;
    if (removes && !m->defers) changed.type = REMOVED;
    if (removes && m->defers) changed.size = ANSWERED;
    const gsys_json_value *earlier = m->overrides ? NULL : overlaid_part(m, member);
    if (earlier && earlier->origin != change->origin && !equal(member, &changed)) {
        gsys_report_key_error(
            m->diagnostics, change, "conflict: %s %s \"%s\", which %s:%u:%u %s", change->origin->source,
            removes ? "removes" : "sets", change->key, earlier->origin->source, earlier->key_position.line,
            earlier->key_position.column,
            member->type == REMOVED || (m->defers && member->type == GSYS_JSON_NULL) ? "removes"
            : earlier == member                                                      ? "sets too"
                                                                                     : "changes");
    } else {
        *member = changed;
    }
}

static void fault_removal(const merge *m, const gsys_json_value *object, const gsys_json_value *change) {
    gsys_suggestion suggestion = {.typed = change->key};
    for (uint32_t i = 0; i < object->size; i++)
        gsys_diagnostics_consider(m->diagnostics, &suggestion, object->items[i].key);
    gsys_report_key_error(m->diagnostics, change, "there is no \"%s\" to remove%s", change->key,
                          gsys_did_you_mean(m->diagnostics, suggestion.best));
}

static uint64_t hash_key(const gsys_json_value *member, bool in_collection) {
    return in_collection ? gsys_hash_name(member->key) : gsys_hash_ignoring_case(member->key);
}

static void merge_object(const merge *m, gsys_json_value *object, const gsys_json_value *overlay,
                         bool collection) {
    gsys_json_value *members =
        gsys_diagnostics_alloc(m->diagnostics, (uint64_t)object->size + overlay->size, sizeof *members);
    gsys_map by_key = {0};
    if (!members || !gsys_diagnostics_try(m->diagnostics,
                                          gsys_map_reserve_extra(m->diagnostics->env, &by_key, object->size)))
        return;
    gsys_copy(members, object->items, object->size * sizeof *members);
    object->items = members;
    for (uint32_t i = 0; i < object->size; i++) gsys_map_put(&by_key, hash_key(&members[i], collection), i);

    merge inner = *m;
    inner.defers |= !collection && gsys_json_member(object, "prefab");
    for (uint32_t i = 0; i < overlay->size && m->diagnostics->stopped == GSYS_OK; i++) {
        const gsys_json_value *change = &overlay->items[i];
        if (!overlay->key && gsys_equal_ignoring_case(change->key, "override")) continue;
        uint32_t at = gsys_map_get(&by_key, hash_key(change, collection));
        if (at == GSYS_NONE && change->type == GSYS_JSON_NULL && !m->defers) {
            if (change->size != ANSWERED) fault_removal(m, object, change);
        } else if (at == GSYS_NONE) {
            members[object->size++] = *change;
        } else if (merges_inside(m, &members[at], collection) && change->type == GSYS_JSON_OBJECT) {
            merge_object(&inner, &members[at], change, !collection);
        } else if (overlay->key || !(gsys_equal_ignoring_case(change->key, "doc") || change->key[0] == '$')) {
            // A file's own "doc" and "$schema" describe that file, and are no change to the base.
            replace_member(m, &members[at], change);
        }
    }
    gsys_visit_free(m->diagnostics->env, gsys_map_visit, &by_key);
}

static void note_removal(gsys_diagnostics *diagnostics, const gsys_json_value *member) {
    struct gsys_removal *removal = gsys_diagnostics_alloc(diagnostics, 1, sizeof *removal);
    if (!removal) return;
    *removal = (struct gsys_removal){diagnostics->removals, *member};
    diagnostics->removals = removal;
}

const char *gsys_overlay_removal_hint(gsys_diagnostics *diagnostics, const char *name) {
    const char *dot = strrchr(name, '.');
    for (const struct gsys_removal *at = diagnostics->removals; at; at = at->earlier) {
        if (diagnostics->compared >= GSYS_DIAGNOSTICS_HINT_BUDGET) break;
        diagnostics->compared += GSYS_MIN(at->null.key_length, GSYS_MAX_NAME) + 1;
        if (strcmp(at->null.key, dot ? dot + 1 : name) != 0) continue;
        return gsys_diagnostics_format(diagnostics, "; %s:%u:%u removes it", at->null.origin->key_source,
                                       at->null.key_position.line, at->null.key_position.column);
    }
    return NULL;
}

// Returns how many members it went through.
static uint64_t drop_removed(const merge *m, gsys_json_value *object, bool collection) {
    // Only an object that was copied by merge_object holds anything removed, so no document is written to.
    gsys_json_value *members = (gsys_json_value *)object->items;
    uint64_t visited = object->size;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < object->size; i++) {
        if (members[i].type == REMOVED && collection) note_removal(m->diagnostics, &members[i]);
        if (members[i].type == REMOVED) continue;
        if (merges_inside(m, &members[i], collection)) visited += drop_removed(m, &members[i], !collection);
        if (kept != i) members[kept] = members[i];
        kept++;
    }
    if (kept != object->size) object->size = kept;
    return visited;
}

static const gsys_json_value *parse_object(gsys_diagnostics *diagnostics, const gsys_json_file *file) {
    const gsys_json_value *root = gsys_diagnostics_parse(diagnostics, file);
    return root && gsys_expect_type(diagnostics, root, GSYS_JSON_OBJECT) ? root : NULL;
}

const gsys_json_value *gsys_overlay_read(gsys_diagnostics *diagnostics, const gsys_json_file *base,
                                         const gsys_json_file *overlays, uint32_t overlay_count,
                                         const char *const *collections) {
    const gsys_json_value *root = parse_object(diagnostics, base);
    if (!root || overlay_count == 0) return root;
    gsys_json_value *merged = gsys_diagnostics_alloc(diagnostics, 1, sizeof *merged);
    if (!merged) return NULL;
    *merged = *root;
    merge m = {diagnostics, collections, root->origin, false, false};
    for (uint32_t i = 0; i < overlay_count && diagnostics->stopped == GSYS_OK; i++) {
        const gsys_json_value *overlay = parse_object(diagnostics, &overlays[i]);
        if (!overlay) continue;
        const gsys_json_value *overrides = gsys_json_member(overlay, "override");
        m.overrides =
            overrides && gsys_expect_type(diagnostics, overrides, GSYS_JSON_BOOLEAN) && overrides->size;
        merge_object(&m, merged, overlay, false);
    }
    drop_removed(&m, merged, false);
    return diagnostics->stopped == GSYS_OK ? merged : NULL;
}

gsys_json_value gsys_overlay_apply(gsys_diagnostics *diagnostics, const gsys_json_value *base,
                                   const gsys_json_value *overlay, const char *const *collections,
                                   uint64_t *visited) {
    merge m = {diagnostics, collections, base->origin, true, false};
    gsys_json_value merged = *base;
    merge_object(&m, &merged, overlay, false);
    *visited += drop_removed(&m, &merged, false);
    return merged;
}
