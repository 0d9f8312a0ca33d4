// Hashing with XXH3. The xxHash library is inlined into this one file, so it exports no symbol and needs no
// link flag.
#include "core/serial/stream.h"

#define XXH_INLINE_ALL
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
// xxHash forces calls through pointers inline, which is an error at gcc's -Og. No macro tells -Og from -O2.
#pragma GCC push_options
#pragma GCC optimize("O2")
#include <xxhash.h>
#pragma GCC pop_options
#else
#include <xxhash.h>
#endif

#if XXH_VERSION_NUMBER < 800
#error "gsys needs xxHash 0.8 or later, whose XXH3 values are final"
#endif

uint64_t gsys_hash_bytes(const void *bytes, uint64_t size, uint64_t seed) {
    return bytes ? XXH3_64bits_withSeed(bytes, (size_t)size, seed) : XXH3_64bits_withSeed("", 0, seed);
}

uint64_t gsys_hash_name(const char *name) {
    return name ? gsys_hash_bytes(name, strlen(name), 0) : 0;
}

// A hashing writer collects small fields in its buffer, and passes them to XXH3 a few kilobytes at a time.
// That hashes a game's state about five times as fast as one XXH3 call for each field.
void gsys_write_overflow(gsys_writer *writer, const void *bytes, uint64_t size) {
    if (!writer->hasher) {
        writer->size += size;
        return;
    }
    XXH3_64bits_update(writer->hasher, writer->out, (size_t)writer->size);
    XXH3_64bits_update(writer->hasher, bytes, (size_t)size);
    writer->size = 0;
}

uint64_t gsys_hash_written(void (*write)(const void *subject, gsys_writer *writer), const void *subject) {
    uint8_t staging_buffer[4096];
    XXH3_state_t hasher;
    XXH3_INITSTATE(&hasher);
    XXH3_64bits_reset(&hasher);
    gsys_writer writer = {.out = staging_buffer, .capacity = sizeof staging_buffer, .hasher = &hasher};
    write(subject, &writer);
    gsys_write_overflow(&writer, "", 0); // flushes the buffer
    return XXH3_64bits_digest(&hasher);
}
