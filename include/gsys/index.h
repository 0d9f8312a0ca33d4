// Tags and entity queries: finding the few objects that matter among millions, such as "all enemies that are
// not cloaked", without a loop over all of them. Tags are kept as bitsets.
//
// An object is a handle that stands for one of the host's entities, and carries the host's id for it. A tag
// is a named set of objects. An object may have any number of tags, and loses them all when it is removed. A
// query combines tags with all, any and none. An object may also have a unique name.
//
// Objects are always listed in slot order, which is ascending order of the low 32 bits of their handles. A
// new object takes the lowest free slot, so this is the order of adding until an object is removed. When and
// how often an object was tagged makes no difference to the order.
//
// Objects, the members of tags, watches and searches are saved state. Tags and families themselves are
// definitions: they survive loads and restores, and so do their handles.
#ifndef GSYS_INDEX_H
#define GSYS_INDEX_H

#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- The instance ----

typedef struct gsys_index gsys_index;

typedef struct gsys_index_desc {
    uint32_t size;
    uint32_t reserved;
    const gsys_host *host;
} gsys_index_desc;

GSYS_API gsys_result gsys_index_create(const gsys_index_desc *desc, gsys_index **index);

/// Fails with GSYS_ERR_BUSY inside a search's callback, as update, save and load do.
GSYS_API gsys_result gsys_index_destroy(gsys_index *index);

/// Reserves memory for `count` objects in total. Tags still grow as they are used.
GSYS_API gsys_result gsys_index_reserve(gsys_index *index, uint32_t count);

/// The bytes that the index holds from its allocator.
GSYS_API uint64_t gsys_index_memory(const gsys_index *index);

// ---- Objects ----

typedef uint64_t gsys_object;

#define GSYS_INDEX_MAX_OBJECTS 0x40000000u

/// Adds an object with no tags and no name. `id` is any value, and need not be unique. O(1).
GSYS_API gsys_result gsys_index_add(gsys_index *index, uint64_t id, gsys_object *object);

/// Adds an object for each id, and writes their handles to `objects`, packed.
GSYS_API gsys_result gsys_index_add_many(gsys_index *index, const uint64_t *ids, uint32_t stride,
                                         uint32_t count, gsys_object *objects);

/// Removes an object, with its tags and its name. The cost depends on the object's own tags, and the call
/// cannot run out of memory. Any encounter on this index is notified.
GSYS_API gsys_result gsys_index_remove(gsys_index *index, gsys_object object);

/// Removes all the objects, or none if a handle is stale. An object may be listed twice.
GSYS_API gsys_result gsys_index_remove_many(gsys_index *index, const gsys_object *objects, uint32_t stride,
                                            uint32_t count, gsys_error *error);

/// Returns 1 if the object exists, else 0.
GSYS_API uint32_t gsys_index_exists(const gsys_index *index, gsys_object object);

/// The host's id for an object; 0 for a stale handle.
GSYS_API uint64_t gsys_index_id(const gsys_index *index, gsys_object object);

/// Writes each object's id to `ids`, packed; 0 for a stale handle.
GSYS_API gsys_result gsys_index_id_many(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                        uint32_t count, uint64_t *ids);

/// Names or renames an object; NULL removes its name. Fails with GSYS_ERR_EXISTS if another object has the
/// name. An object and a tag may have the same name.
GSYS_API gsys_result gsys_index_set_name(gsys_index *index, gsys_object object, const char *name);

/// An object's name, or NULL. It is valid until the object is renamed or removed, or the index restored.
GSYS_API const char *gsys_index_name(const gsys_index *index, gsys_object object);

/// Finds the object with this name. O(1). Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_index_find_object(const gsys_index *index, const char *name, gsys_object *object);

// ---- Tags ----

/// A tag's handle is the gsys_hash_name of its name, so it is the same in every index, save and version of a
/// game. The handle is stale while no tag has that name.
typedef uint64_t gsys_tag;

/// The limit on tags and families together. Watches have a separate limit of the same size.
#define GSYS_INDEX_MAX_TAGS 0x1000000u

/// Gets the tag with this name, and creates it if there is none. A tag's memory grows with its members.
///
/// Names with dots form a hierarchy, and a name that ends in ".*" defines a family. The members of "enemy.*"
/// are all the objects that have "enemy", "enemy.air", "enemy.air.drone" and so on. The index keeps a family
/// up to date. It can be used wherever a tag can, except that the host cannot add it to an object or remove
/// it from one. The cost of defining a family depends on the tags that it covers.
GSYS_API gsys_result gsys_index_define_tag(gsys_index *index, const char *name, gsys_tag *tag);

