// The fixture of the index tests: an index on a test host, and short functions that fill and read it.
#ifndef TESTS_INDEX_WORLD_H
#define TESTS_INDEX_WORLD_H

#include "support/support.h"

#include <gsys/index.h>

// Each WORLD_TEST gets both anew. It ends by validating the index, and checking that nothing has leaked.
extern test_host host;
extern gsys_index *world;

int start_world(void **unused);
int finish_world(void **unused);
#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, start_world, finish_world)

// A query of one tag, valid to the end of the block.
#define WITH(tag) (&(gsys_index_query){.size = sizeof(gsys_index_query), .all_count = 1, .all = &(tag)})
#define WITHOUT(tag) (&(gsys_index_query){.size = sizeof(gsys_index_query), .none_count = 1, .none = &(tag)})

gsys_tag define(const char *name);
gsys_tag define_numbered(const char *prefix, uint32_t number);

// Adds an object, with a tag unless that is 0.
gsys_object add(uint64_t id, gsys_tag tag);

// Adds objects whose ids count from 0.
void populate(uint32_t count, gsys_tag tag);

// The handle of the first object that a slot ever held.
static inline gsys_object first_handle_in(uint32_t slot) {
    return (uint64_t)1 << 32 | slot;
}

uint32_t count_of(const gsys_index_query *query);
gsys_index_watch watch(const gsys_index_query *query);

// Updates, and returns the events as text: "+7" if id 7 entered, "-7" if it left, and "x7" if it was removed.
const char *update(void);

// Replaces `world` with a new index that has loaded its snapshot.
void reload(void);

#endif
