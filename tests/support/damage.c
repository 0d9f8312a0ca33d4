// Truncates and corrupts an envelope with one section. src/core/serial/envelope.h gives the layout.
#include "damage.h"

enum {
    TOTAL_SIZE_OFFSET = 16,
    KIND_OFFSET = 24,
    CHECKSUM_SIZE = 8
};

// The offset of the only section's size, which comes after its kind, its name and its version.
static uint64_t section_size_offset(const uint8_t *bytes) {
    uint64_t offset = KIND_OFFSET;
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t length;
        memcpy(&length, bytes + offset, sizeof length);
        offset += sizeof length + length + 1;
    }
    return offset + sizeof(uint32_t);
}

// An exact copy, so that a sanitizer sees any read past the end.
static uint8_t *copy_of(const uint8_t *bytes, uint64_t size) {
    uint8_t *copy = malloc(size ? size : 1);
    require(copy);
    return memcpy(copy, bytes, size);
}

// Reads the bytes, frees them, and returns the instance to the checkpoint `start`.
static gsys_result attempt(const damage_trial *trial, const gsys_checkpoint *start, uint8_t *bytes,
                           uint64_t size) {
    uint64_t hash_before = hash_of(trial->instance);
    gsys_error error = {0};
    gsys_result result = trial->read(trial->user, bytes, size, &error);
    free(bytes);
    validate(trial->instance);
    if (result == GSYS_OK) {
        trial->exercise(trial->user);
        validate(trial->instance);
        assert_ok(gsys_checkpoint_restore(start));
        validate(trial->instance);
    } else {
        require(error.result == result && error.message[0]);
    }
    require(hash_of(trial->instance) == hash_before);
    return result;
}

void check_damaged_bytes(const damage_trial *trial, const uint8_t *bytes, uint64_t size) {
    static const uint8_t flips[] = {0x01, 0x02, 0x80, 0xFF};
    gsys_checkpoint *start;
    assert_ok(gsys_checkpoint_create(NULL, &start));
    assert_ok(gsys_checkpoint_take(start, &(gsys_part){NULL, trial->instance}, 1));
    assert_ok(attempt(trial, start, copy_of(bytes, size), size));

    for (uint64_t offset = 0; offset < size; offset++) {
        assert_result(attempt(trial, start, copy_of(bytes, offset), offset), GSYS_ERR_CORRUPT);
        for (uint32_t i = 0; i < COUNT_OF(flips); i++) {
            uint8_t *changed = copy_of(bytes, size);
            changed[offset] ^= flips[i];
            uint8_t *repaired = copy_of(changed, size);
            repair_checksum(repaired, size);
            require(attempt(trial, start, changed, size) != GSYS_OK);
            attempt(trial, start, repaired, size); // may succeed
        }
    }
    uint64_t size_offset = section_size_offset(bytes);
    uint64_t overhead = size_offset + sizeof(uint64_t) + CHECKSUM_SIZE;
    for (uint64_t truncated_size = overhead; truncated_size < size; truncated_size++) {
        uint8_t *truncated = copy_of(bytes, truncated_size);
        memcpy(truncated + TOTAL_SIZE_OFFSET, &truncated_size, sizeof truncated_size);
        memcpy(truncated + size_offset, &(uint64_t){truncated_size - overhead}, sizeof(uint64_t));
        repair_checksum(truncated, truncated_size);
        assert_result(attempt(trial, start, truncated, truncated_size), GSYS_ERR_CORRUPT);
    }
    assert_ok(gsys_checkpoint_destroy(start));
}
