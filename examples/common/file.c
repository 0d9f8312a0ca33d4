// Reading and writing whole files.
#include "common.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Reads to the end of the file, or to one byte past the limit. The buffer grows in steps, because the size of
// a pipe is not known in advance. Returns NULL, with errno set, if it fails.
static char *read_stream(FILE *file, size_t limit, size_t *size) {
    char *bytes = NULL;
    for (size_t capacity = 1 << 16;; capacity *= 2) {
        if (capacity > limit) capacity = limit + 1;
        char *larger = realloc(bytes, capacity + 1);
        if (!larger) break;
        bytes = larger;
        *size += fread(bytes + *size, 1, capacity - *size, file);
        bytes[*size] = '\0';
        if (ferror(file)) break;
        if (*size < capacity || *size > limit) return bytes;
    }
    free(bytes);
    return NULL;
}

char *file_read(const char *path, size_t limit, size_t *size) {
    *size = 0;
    FILE *file = fopen(path, "rb");
    char *bytes = file ? read_stream(file, limit, size) : NULL;
    if (!bytes) fprintf(stderr, "%s: cannot read it: %s\n", path, strerror(errno));
    if (file) fclose(file);
    if (bytes && *size > limit) {
        fprintf(stderr, "%s: the file is larger than the limit of %zu bytes\n", path, limit);
        free(bytes);
        return NULL;
    }
    return bytes;
}

static bool write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    bool is_written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && is_written;
}

bool file_write(const char *path, const void *bytes, size_t size) {
    // A device or a pipe must be written to directly, since a rename would replace it.
    struct stat status;
    bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    char temporary[4096];
    bool name_fits = snprintf(temporary, sizeof temporary, "%s.partial", path) < (int)sizeof temporary;
    bool uses_temporary = !is_special && name_fits;

    bool is_written = write_bytes(uses_temporary ? temporary : path, bytes, size);
    if (is_written && uses_temporary) is_written = rename(temporary, path) == 0;
    if (is_written) return true;
    fprintf(stderr, "%s: cannot write it: %s\n", path, strerror(errno));
    if (uses_temporary) remove(temporary);
    return false;
}
