// The validator: it asserts the invariants of state.h, and that the redundant structures agree. It exists
// only in builds with assertions.
#include "filter.h"

#if GSYS_ASSERTS

#include <stdlib.h>

// What the validator works out for one tag, to compare with what the tag records.
typedef struct tag_totals {
    uint32_t watch_count, search_count;
    uint32_t first_child, next_sibling; // references: the tags and families directly under a family
} tag_totals;

typedef struct validation {
    const index_state *state;
    uint32_t word_count;       // that cover all issued slots
    uint64_t *live_words;      // a bit for each live slot
    uint64_t *scratch_words;   // zero between uses
    tag_totals *tags;          // by slot
    uint32_t masked_set_count; // found so far
    uint64_t unmasked_members; // found so far, in the sets without a mask bit
} validation;

// The members of a set among the 64 slots of a word.
static uint64_t members_in_word(const index_set *set, uint32_t word) {
    if (index_set_is_bitmap(set)) return word < set->words.count ? set->words.data[word] : 0;
    uint64_t bits = 0;
    uint32_t i = gsys_index_set_lower_bound(set, 0, word * 64);
    for (; i < set->sorted.count && set->sorted.data[i] / 64 == word; i++)
        bits |= index_bit(set->sorted.data[i]);
    return bits;
}

// ---- Objects ----

// Also fills `live_words`.
static void validate_objects(validation *check) {
    const index_state *state = check->state;
    GSYS_ASSERT(state->ids.count == state->objects.generations.count);
    GSYS_ASSERT(state->ids.count <= state->object_capacity && state->object_capacity <= state->ids.capacity);
    GSYS_ASSERT(state->object_capacity <= state->objects.capacity);
    GSYS_ASSERT(state->object_capacity <= (uint64_t)state->dirty.count * INDEX_BLOCK_SLOTS);
    GSYS_ASSERT(state->object_capacity <= (uint64_t)state->live_counts.count * INDEX_BLOCK_SLOTS);
    for (uint32_t block = 0; block < state->live_counts.count; block++) {
        uint32_t live_count = 0, end = GSYS_MIN((block + 1) * INDEX_BLOCK_SLOTS, state->ids.count);
        for (uint32_t slot = block * INDEX_BLOCK_SLOTS; slot < end; slot++) {
            uint32_t is_live = gsys_slots_live(&state->objects, slot);
            check->live_words[slot / 64] |= (uint64_t)is_live << slot % 64;
            live_count += is_live;
        }
        GSYS_ASSERT(live_count == state->live_counts.data[block]);
    }
}

static void validate_object_names(const index_state *state) {
    GSYS_ASSERT(state->name_by_object.count == state->object_names.ids.live_count);
    for (uint32_t name_id = 0; name_id < state->object_names.entries.count; name_id++) {
        if (!gsys_names_text(&state->object_names, name_id)) continue;
        GSYS_ASSERT(name_id < state->object_by_name.count);
        uint32_t slot = state->object_by_name.data[name_id];
        GSYS_ASSERT(gsys_slots_live(&state->objects, slot));
        GSYS_ASSERT(gsys_map_get(&state->name_by_object, slot) == name_id);
    }
}

// ---- Sets ----

static void validate_bitmap(const validation *check, const index_set *set) {
    GSYS_ASSERT(set->sorted.count == 0);
    GSYS_ASSERT(set->words.count % 64 == 0 && set->summary.count >= set->words.count / 64);
    uint32_t count = 0;
    for (uint32_t word = 0; word < set->words.count; word++) {
        uint64_t bits = set->words.data[word];
        GSYS_ASSERT((set->summary.data[word / 64] >> word % 64 & 1) == (bits != 0));
        if (!bits) continue;
        GSYS_ASSERT(word < check->word_count && (bits & ~check->live_words[word]) == 0);
        count += gsys_count_bits(bits);
    }
    GSYS_ASSERT(count == set->count);
}

