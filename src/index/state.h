// The data layout of the object index, which keeps tags as bitsets, and the functions that its files share.
//
// An object is a slot of a handle pool. Each tag, family and watch owns a set of those slots (see set.h).
// Each object can also find the sets that hold it, so that removing it costs by those sets alone:
//
// - Up to 256 large sets each have a bit in a 64-bit mask that every object has. The bits are assigned in
//   four layers, so up to four sets share one bit.
// - For any other set, the object has a node in its own membership tree.
//
// A mask bit only means that the object may be in a set. It is shared between layers, and it stays set when
// the object leaves the set, because clearing it would add a cache miss to every untagging. Masks make
// tagging and untagging 5 to 8 times as fast as the trees, among 20,000 objects; and with 128 large tags, the
// extra layers make them over 3 times as fast.
//
// The dense arrays that hosts read are caches outside the saved state (see member_arrays.c).
//
// No result depends on which sets have a mask bit, on a set's representation, or on a tag's slot (which is
// the id of its name in `tag_names`). A tag's handle is the hash of its name, and tags are listed by rank.
#ifndef GSYS_INDEX_STATE_H
#define GSYS_INDEX_STATE_H

#include "core/containers/names.h"
#include "core/serial/instance.h"

#include <gsys/index.h>

// ---- Sets ----

// Bitmaps have two levels. A "word" is 64 slots, and a "block" is 64 words.
enum {
    INDEX_BLOCK_WORDS = 64,
    INDEX_BLOCK_SLOTS = INDEX_BLOCK_WORDS * 64,
    INDEX_MASK_LAYERS = 4,
    INDEX_MAX_MASKED_SETS = INDEX_MASK_LAYERS * 64
};

// A set's id is the slot of its tag, or the slot of its watch with this bit.
#define INDEX_WATCH_BIT 0x80000000u

// Where the changes to a set are recorded.
enum {
    INDEX_OBSERVER_WATCHES = 1, // some watch names the tag, and needs its dirty words
    INDEX_OBSERVER_JOURNAL = 2, // a segmented member array depends on the tag, or once did
    INDEX_OBSERVER_REMOVALS = 4 // the set belongs to a watch, which lists the members that are removed
};

// A set is a bitmap if it has words, and otherwise a sorted list. Every member is a live slot.
typedef struct index_set {
    gsys_u64s words;   // a bit for each slot, in whole blocks
    gsys_u64s summary; // by block: a bit for each non-zero word
    gsys_u32s sorted;
    uint64_t mask_bit;  // its bit in the objects' masks, or 0; only a bitmap has one
    uint64_t last_edit; // the state's `edit_count` at the set's last change
    uint32_t count;
    uint32_t id;
    uint16_t mask_layer;
    uint16_t observers;       // INDEX_OBSERVER_*
    uint32_t fast_path_words; // tagging takes the fast path in this many words; 0 is always safe
} index_set;

// A node of an object's membership tree, which is a digital search tree: the bits of a set's id, from the
// lowest, give the path to its node. The tree needs no balancing, and is at most 33 deep. A reference to a
// node is its index plus 1, so that zeroed memory is an empty tree.
typedef struct index_membership {
    uint32_t set_id;
    uint32_t children[2]; // in a free node, the first is the next free node
} index_membership;

// ---- Tags ----

// A tag or a family. A reference to a tag is its slot plus 1, and 0 is none.
//
// A tag's rank is its index in the order of gsys_index_list_tags. A tag that a snapshot or a checkpoint
// lacked has no rank, until it is next defined, given to an object, or named by a watch or a search. A tag
// without a rank is neither saved nor hashed, so a loaded or restored index has the hash of the state that it
// came from.
typedef struct index_tag {
    gsys_tag handle;    // 0 while the slot is free
    gsys_tag v1_handle; // its handle in a version 1 snapshot (a slot and a generation), or 0
    uint64_t serial;    // the instance's `tag_serial` when the tag was defined; 0 if a load made it
    uint32_t family;    // a reference to the nearest family that covers it
    uint32_t watch_count, search_count; // how many terms of watches and of searches name it
    uint32_t rank;                      // or GSYS_NONE
    uint32_t next_dotted;               // references; see dotted_names.c
    uint32_t dotted_children[2];
    bool is_family;
    index_set members; // it must be the last member
} index_tag;

