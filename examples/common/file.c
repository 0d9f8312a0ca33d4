// Whole files, in and out.
#include "common.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

char *file_read(const char *path, size_t limit, size_t *size) {
    FILE *file = fopen(path, "rb");
    const char *fault = file ? NULL : strerror(errno);
    char *bytes = NULL;
    *size = 0;
    // Read in growing steps, since a pipe cannot tell its size.
    for (size_t capacity = 1 << 16; !fault; capacity *= 2) {
        if (capacity > limit) capacity = limit + 1;
        char *larger = realloc(bytes, capacity + 1);
        if (!larger) {
            fault = "out of memory";
            break;
        }
        bytes = larger;
        *size += fread(bytes + *size, 1, capacity - *size, file);
        bytes[*size] = 0;
        if (ferror(file)) fault = strerror(errno);
        if (*size < capacity || *size > limit) break;
    }
    if (file) fclose(file);
    if (!fault && *size <= limit) return bytes;
    if (fault) {
        fprintf(stderr, "%s: cannot read it: %s\n", path, fault);
    } else {
        fprintf(stderr, "%s: the file is larger than the limit of %zu bytes\n", path, limit);
    }
    free(bytes);
    return NULL;
}

static bool write_whole(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

bool file_write(const char *path, const void *bytes, size_t size) {
    char beside[4096];
    struct stat status;
    // A device or a pipe is written to, never replaced.
    bool direct = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    direct = direct || snprintf(beside, sizeof beside, "%s.partial", path) >= (int)sizeof beside;
    if (direct ? write_whole(path, bytes, size)
               : write_whole(beside, bytes, size) && rename(beside, path) == 0) {
        return true;
    }
    fprintf(stderr, "%s: cannot write it: %s\n", path, strerror(errno));
    if (!direct) remove(beside);
    return false;
}