static void validate_sorted_list(const index_state *state, const index_set *set) {
    GSYS_ASSERT(set->sorted.count == set->count && !set->mask_bit);
    for (uint32_t i = 0; i < set->count; i++) {
        GSYS_ASSERT(gsys_slots_live(&state->objects, set->sorted.data[i]));
        GSYS_ASSERT(i == 0 || set->sorted.data[i - 1] < set->sorted.data[i]);
    }
}

static void validate_mask_bit(const index_state *state, const index_set *set) {
    GSYS_ASSERT(gsys_count_bits(set->mask_bit) == 1 && set->mask_layer < state->mask_layer_count);
    GSYS_ASSERT(state->used_mask_bits[set->mask_layer] & set->mask_bit);
    GSYS_ASSERT(state->set_by_mask_bit[set->mask_layer][gsys_lowest_bit(set->mask_bit)] == set->id);
    GSYS_ASSERT(state->masks.count >= (uint64_t)set->words.count * 64);
    uint64_t common_bits = UINT64_MAX; // of all the members' masks
    for (uint32_t word = 0; word < set->words.count; word++) {
        for (uint64_t bits = set->words.data[word]; bits; bits &= bits - 1)
            common_bits &= state->masks.data[word * 64 + gsys_lowest_bit(bits)];
    }
    GSYS_ASSERT(common_bits & set->mask_bit);
}

static void validate_set(validation *check, const index_set *set, uint32_t id) {
    GSYS_ASSERT(set->id == id && set->last_edit <= check->state->edit_count);
    GSYS_ASSERT(set->fast_path_words <= (set->mask_bit ? set->words.count : 0));
    if (index_set_is_bitmap(set)) {
        validate_bitmap(check, set);
    } else {
        validate_sorted_list(check->state, set);
    }
    if (set->mask_bit) {
        validate_mask_bit(check->state, set);
        check->masked_set_count++;
    } else {
        check->unmasked_members += set->count;
    }
}

// Checks the subtree at a node that `depth` bits of `path` lead to, and returns its number of nodes.
static uint32_t validate_membership_tree(const index_state *state, uint32_t slot, uint32_t reference,
                                         uint64_t path, uint32_t depth) {
    GSYS_ASSERT(reference <= state->memberships.count && depth <= 32);
    const index_membership *node = &state->memberships.data[reference - 1];
    GSYS_ASSERT((node->set_id & (((uint64_t)1 << depth) - 1)) == path);
    uint32_t set_limit = node->set_id & INDEX_WATCH_BIT ? state->watches.count : state->tags.count;
    GSYS_ASSERT((node->set_id & ~INDEX_WATCH_BIT) < set_limit);
    const index_set *set = index_set_of(state, node->set_id);
    GSYS_ASSERT(!set->mask_bit && index_set_has(set, slot));
    uint32_t count = 1;
    for (uint64_t bit = 0; bit < 2; bit++) {
        if (node->children[bit])
            count +=
                validate_membership_tree(state, slot, node->children[bit], path | bit << depth, depth + 1);
    }
    return count;
}

// Call after every set has been validated. Each membership in a set is recorded by a mask bit or by a node.
static void validate_object_records(const validation *check) {
    const index_state *state = check->state;
    uint32_t used_bit_count = 0, node_count = 0;
    for (uint32_t layer = 0; layer < INDEX_MASK_LAYERS; layer++)
        used_bit_count += gsys_count_bits(state->used_mask_bits[layer]);
    GSYS_ASSERT(used_bit_count == check->masked_set_count);

    for (uint32_t slot = 0; slot < state->membership_roots.count; slot++) {
        uint32_t root = state->membership_roots.data[slot];
        if (root) node_count += validate_membership_tree(state, slot, root, 0, 0);
    }
    GSYS_ASSERT(node_count == state->membership_count && node_count == check->unmasked_members);
    for (uint32_t reference = state->free_membership; reference; node_count++) {
        GSYS_ASSERT(reference <= state->memberships.count && node_count < state->memberships.count);
        reference = state->memberships.data[reference - 1].children[0];
    }
    GSYS_ASSERT(node_count == state->memberships.count);
}