// ---- Watches and searches ----

// The index's copy of a query.
typedef struct index_terms {
    gsys_u64s tags; // the handles of `all`, then of `any`, then of `none`
    uint32_t all_count;
    uint32_t any_count;
} index_terms;

typedef struct index_removal {
    gsys_object object;
    uint64_t id;
} index_removal;

// A "set-up" watch is one that was added before the first update. Its handle stays in `watch_by_handle` after
// it is removed, with this value.
#define INDEX_REMOVED_WATCH GSYS_INDEX_MAX_TAGS

typedef struct index_watch {
    gsys_index_watch handle;    // 0 while the slot is free
    gsys_index_watch v1_handle; // its handle in a version 1 snapshot, or 0
    bool is_setup;
    bool is_synced; // `reported` equals the query's matches outside the dirty words; false if new or loaded
    index_terms terms;
    index_set reported;                 // the objects that matched at the last update, and still exist
    GSYS_ARRAY(index_removal) removals; // those removed since; it has extra capacity for all of `reported`
} index_watch;

enum {
    INDEX_INITIAL_BEST = 8 // how many of its best objects a search keeps in its first pass
};

typedef struct index_scored_object {
    gsys_object object;
    uint64_t id;
    uint64_t score; // the bits of a double, which is not NaN
} index_scored_object;

typedef struct index_search_progress {
    uint32_t flags;
    uint32_t is_done;
    uint32_t next_slot;
    uint32_t end_slot;       // fixed at the start of a pass, so that the pass ends even in a growing world
    uint32_t has_overflowed; // an accepted object did not fit in `best`
    uint32_t max_best;
    uint64_t scored_count;
} index_search_progress;

typedef struct index_search {
    index_terms terms;
    index_search_progress progress;
    GSYS_ARRAY(index_scored_object) best; // highest score first; once the search is done, only its answer
} index_search;

// ---- Member arrays ----

// What a list holds for each object.
typedef enum index_output {
    INDEX_OUTPUT_HANDLES,
    INDEX_OUTPUT_IDS,
    INDEX_OUTPUT_KINDS
} index_output;

// The members of a tag or the matches of a watch, as a dense array. See member_arrays.c.
typedef struct index_member_array {
    gsys_u64s values;
    gsys_u32s segment_starts; // indices into `values`, and then its count; empty until the first patch
    uint64_t version;         // `edit_count` plus 1 when the array was last written; 0 if it is invalid
    uint64_t journal_count;   // a segmented array reflects this many of the journal's changes
    uint32_t segment_shift;   // a slot shifted right by this is its segment; 0 if the array has no segments
} index_member_array;

// By the slot of a tag or a watch * INDEX_OUTPUT_KINDS + index_output.
typedef GSYS_ARRAY(index_member_array) index_member_arrays;

#define INDEX_JOURNAL_LENGTH 1024u

// In the journal, the id of the set of all objects.
#define INDEX_ALL_OBJECTS GSYS_NONE

typedef struct index_change {
    uint32_t slot;
    uint32_t set_id;
} index_change;

// A ring buffer of the latest changes to the sets that segmented arrays depend on.
typedef struct index_journal {
    uint64_t count; // of all the changes that were ever recorded
    index_change changes[INDEX_JOURNAL_LENGTH];
} index_journal;

// ---- The instance ----