/// Finds the tag or family with this name. O(1). Fails with GSYS_ERR_NOT_FOUND.
GSYS_API gsys_result gsys_index_find_tag(const gsys_index *index, const char *name, gsys_tag *tag);

/// Removes a tag from all its members, and deletes its definition. Fails with GSYS_ERR_STATE while the query
/// of a watch or a search names it.
GSYS_API gsys_result gsys_index_remove_tag(gsys_index *index, gsys_tag tag);

/// A tag's name, or NULL. It is valid until the tag is removed or the index restored.
GSYS_API const char *gsys_index_tag_name(const gsys_index *index, gsys_tag tag);

/// Lists every tag and family in the order of defining, except that a new tag fills the first gap that a
/// removed tag left. After a load or a restore, the tags that the snapshot or checkpoint lacked come last,
/// until they are next defined or used.
GSYS_API gsys_result gsys_index_list_tags(const gsys_index *index, gsys_tag *out, uint32_t capacity,
                                          uint32_t *total);

/// Adds a tag to an object. Nothing changes if the object already has the tag.
/// Fails with GSYS_ERR_ARGUMENT for a family.
GSYS_API gsys_result gsys_index_tag(gsys_index *index, gsys_object object, gsys_tag tag);

/// Removes a tag from an object. Nothing changes if the object lacks the tag. Never allocates.
/// Fails with GSYS_ERR_ARGUMENT for a family.
GSYS_API gsys_result gsys_index_untag(gsys_index *index, gsys_object object, gsys_tag tag);

/// These tag or untag all the objects, or none if a handle is stale.
GSYS_API gsys_result gsys_index_tag_many(gsys_index *index, const gsys_object *objects, uint32_t stride,
                                         uint32_t count, gsys_tag tag, gsys_error *error);
GSYS_API gsys_result gsys_index_untag_many(gsys_index *index, const gsys_object *objects, uint32_t stride,
                                           uint32_t count, gsys_tag tag, gsys_error *error);

/// Returns 1 if the object has the tag; 0 if it does not, or if either handle is stale.
GSYS_API uint32_t gsys_index_has(const gsys_index *index, gsys_object object, gsys_tag tag);

/// Writes a byte to `out` for each object: 1 if it has the tag, 0 if it lacks it or is stale.
GSYS_API gsys_result gsys_index_has_many(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                         uint32_t count, gsys_tag tag, uint8_t *out);

/// Lists an object's tags, in the order of gsys_index_list_tags. Families are left out. The cost depends on
/// the object's own tags.
GSYS_API gsys_result gsys_index_list_tags_of(const gsys_index *index, gsys_object object, gsys_tag *out,
                                             uint32_t capacity, uint32_t *total);

/// How many objects have a tag. O(1).
GSYS_API uint32_t gsys_index_member_count(const gsys_index *index, gsys_tag tag);

/// A number that changes whenever the tag gains or loses a member, and at every load and restore; 0 for a
/// stale tag. It is for invalidating the host's caches. It is not saved, and it differs between the peers of
/// a networked game. O(1).
GSYS_API uint64_t gsys_index_tag_version(const gsys_index *index, gsys_tag tag);

/// A tag's members as a plain array, which is the fastest way to loop over them in every tick. The index
/// keeps the array, at 8 bytes a member, and this call rewrites only the parts that have changed. The call is
/// therefore not `const`, but any thread may read the array. Edits to the index do not change the array. It
/// is valid until the next call for the same tag, or until the tag is removed or the index is restored.
GSYS_API gsys_result gsys_index_members(gsys_index *index, gsys_tag tag, const gsys_object **objects,
                                        uint32_t *count);

/// The same for the members' ids, which have a separate array.
GSYS_API gsys_result gsys_index_member_ids(gsys_index *index, gsys_tag tag, const uint64_t **ids,
                                           uint32_t *count);

// ---- Queries ----

/// The most tags that one query can name.
#define GSYS_INDEX_MAX_TERMS 256

/// A condition on an object's tags. An empty list sets no condition, and a NULL query matches every object. A
/// call that takes a query fails with GSYS_ERR_STALE_HANDLE for a stale tag, and with GSYS_ERR_LIMIT for more
/// than GSYS_INDEX_MAX_TERMS tags.
typedef struct gsys_index_query {
    uint32_t size;
    uint32_t all_count;
    uint32_t any_count;
    uint32_t none_count;
    const gsys_tag *all;  ///< An object must have every one of these,
    const gsys_tag *any;  ///< at least one of these,
    const gsys_tag *none; ///< and none of these.
} gsys_index_query;

