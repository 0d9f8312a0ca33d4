// Lock files, over Win32 or POSIX. See lock.h.
#if !defined(_WIN32) && !defined(__APPLE__) && !defined(_DEFAULT_SOURCE)
#define _DEFAULT_SOURCE // NOLINT(*-reserved-*): this macro makes the C library declare flock
#endif

#include "lock.h"

#include <stdbool.h>

#ifdef _WIN32

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

// The lock is the file being open for writing, without FILE_SHARE_WRITE.
gsys_lock_outcome gsys_lock_file(const char *path, intptr_t *handle) {
    WCHAR wide[2048]; // SQLite's own paths are shorter
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, sizeof wide / sizeof *wide)) return GSYS_LOCK_FAILED;
    HANDLE file =
        CreateFileW(wide, GENERIC_WRITE, FILE_SHARE_READ, NULL, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, NULL);
    *handle = (intptr_t)file;
    if (file != INVALID_HANDLE_VALUE) return GSYS_LOCK_TAKEN;
    DWORD cause = GetLastError();
    if (cause == ERROR_SHARING_VIOLATION) return GSYS_LOCK_HELD_BY_ANOTHER;
    return cause == ERROR_ACCESS_DENIED || cause == ERROR_WRITE_PROTECT ? GSYS_LOCK_READ_ONLY
                                                                        : GSYS_LOCK_FAILED;
}

void gsys_unlock_file(const char *path, intptr_t handle) {
    (void)path;
    CloseHandle((HANDLE)handle);
}

#else

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_at_path(int file, const char *path) {
    struct stat opened, named;
    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

gsys_lock_outcome gsys_lock_file(const char *path, intptr_t *handle) {
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    // Another user's lock file can still be locked.
    bool is_read_only = file < 0 && (errno == EACCES || errno == EPERM || errno == EROFS);
    if (is_read_only) file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return is_read_only && errno == ENOENT ? GSYS_LOCK_READ_ONLY : GSYS_LOCK_FAILED;

    gsys_lock_outcome outcome = GSYS_LOCK_TAKEN;
    if (flock(file, LOCK_EX | LOCK_NB) != 0) {
        outcome = errno == EWOULDBLOCK ? GSYS_LOCK_HELD_BY_ANOTHER : GSYS_LOCK_FAILED;
    } else if (!is_at_path(file, path)) {
        outcome = GSYS_LOCK_HELD_BY_ANOTHER; // the last holder removed the file after this call opened it
    }
    if (outcome != GSYS_LOCK_TAKEN) close(file);
    *handle = file;
    return outcome;
}

void gsys_unlock_file(const char *path, intptr_t handle) {
    if (is_at_path((int)handle, path)) unlink(path);
    close((int)handle);
}

#endif
