// A lock that lets a store be open only once at a time, in this process or any other.
//
// It is the operating system's lock on an empty file beside the store, so a crash releases it. SQLite's own
// locks are not suitable. Holding one would shut out readers such as a backup tool. And on POSIX a process
// loses them all when it closes any handle to the file, which happens whenever the host copies its save.
#ifndef GSYS_SQLITE_LOCK_H
#define GSYS_SQLITE_LOCK_H

#include <stdint.h>

typedef enum gsys_lock_outcome {
    GSYS_LOCK_TAKEN,
    GSYS_LOCK_HELD_BY_ANOTHER,
    GSYS_LOCK_READ_ONLY, // the folder cannot be written to
    GSYS_LOCK_FAILED
} gsys_lock_outcome;

// Makes the file if it is absent, and locks it without waiting. `path` is in UTF-8.
gsys_lock_outcome gsys_lock_file(const char *path, intptr_t *handle);

// Removes the file, and releases the lock.
void gsys_unlock_file(const char *path, intptr_t handle);

#endif