typedef struct index_state {
    uint64_t max_tag_serial;   // no tag's serial is higher
    uint64_t edit_count;       // grows with every change to a set, and every removal of an object
    uint64_t last_object_edit; // `edit_count` when an object last came or went under an untagged watch
    uint64_t now;              // the tick of the last update

    gsys_slots objects;
    gsys_u64s ids;              // by slot
    gsys_u32s live_counts;      // by block, so that a scan can skip the blocks that have emptied
    gsys_u64s masks;            // by slot, as far as the bitmap of any set with a mask bit reaches
    gsys_u32s membership_roots; // by slot, as far as any tree has been needed
    GSYS_ARRAY(index_membership) memberships;
    uint32_t free_membership;
    uint32_t membership_count; // nodes in use
    uint32_t object_capacity;  // the slots that `objects`, `ids`, `live_counts` and `dirty` can all hold
    uint32_t reserved_objects; // the highest count that the host has passed to gsys_index_reserve

    uint32_t mask_layer_count; // how many layers have ever been used
    uint64_t used_mask_bits[INDEX_MASK_LAYERS];
    uint32_t set_by_mask_bit[INDEX_MASK_LAYERS][64]; // set ids

    gsys_names object_names;
    gsys_u32s object_by_name; // slots, by the id of the name
    gsys_map name_by_object;  // the reverse

    gsys_names tag_names;
    GSYS_ARRAY(index_tag) tags; // by slot; its capacity is always at least 1
    gsys_u32s tag_cache;        // by the low bits of a handle: a byte offset into `tags`
    uint32_t tag_cache_mask;
    gsys_map tag_by_v1_handle;
    gsys_slots ranks;      // this and the next have capacity for every tag
    gsys_u32s tag_by_rank; // slots
    uint32_t first_dotted; // references; see dotted_names.c
    uint32_t dotted_root;

    gsys_slots watch_slots;
    GSYS_ARRAY(index_watch) watches;
    gsys_map watch_by_handle;   // slots or INDEX_REMOVED_WATCH, by current and by version 1 handles
    gsys_u64s setup_watches;    // every handle that was issued before the first update
    uint64_t later_watch_count; // how many handles were issued after it
    gsys_u64s dirty;            // by block: a bit for each word in which a watch's matches may have changed
    uint64_t edit_count_at_update; // `edit_count` at the last update
    uint32_t untagged_watch_count; // how many watches match an object that has no tags
    bool has_updated;
    bool needs_update; // some watch may have something to report
    GSYS_ARRAY(gsys_index_event) events;

    gsys_slots search_slots;
    GSYS_ARRAY(index_search) searches;

    index_journal *journal; // the instance's, or NULL in a staged state; it is not visited
} index_state;

struct gsys_index {
    gsys_instance base;
    index_state state;
    const struct index_kernels *kernels; // those for the widest vectors that may be used
    index_member_arrays tag_arrays, watch_arrays;
    index_journal *journal;                   // NULL until an array has segments
    GSYS_ARRAY(gsys_index_event) next_events; // scratch for an update
    gsys_u32s dirty_words;                    // scratch for an update
    uint64_t restore_count;                   // of loads and restores
    uint64_t tag_serial;                      // grows with each new tag; no load or restore takes it back
    index_state *merged; // if not NULL, the restore in progress uses this instead of the checkpoint's state
};

// ---- Accessors ----

// The direct-mapped cache of tags by handle, which makes tagging and testing 1.6 to 2 times as fast as the
// hash map alone. The caller must compare handles: on a miss this is any other tag, or a free slot.
static inline index_tag *index_cached_tag(const index_state *state, gsys_tag handle) {
    uint32_t byte_offset = state->tag_cache.data[(uint32_t)handle & state->tag_cache_mask];
    return (index_tag *)(void *)((char *)state->tags.data + byte_offset);
}

// index_tag_of without the cache.
index_tag *gsys_index_look_up_tag(const index_state *state, gsys_tag handle);

// The tag with this current or version 1 handle, or NULL.
static inline index_tag *index_tag_of(const index_state *state, gsys_tag handle) {
    index_tag *tag = index_cached_tag(state, handle);
    return GSYS_LIKELY(tag->handle == handle && handle != 0) ? tag : gsys_index_look_up_tag(state, handle);
}

// The tag with this name, or NULL.
static inline index_tag *index_tag_named(const index_state *state, const char *name) {
    uint32_t slot = gsys_names_find(&state->tag_names, name);
    return slot == GSYS_NONE ? NULL : &state->tags.data[slot];
}

// The tag with this rank, or NULL.
static inline index_tag *index_tag_at_rank(const index_state *state, uint32_t rank) {
    return gsys_slots_live(&state->ranks, rank) ? &state->tags.data[state->tag_by_rank.data[rank]] : NULL;
}

static inline index_tag *index_referenced_tag(const index_state *state, uint32_t reference) {
    GSYS_ASSERT(reference >= 1 && reference <= state->tags.count);
    return &state->tags.data[reference - 1];
}

static inline uint32_t index_tag_slot(const index_tag *tag) {
    return tag->members.id;
}