/// Returns 1 if the object matches; 0 if it does not, or if a handle is stale.
GSYS_API uint32_t gsys_index_matches(const gsys_index *index, gsys_object object,
                                     const gsys_index_query *query);

/// Counts the objects that match. O(1) for a NULL query, and for a query of one tag.
GSYS_API gsys_result gsys_index_count(const gsys_index *index, const gsys_index_query *query,
                                      uint32_t *count);

/// Gets the first match in slot order, or 0 if there is none.
GSYS_API gsys_result gsys_index_first(const gsys_index *index, const gsys_index_query *query,
                                      gsys_object *object);

/// Gets a uniformly random match: the one at index gsys_random_below(random, count) in slot order. If there
/// is no match, it gets 0 and draws no random number.
GSYS_API gsys_result gsys_index_pick(const gsys_index *index, const gsys_index_query *query,
                                     gsys_random *random, gsys_object *object);

/// Lists the matches, or their ids.
GSYS_API gsys_result gsys_index_list(const gsys_index *index, const gsys_index_query *query, gsys_object *out,
                                     uint32_t capacity, uint32_t *total);
GSYS_API gsys_result gsys_index_list_ids(const gsys_index *index, const gsys_index_query *query,
                                         uint64_t *out, uint32_t capacity, uint32_t *total);

// ---- Iterating while the index changes ----

/// The memory for one loop at a time. Keep an iterator and reuse it. It is not saved. Each thread needs its
/// own iterator, and so does each of two nested loops.
typedef struct gsys_index_iterator gsys_index_iterator;

typedef struct gsys_index_iterator_desc {
    uint32_t size;
    uint32_t reserved;
    const gsys_host *host;
} gsys_index_iterator_desc;

GSYS_API gsys_result gsys_index_iterator_create(const gsys_index_iterator_desc *desc,
                                                gsys_index_iterator **iterator);
GSYS_API gsys_result gsys_index_iterator_destroy(gsys_index_iterator *iterator);

/// Starts a loop over the objects that match now. The iterator allocates only when it has to grow. After a
/// failure, the loop is empty.
GSYS_API gsys_result gsys_index_iterate(const gsys_index *index, const gsys_index_query *query,
                                        gsys_index_iterator *iterator);

/// Returns the loop's next object, or 0 at the end. The host may change the index in any way between calls,
/// and may stop early. An object is returned once, if it matched at the start and still matches when the loop
/// reaches it. A load or a restore ends the loop.
GSYS_API gsys_object gsys_index_next(const gsys_index *index, gsys_index_iterator *iterator);

// ---- Watches ----
//
// A watch is a standing query. The index keeps its matches as an array, and each update reports the objects
// that have started or stopped matching it. A host may use either or both.

typedef uint64_t gsys_index_watch;

/// Adds a watch of a query, which is copied. The objects that already match enter at the next update.
///
/// A watch that is added before the first update is a definition. A load keeps it and its handle, and it
/// continues from the state of the saved game's watch of the same query. A watch that is added later is saved
/// state: loading or restoring a state from before it was added makes its handle stale. A handle never comes
/// to mean a watch of another query.
GSYS_API gsys_result gsys_index_add_watch(gsys_index *index, const gsys_index_query *query,
                                          gsys_index_watch *watch);

/// Removes a watch. It gives no further events.
GSYS_API gsys_result gsys_index_remove_watch(gsys_index *index, gsys_index_watch watch);

/// The objects that match a watch now, and their ids, as parallel arrays in slot order. No update is needed.
/// Either `objects` or `ids` may be NULL. The index keeps each array that has been requested, at 8 bytes a
/// match, and this call rewrites only the parts that have changed. The call is therefore not `const`, but any
/// thread may read the arrays. Edits and updates do not change the arrays. They are valid until the next call
/// for the same watch, or until the watch is removed or the index is loaded or restored.
GSYS_API gsys_result gsys_index_watch_matches(gsys_index *index, gsys_index_watch watch,
                                              const gsys_object **objects, const uint64_t **ids,
                                              uint32_t *count);

enum {
    GSYS_INDEX_EVENT_ENTERED = 1, ///< The object matches, and did not at the previous update.
    GSYS_INDEX_EVENT_LEFT = 2 ///< The object matched at the previous update, and does not now or is removed.
};

typedef struct gsys_index_event {
    uint32_t kind;    ///< GSYS_INDEX_EVENT_ENTERED or GSYS_INDEX_EVENT_LEFT.
    uint32_t removed; ///< 1 if the object left because it was removed.
    gsys_index_watch watch;
    gsys_object object;
    uint64_t id;
} gsys_index_event;

