// How a grid counts itself among the users of one of gsys's own stores. The SQLite library includes this too.
//
// gsys_grid_store cannot gain a function for it, because a host that wraps a store copies the struct along
// with its size. So such a store puts GSYS_STORE_COUNTS_USERS in `reserved`, and answers a read of
// GSYS_STORE_USERS_KEY with the address of its count, a `uint32_t`.
#ifndef GSYS_GRID_USERS_H
#define GSYS_GRID_USERS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define GSYS_STORE_COUNTS_USERS 0x67737973u // "gsys"
#define GSYS_STORE_USERS_KEY UINT64_MAX

// For a store's `read`. Returns whether it was a request for the count, which is then answered.
static inline bool gsys_store_tell_users(uint32_t *count, uint64_t key, void *out, uint64_t size) {
    if (key != GSYS_STORE_USERS_KEY || size != sizeof count) return false;
    memcpy(out, &count, sizeof count);
    return true;
}

#endif