static inline uint32_t index_tag_reference(const index_tag *tag) {
    return index_tag_slot(tag) + 1;
}

static inline const char *index_name_of(const index_state *state, const index_tag *tag) {
    return gsys_names_text(&state->tag_names, index_tag_slot(tag));
}

// The nearest family that covers a tag, or NULL.
static inline index_tag *index_family_of(const index_state *state, const index_tag *tag) {
    return tag->family ? index_referenced_tag(state, tag->family) : NULL;
}

// Gives a tag the lowest free rank, unless it has a rank.
static inline void index_rank_tag(index_state *state, index_tag *tag) {
    if (GSYS_LIKELY(tag->rank != GSYS_NONE)) return;
    tag->rank = gsys_slots_add(&state->ranks);
    state->tag_by_rank.data[tag->rank] = index_tag_slot(tag);
}

static inline index_set *index_set_of(const index_state *state, uint32_t set_id) {
    if (set_id & INDEX_WATCH_BIT) return &state->watches.data[set_id & ~INDEX_WATCH_BIT].reported;
    return &state->tags.data[set_id].members;
}

// How many words cover the slots that have been issued.
static inline uint32_t index_word_count(const index_state *state) {
    return (state->ids.count + 63) / 64;
}

static inline bool index_matches_untagged(const index_terms *terms) {
    return terms->all_count == 0 && terms->any_count == 0;
}

// Makes the next update compare the watches with their queries in the word of this slot.
static inline void index_mark_dirty(index_state *state, uint32_t slot) {
    GSYS_ASSERT(slot / INDEX_BLOCK_SLOTS < state->dirty.count);
    state->dirty.data[slot / INDEX_BLOCK_SLOTS] |= (uint64_t)1 << slot / 64 % 64;
    state->needs_update = true;
}

static inline void index_journal_change(index_journal *journal, uint32_t set_id, uint32_t slot) {
    journal->changes[journal->count++ % INDEX_JOURNAL_LENGTH] = (index_change){slot, set_id};
}

// Records that a slot has been added to a tag's set, or removed from it.
static inline void index_notify_observers(index_state *state, const index_set *set, uint32_t slot) {
    uint32_t observers = set->observers;
    if (observers & INDEX_OBSERVER_WATCHES) index_mark_dirty(state, slot);
    if (observers & INDEX_OBSERVER_JOURNAL) index_journal_change(state->journal, set->id, slot);
}

// The slot that a pool will issue next, so that all that can fail is done before the slot is taken.
static inline uint32_t index_peek_next_slot(const gsys_slots *slots) {
    if (slots->free_count == 0) return slots->generations.count;
    uint32_t block = slots->search_from;
    while (slots->free_words.data[block] == 0) block++;
    uint32_t word = block * 64 + gsys_lowest_bit(slots->free_words.data[block]);
    return word * 64 + gsys_lowest_bit(slots->free_slots.data[word]);
}

// Item `i` of the host's array of 64-bit values, which may be unaligned. A stride of 0 means packed.
static inline uint64_t index_strided_item(const uint64_t *items, uint32_t stride, uint32_t i) {
    uint64_t item;
    memcpy(&item, (const char *)items + (size_t)i * (stride ? stride : sizeof item), sizeof item);
    return item;
}

static inline bool index_is_valid_array(const uint64_t *items, uint32_t stride, uint32_t count) {
    return (items || count == 0) && (stride == 0 || stride >= sizeof *items);
}

// ---- objects.c ----

gsys_result gsys_index_reserve_objects(gsys_env *env, index_state *state, uint64_t total);
gsys_result gsys_index_name_object(gsys_env *env, index_state *state, uint32_t slot, const char *name);

// Fails unless every handle in the host's array is live.
gsys_result gsys_index_check_objects(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                     uint32_t count, gsys_error *error);

// ---- tags.c ----

// Reserves `total` tags and ranks. A zeroed state needs this call before any tag is looked up.
gsys_result gsys_index_reserve_tags(gsys_env *env, index_state *state, uint32_t total);

// Adds a tag or a family, without a rank.
gsys_result gsys_index_add_tag(gsys_env *env, index_state *state, const char *name, uint64_t serial,
                               index_tag **added);

