// The checks of saved state that every module must pass.
#include "support.h"

#include "core/serial/instance.h"

void validate(const gsys_instance *instance) {
    gsys_instance_validate(instance);
}

uint64_t hash_of(gsys_instance *instance) {
    return gsys_snapshot_hash(&(gsys_part){NULL, instance}, 1);
}

uint8_t *save_instance(gsys_instance *instance, uint64_t *size) {
    gsys_part part = {NULL, instance};
    assert_ok(gsys_snapshot_save(&part, 1, NULL, 0, size));
    uint64_t measured = *size;
    uint8_t *bytes = malloc(measured);
    require(bytes);
    assert_ok(gsys_snapshot_save(&part, 1, bytes, measured, size));
    require(*size == measured);
    return bytes;
}

static gsys_result load_instance(gsys_instance *instance, const uint8_t *bytes, uint64_t size,
                                 gsys_error *error) {
    // An exact copy, so that a sanitizer sees any read past the end.
    uint8_t *exact = malloc(size ? size : 1);
    require(exact);
    memcpy(exact, bytes, size);
    error->message[0] = 0;
    gsys_result result = gsys_snapshot_load(&(gsys_part){NULL, instance}, 1, exact, size, NULL, error);
    free(exact);
    validate(instance);
    require(result == GSYS_OK || (error->result == result && error->message[0]));
    return result;
}

void copy_by_snapshot(gsys_instance *from, gsys_instance *to) {
    validate(from);
    uint64_t size, size_again, hash = hash_of(from);
    uint8_t *bytes = save_instance(from, &size);
    gsys_error error;
    if (load_instance(to, bytes, size, &error) != GSYS_OK) fail_test(__FILE__, __LINE__, "%s", error.message);
    require(hash_of(to) == hash);
    uint8_t *bytes_again = save_instance(to, &size_again);
    require(size_again == size && memcmp(bytes, bytes_again, size) == 0);
    free(bytes);
    free(bytes_again);
}

void repair_checksum(uint8_t *bytes, uint64_t size) {
    uint64_t checksum = gsys_hash_bytes(bytes, size - sizeof checksum, 0);
    memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
}

void check_damaged_snapshots(gsys_instance *from, gsys_instance *to, void (*exercise)(void *user),
                             void *user) {
    static const uint8_t flips[] = {0x01, 0x02, 0x80, 0xFF};
    uint64_t size, expected_hash = hash_of(to);
    uint8_t *bytes = save_instance(from, &size);
    gsys_error error;
    for (uint64_t offset = 0; offset < size; offset++) {
        assert_result(load_instance(to, bytes, offset, &error), GSYS_ERR_CORRUPT);
        bytes[offset] ^= (uint8_t)(1 << offset % 8);
        require(load_instance(to, bytes, size, &error) != GSYS_OK);
        bytes[offset] ^= (uint8_t)(1 << offset % 8);
    }
    require(hash_of(to) == expected_hash);
    for (uint64_t offset = 0; offset + sizeof(uint64_t) < size; offset++) {
        for (uint32_t i = 0; i < COUNT_OF(flips); i++) {
            bytes[offset] ^= flips[i];
            repair_checksum(bytes, size);
            if (load_instance(to, bytes, size, &error) == GSYS_OK) {
                if (exercise) exercise(user);
                validate(to);
                expected_hash = hash_of(to);
            }
            require(hash_of(to) == expected_hash);
            bytes[offset] ^= flips[i];
        }
    }
    free(bytes);
}