// ---- Watches and searches ----

static void validate_terms(validation *check, const index_terms *terms, bool is_watch) {
    GSYS_ASSERT(terms->tags.count <= GSYS_INDEX_MAX_TERMS);
    GSYS_ASSERT((uint64_t)terms->all_count + terms->any_count <= terms->tags.count);
    for (uint32_t i = 0; i < terms->tags.count; i++) {
        const index_tag *tag = index_tag_of(check->state, terms->tags.data[i]);
        GSYS_ASSERT(tag && tag->handle == terms->tags.data[i] && tag->rank != GSYS_NONE);
        check->tags[index_tag_slot(tag)].watch_count += is_watch;
        check->tags[index_tag_slot(tag)].search_count += !is_watch;
    }
}

static uint64_t matches_in_word(const validation *check, const index_filter *filter, uint32_t word) {
    uint64_t in_all = check->live_words[word], in_any = filter->any_end > filter->all_end ? 0 : UINT64_MAX,
             in_none = UINT64_MAX;
    for (uint32_t i = 0; i < filter->count; i++) {
        uint64_t members = members_in_word(filter->sets[i], word);
        if (i < filter->all_end) {
            in_all &= members;
        } else if (i < filter->any_end) {
            in_any |= members;
        } else {
            in_none &= ~members;
        }
    }
    return in_all & in_any & in_none;
}

static void validate_watch(validation *check, uint32_t slot) {
    const index_state *state = check->state;
    const index_watch *watch = &state->watches.data[slot];
    GSYS_ASSERT(gsys_map_get(&state->watch_by_handle, watch->handle) == slot);
    GSYS_ASSERT(!watch->v1_handle || gsys_map_get(&state->watch_by_handle, watch->v1_handle) == slot);
    GSYS_ASSERT(watch->removals.capacity >= (uint64_t)watch->removals.count + watch->reported.count);
    GSYS_ASSERT(state->needs_update || (watch->is_synced && watch->removals.count == 0));
    GSYS_ASSERT(watch->reported.fast_path_words == 0 && watch->reported.observers == INDEX_OBSERVER_REMOVALS);
    validate_terms(check, &watch->terms, true);
    validate_set(check, &watch->reported, slot | INDEX_WATCH_BIT);
    index_filter filter;
    gsys_index_filter_from_terms(&filter, state, &watch->terms);
    for (uint32_t i = 0; watch->is_synced && i < filter.count; i++)
        GSYS_ASSERT(filter.sets[i]->observers & INDEX_OBSERVER_WATCHES);
    for (uint32_t word = 0; watch->is_synced && word < check->word_count; word++) {
        bool is_dirty = state->dirty.data[word / 64] & index_bit(word);
        GSYS_ASSERT(is_dirty
                        ? state->needs_update
                        : members_in_word(&watch->reported, word) == matches_in_word(check, &filter, word));
    }
}

static void validate_watches(validation *check) {
    const index_state *state = check->state;
    GSYS_ASSERT(state->watches.count == state->watch_slots.generations.count);
    uint32_t handle_count = 0, untagged_count = 0, setup_count = 0;
    for (uint32_t slot = 0; slot < state->watches.count; slot++) {
        const index_watch *watch = &state->watches.data[slot];
        GSYS_ASSERT((watch->handle != 0) == gsys_slots_live(&state->watch_slots, slot));
        if (!watch->handle) continue;
        validate_watch(check, slot);
        handle_count += watch->v1_handle ? 2 : 1;
        untagged_count += index_matches_untagged(&watch->terms);
        setup_count += watch->is_setup;
    }
    for (uint32_t i = 0; i < state->setup_watches.count; i++) {
        gsys_index_watch handle = state->setup_watches.data[i];
        uint32_t slot = gsys_map_get(&state->watch_by_handle, handle);
        if (slot == INDEX_REMOVED_WATCH) {
            handle_count++;
            continue;
        }
        GSYS_ASSERT(slot < state->watches.count);
        GSYS_ASSERT(state->watches.data[slot].is_setup && state->watches.data[slot].handle == handle);
        setup_count--;
    }
    GSYS_ASSERT(handle_count == state->watch_by_handle.count && setup_count == 0);
    GSYS_ASSERT(untagged_count == state->untagged_watch_count);
    GSYS_ASSERT(state->edit_count_at_update <= state->edit_count);
}