/// Replaces the events with the objects that have entered and left each watch since the last update. A change
/// that was undone in between is not reported. Only the events of watches need this call, and its cost
/// depends on what has changed. Fails with GSYS_ERR_TIME if `now` is before the last update's.
GSYS_API gsys_result gsys_index_update(gsys_index *index, uint64_t now);

/// The last update's gsys_index_event items, valid until the next update or load. They are grouped by watch.
/// Watches are in the order of adding, except that a new watch fills the first gap that a removed watch left.
/// For each watch, the removed objects come first, in the order of removal; then the other objects that left;
/// then the objects that entered.
GSYS_API gsys_result gsys_index_events(const gsys_index *index, gsys_span *events);

// ---- Searches spread over ticks ----
//
// A search finds the match of a query that the host's callback scores highest, a few objects in each step.

typedef uint64_t gsys_index_search;

enum {
    GSYS_INDEX_SEARCH_FIRST = 1 ///< Stop at the first object that is accepted, whatever its score.
};

typedef struct gsys_index_search_desc {
    uint32_t size;
    uint32_t flags;                ///< GSYS_INDEX_SEARCH_*. Default: find the highest score.
    const gsys_index_query *query; ///< Default: every object.
} gsys_index_search_desc;

/// Returns 1 to accept an object, and may set its score, which starts at 0. A score of NaN rejects the
/// object. Among equal scores, the first object wins. The callback may change objects and tags, but adding,
/// stepping or removing a search from it fails with GSYS_ERR_BUSY.
typedef uint32_t gsys_index_score_fn(void *user, gsys_object object, uint64_t id, double *score);

typedef struct gsys_index_search_status {
    uint32_t size;
    uint32_t done;      ///< 1 once the search has ended. The other fields then never change.
    uint64_t scored;    ///< Calls of the callback, over all steps.
    gsys_object object; ///< The answer, or the best so far; 0 for none.
    uint64_t id;
    double score;
} gsys_index_search_status;

/// Starts a search. The search exists until it is removed, even after it is done.
GSYS_API gsys_result gsys_index_add_search(gsys_index *index, const gsys_index_search_desc *desc,
                                           gsys_index_search *search);
GSYS_API gsys_result gsys_index_remove_search(gsys_index *index, gsys_index_search search);

/// Scores up to `budget` more matches, in slot order. `status` is optional.
///
/// The index may be changed, saved and loaded between steps. Every object that matches throughout the search
/// is scored, and an object that starts to match during it may be. The answer matches at the moment that the
/// search ends. If the best object is removed or stops matching, the runner-up replaces it. If that happens
/// to all of the best 8, the search starts again and keeps 8 times as many, so it always ends. After
/// GSYS_ERR_MEMORY the scores so far are kept, and the step can be repeated.
GSYS_API gsys_result gsys_index_step_search(gsys_index *index, gsys_index_search search, uint32_t budget,
                                            gsys_index_score_fn *score, void *user,
                                            gsys_index_search_status *status);

/// Reports the progress of a search, and its best object so far.
GSYS_API gsys_result gsys_index_search_info(const gsys_index *index, gsys_index_search search,
                                            gsys_index_search_status *status);

// ---- Saving ----

/// These save and load the index alone, as a snapshot. See snapshot.h.
GSYS_API gsys_result gsys_index_save(const gsys_index *index, void *out, uint64_t capacity, uint64_t *size);
GSYS_API gsys_result gsys_index_load(gsys_index *index, const void *bytes, uint64_t size, gsys_error *error);
GSYS_API uint64_t gsys_index_hash(const gsys_index *index);
GSYS_API gsys_instance *gsys_index_instance(gsys_index *index);

/// Serializes chosen objects, with their ids, names and tags, as a parcel for import into another index. See
/// snapshot.h.
GSYS_API gsys_result gsys_index_export(const gsys_index *index, const gsys_object *objects, uint32_t stride,
                                       uint32_t count, void *out, uint64_t capacity, uint64_t *size,
                                       gsys_error *error);

/// Adds a parcel's objects. Fails with GSYS_ERR_NOT_FOUND for a tag that this index has not defined, and with
/// GSYS_ERR_EXISTS for a name that another object has. A lenient import drops such a tag or name instead, and
/// reports it to `left_behind` as a "tag" or a "name". That callback may then define the tag and add it to
/// the object, or choose another name.
GSYS_API gsys_result gsys_index_import(gsys_index *index, const void *bytes, uint64_t size,
                                       const gsys_import_desc *desc, gsys_object *out, uint32_t capacity,
                                       uint32_t *total, gsys_error *error);

#ifdef __cplusplus
}
#endif

#endif
