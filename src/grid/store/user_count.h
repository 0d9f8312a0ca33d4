// A private protocol by which the library's own stores count the grids that use them. With the count, a store
// refuses to be destroyed before its grid, and a second grid refuses to write. The SQLite library includes
// this too.
//
// gsys_grid_store cannot gain a function for this, because a host that wraps a store copies the struct
// together with its size. Instead, such a store puts GSYS_STORE_COUNTS_USERS in `reserved`, and answers a
// read of GSYS_STORE_USERS_KEY with the address of its count, which is a `uint32_t`.
#ifndef GSYS_GRID_USER_COUNT_H
#define GSYS_GRID_USER_COUNT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define GSYS_STORE_COUNTS_USERS 0x67737973u // "gsys"
#define GSYS_STORE_USERS_KEY UINT64_MAX

// A store's `read` calls this first. If the read is a request for the count, this answers it and returns
// true.
static inline bool gsys_store_answer_count_request(uint32_t *count, uint64_t key, void *out, uint64_t size) {
    if (key != GSYS_STORE_USERS_KEY || size != sizeof count) return false;
    memcpy(out, &count, sizeof count);
    return true;
}

#endif