static void validate_searches(validation *check) {
    const index_state *state = check->state;
    GSYS_ASSERT(state->searches.count == state->search_slots.generations.count);
    for (uint32_t slot = 0; slot < state->searches.count; slot++) {
        if (!gsys_slots_live(&state->search_slots, slot)) continue;
        const index_search *search = &state->searches.data[slot];
        const index_search_progress *progress = &search->progress;
        validate_terms(check, &search->terms, false);
        GSYS_ASSERT(progress->next_slot <= progress->end_slot && progress->end_slot <= state->ids.count);
        GSYS_ASSERT(progress->max_best >= INDEX_INITIAL_BEST);
        GSYS_ASSERT(search->best.count <= (progress->is_done ? 1 : progress->max_best));
        GSYS_ASSERT(gsys_index_are_scores_ordered(search));
    }
}

// ---- Tags ----

static void validate_tag(validation *check, uint32_t slot) {
    const index_state *state = check->state;
    const index_tag *tag = &state->tags.data[slot];
    validate_set(check, &tag->members, slot);
    GSYS_ASSERT(tag->handle == state->tag_names.entries.data[slot].hash);
    GSYS_ASSERT(index_tag_of(state, tag->handle) == tag);
    GSYS_ASSERT(!tag->v1_handle || index_tag_of(state, tag->v1_handle) == tag);
    GSYS_ASSERT(tag->serial <= state->max_tag_serial);
    GSYS_ASSERT(tag->family == gsys_index_nearest_family(state, tag));
    GSYS_ASSERT(tag->watch_count == check->tags[slot].watch_count);
    GSYS_ASSERT(!(tag->members.observers & INDEX_OBSERVER_WATCHES) || tag->watch_count);
    GSYS_ASSERT(!(tag->members.observers & INDEX_OBSERVER_JOURNAL) || state->journal);
    GSYS_ASSERT(tag->search_count == check->tags[slot].search_count);
    if (tag->rank == GSYS_NONE) {
        GSYS_ASSERT(tag->is_family || tag->members.count == 0); // or else a save would lose its members
    } else {
        GSYS_ASSERT(index_tag_at_rank(state, tag->rank) == tag);
    }
    if (tag->members.fast_path_words) GSYS_ASSERT(!tag->is_family && !tag->family && tag->rank != GSYS_NONE);
}

// Call after the watches and the searches, which count their tags. It links each tag to its family's list.
static void validate_tags(validation *check) {
    const index_state *state = check->state;
    uint32_t tag_count = 0, ranked_count = 0, v1_count = 0;
    for (uint32_t slot = 0; slot < state->tags.count; slot++) {
        const index_tag *tag = &state->tags.data[slot];
        if (!tag->handle) {
            GSYS_ASSERT(tag->members.count == 0 && tag->members.fast_path_words == 0);
            continue;
        }
        validate_tag(check, slot);
        tag_count++;
        ranked_count += tag->rank != GSYS_NONE;
        v1_count += tag->v1_handle != 0;
        if (!tag->family) continue;
        check->tags[slot].next_sibling = check->tags[tag->family - 1].first_child;
        check->tags[tag->family - 1].first_child = index_tag_reference(tag);
    }
    GSYS_ASSERT(tag_count == state->tag_names.ids.live_count && ranked_count == state->ranks.live_count);
    GSYS_ASSERT(v1_count == state->tag_by_v1_handle.count);
    GSYS_ASSERT(state->ranks.capacity >= tag_count && state->tag_by_rank.count >= tag_count);
}