// The value that a tag's `family` should have, worked out from the names.
uint32_t gsys_index_nearest_family(const index_state *state, const index_tag *tag);
void gsys_index_free_rank(index_state *state, uint32_t rank);
void gsys_index_visit_tag(gsys_visitor *visitor, void *data);

// ---- dotted_names.c ----

// Both do nothing for a tag whose name has no dot.
void gsys_index_insert_dotted(index_state *state, index_tag *tag);
void gsys_index_remove_dotted(index_state *state, const index_tag *tag);

// The address of the list's reference to the first dotted tag whose name is not less than `name`.
uint32_t *gsys_index_dotted_lower_bound(index_state *state, const char *name);

// ---- tagging.c ----

// Makes sure that `more` objects, in slots up to `max_slot`, can be added to a tag and to its families.
gsys_result gsys_index_reserve_tagging(gsys_env *env, index_state *state, index_tag *tag, uint32_t more,
                                       uint32_t max_slot);

// Both keep the tag's families up to date, and do nothing if the object already has, or lacks, the tag.
void gsys_index_tag_slot(index_state *state, index_tag *tag, uint32_t slot);
void gsys_index_untag_slot(index_state *state, index_tag *tag, uint32_t slot);

// ---- query.c ----

// Copies the host's query, which may be NULL, and checks its lists and tags.
gsys_result gsys_index_read_query(const index_state *state, const gsys_index_query *query,
                                  gsys_index_query *checked);

// Whether an object exists and matches. A stale tag counts as having no members.
bool gsys_index_object_matches(const index_state *state, gsys_object object, const gsys_index_query *query);

// Copies a checked query into `terms`. A failure changes nothing.
gsys_result gsys_index_set_terms(gsys_env *env, const index_state *state, index_terms *terms,
                                 const gsys_index_query *query);

// Replaces each version 1 handle with the tag's current handle. All the tags must exist.
void gsys_index_upgrade_terms(const index_state *state, index_terms *terms);

// A query that points into `terms`.
gsys_index_query gsys_index_terms_query(const index_terms *terms);
void gsys_index_visit_terms(gsys_visitor *visitor, void *data);

// ---- member_arrays.c ----

// Frees the arrays of the tag or the watch in this slot.
void gsys_index_free_member_arrays(gsys_env *env, index_member_arrays *arrays, uint32_t slot);
void gsys_index_free_all_member_arrays(gsys_env *env, index_member_arrays *arrays);
void gsys_index_invalidate_member_arrays(index_member_arrays *arrays);

// ---- watch.c and search.c ----

// Each counts a new or loaded watch or search in the tags that it names, and gives those tags ranks.
void gsys_index_attach_watch(index_state *state, uint32_t slot);
void gsys_index_attach_search(index_state *state, uint32_t slot);
void gsys_index_visit_watch(gsys_visitor *visitor, void *data);
void gsys_index_visit_search(gsys_visitor *visitor, void *data);

// The handle for the next set-up watch of this query.
gsys_index_watch gsys_index_next_setup_handle(const index_state *state, const gsys_index_query *query);

// Adds a watch of a checked query, under a handle that has not been issued.
gsys_result gsys_index_insert_watch(gsys_env *env, index_state *state, const gsys_index_query *query,
                                    gsys_index_watch handle, bool is_setup);

// Whether the scores of `best` are all numbers, with the highest first.
bool gsys_index_are_scores_ordered(const index_search *search);

// ---- index.c ----

void gsys_index_visit_state(gsys_visitor *visitor, void *data);

// ---- definitions.c ----

// Adds the index's tags and set-up watches to a state that has just been read from a snapshot.
gsys_result gsys_index_keep_definitions(gsys_index *index, index_state *staged, gsys_reader *reader);

// Makes `merged`, if the index has tags that the checkpoint lacks.
gsys_result gsys_index_prepare_restore(gsys_instance *instance, const gsys_visitor *checkpoint);
void gsys_index_free_merged(gsys_index *index);

// ---- save.c ----

void gsys_index_write(const gsys_instance *instance, gsys_writer *writer);
gsys_result gsys_index_prepare(gsys_instance *instance, void *staged, gsys_reader *reader);

// ---- validate.c ----

void gsys_index_validate(const gsys_instance *instance);

#endif
