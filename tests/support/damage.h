// Tests with damaged input, for serialized formats that add to an instance, such as parcels.
#ifndef TESTS_DAMAGE_H
#define TESTS_DAMAGE_H

#include "support.h"

typedef struct damage_trial {
    gsys_instance *instance;
    gsys_result (*read)(void *user, const uint8_t *bytes, uint64_t size, gsys_error *error);
    void (*exercise)(void *user); // uses what `read` has added
    void *user;
} damage_trial;

// Reads the bytes truncated at every length, and with each byte changed: all must be refused. It then repeats
// this with the sizes and checksum repaired, and a changed byte may then be accepted. A refusal must give its
// cause and leave the instance unchanged. Each attempt starts from the same state, and the instance is
// validated after each.
void check_damaged_bytes(const damage_trial *trial, const uint8_t *bytes, uint64_t size);

#endif