static void validate_tag_cache(const index_state *state) {
    GSYS_ASSERT(state->tag_cache.count == state->tag_cache_mask + 1);
    for (uint32_t i = 0; i < state->tag_cache.count; i++) {
        uint32_t byte_offset = state->tag_cache.data[i];
        if (byte_offset == 0) continue;
        GSYS_ASSERT(byte_offset % sizeof(index_tag) == 0 &&
                    byte_offset / sizeof(index_tag) < state->tags.count);
    }
}

// A family's members are exactly the union of its children's members.
static void validate_family(const validation *check, const index_tag *family) {
    uint32_t first_child = check->tags[index_tag_slot(family)].first_child, union_count = 0;
    for (uint32_t child = first_child; child; child = check->tags[child - 1].next_sibling) {
        INDEX_FOR_EACH_MEMBER(slot, &index_referenced_tag(check->state, child)->members) {
            union_count += !(check->scratch_words[slot / 64] & index_bit(slot));
            check->scratch_words[slot / 64] |= index_bit(slot);
        }
    }
    GSYS_ASSERT(union_count == family->members.count);
    INDEX_FOR_EACH_MEMBER(slot, &family->members) {
        GSYS_ASSERT(check->scratch_words[slot / 64] & index_bit(slot));
        check->scratch_words[slot / 64] ^= index_bit(slot);
    }
}

// Checks that an in-order traversal of a subtree follows the list from `expected`, and returns the rest of
// the list.
static uint32_t validate_treap(const index_state *state, uint32_t node, uint64_t max_priority,
                               uint32_t expected) {
    if (!node) return expected;
    const index_tag *tag = index_referenced_tag(state, node);
    GSYS_ASSERT(tag->handle != 0 && tag->handle <= max_priority);
    expected = validate_treap(state, tag->dotted_children[0], tag->handle - 1, expected);
    GSYS_ASSERT(expected == node);
    return validate_treap(state, tag->dotted_children[1], tag->handle - 1, tag->next_dotted);
}

static void validate_dotted_names(const index_state *state) {
    uint32_t rest_of_list = validate_treap(state, state->dotted_root, UINT64_MAX, state->first_dotted);
    GSYS_ASSERT(rest_of_list == 0);
    uint32_t dotted_count = 0;
    for (uint32_t slot = 0; slot < state->tags.count; slot++) {
        const index_tag *tag = &state->tags.data[slot];
        dotted_count += tag->handle && strchr(index_name_of(state, tag), '.');
    }
    const char *previous_name = "";
    for (uint32_t reference = state->first_dotted; reference; dotted_count--) {
        const index_tag *tag = index_referenced_tag(state, reference);
        const char *name = index_name_of(state, tag);
        GSYS_ASSERT(strchr(name, '.') && strcmp(previous_name, name) < 0);
        previous_name = name;
        reference = tag->next_dotted;
    }
    GSYS_ASSERT(dotted_count == 0);
}

// ---- Member arrays ----

static void validate_segments(const gsys_index *index, const index_member_array *array,
                              const index_filter *filter) {
    GSYS_ASSERT(index->journal && array->journal_count <= index->journal->count);
    for (uint32_t i = 0; i < filter->count; i++)
        GSYS_ASSERT(filter->sets[i]->observers & INDEX_OBSERVER_JOURNAL);
    const gsys_u32s *starts = &array->segment_starts;
    for (uint32_t i = 1; i < starts->count; i++) GSYS_ASSERT(starts->data[i - 1] <= starts->data[i]);
    GSYS_ASSERT(starts->count == 0 || starts->data[starts->count - 1] == array->values.count);
}

