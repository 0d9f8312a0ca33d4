// Damaging stored bytes in every simple way, for formats that add to an instance.
#ifndef TESTS_DAMAGE_H
#define TESTS_DAMAGE_H

#include "support.h"

typedef struct damage_trial {
    gsys_instance *instance;
    gsys_result (*read)(void *user, const uint8_t *bytes, uint64_t size, gsys_error *error);
    void (*exercise)(void *user); // uses what `read` has added
    void *user;
} damage_trial;

// Reads the bytes cut at every length, and with each byte changed: all must be refused. Then again with their
// sizes and checksum repaired, when a changed byte may be accepted. A refusal must give its cause and leave
// the instance as it was. Each trial starts from the same state.
void check_damaged_bytes(const damage_trial *trial, const uint8_t *bytes, uint64_t size);

#endif