// An array whose version is current must hold the matches, each in its own segment.
static void validate_member_array(const validation *check, const index_member_array *array,
                                  const index_filter *filter, bool holds_ids) {
    const index_state *state = check->state;
    GSYS_ASSERT(array->version <= state->edit_count + 1);
    if (array->version <= index_filter_last_edit(filter, state)) return;
    const gsys_u32s *starts = &array->segment_starts;
    uint32_t count = 0;
    for (uint32_t word = 0; word < check->word_count; word++) {
        for (uint64_t bits = matches_in_word(check, filter, word); bits; bits &= bits - 1, count++) {
            uint32_t slot = word * 64 + gsys_lowest_bit(bits), segment = slot >> array->segment_shift;
            uint64_t expected = holds_ids ? state->ids.data[slot] : gsys_slots_handle(&state->objects, slot);
            GSYS_ASSERT(count < array->values.count && array->values.data[count] == expected);
            GSYS_ASSERT(starts->count == 0 ||
                        (starts->data[segment] <= count && count < starts->data[segment + 1]));
        }
    }
    GSYS_ASSERT(count == array->values.count);
}

static void validate_member_arrays(const validation *check, const gsys_index *index,
                                   const index_member_arrays *arrays) {
    const index_state *state = check->state;
    for (uint32_t i = 0; i < arrays->count; i++) {
        const index_member_array *array = &arrays->data[i];
        if (array->version == 0) continue;
        uint32_t slot = i / INDEX_OUTPUT_KINDS;
        index_filter filter;
        if (arrays == &index->tag_arrays) {
            GSYS_ASSERT(slot < state->tags.count && state->tags.data[slot].handle != 0);
            index_filter_from_set(&filter, &state->tags.data[slot].members);
        } else {
            GSYS_ASSERT(gsys_slots_live(&state->watch_slots, slot));
            gsys_index_filter_from_terms(&filter, state, &state->watches.data[slot].terms);
        }
        if (array->segment_shift) validate_segments(index, array, &filter);
        validate_member_array(check, array, &filter, i % INDEX_OUTPUT_KINDS == INDEX_OUTPUT_IDS);
    }
}

// ---- The instance ----

static void validate_containers(const index_state *state) {
    gsys_slots_validate(&state->objects);
    gsys_slots_validate(&state->ranks);
    gsys_slots_validate(&state->watch_slots);
    gsys_slots_validate(&state->search_slots);
    gsys_names_validate(&state->object_names);
    gsys_names_validate(&state->tag_names);
    gsys_map_validate(&state->name_by_object);
    gsys_map_validate(&state->tag_by_v1_handle);
    gsys_map_validate(&state->watch_by_handle);
}

void gsys_index_validate(const gsys_instance *instance) {
    const gsys_index *index = (const gsys_index *)instance;
    const index_state *state = &index->state;
    GSYS_ASSERT(state->journal == index->journal && state->last_object_edit <= state->edit_count);
    validate_containers(state);
    validate_object_names(state);
    validate_tag_cache(state);
    validate_dotted_names(state);

    validation check = {.state = state, .word_count = (state->ids.count + 63) / 64};
    check.live_words = calloc((size_t)check.word_count + 1, sizeof *check.live_words);
    check.scratch_words = calloc((size_t)check.word_count + 1, sizeof *check.scratch_words);
    check.tags = calloc((size_t)state->tags.count + 1, sizeof *check.tags);
    if (check.live_words && check.scratch_words && check.tags) {
        validate_objects(&check);
        validate_watches(&check);
        validate_searches(&check);
        validate_tags(&check);
        validate_object_records(&check);
        for (uint32_t slot = 0; slot < state->tags.count; slot++) {
            if (state->tags.data[slot].is_family) validate_family(&check, &state->tags.data[slot]);
        }
        validate_member_arrays(&check, index, &index->tag_arrays);
        validate_member_arrays(&check, index, &index->watch_arrays);
    }
    free(check.live_words);
    free(check.scratch_words);
    free(check.tags);
}

#endif
