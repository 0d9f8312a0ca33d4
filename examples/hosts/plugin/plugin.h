// What an editor and its game plugin agree on.
#ifndef PLUGIN_H
#define PLUGIN_H

#include <stdint.h>

// The game between two loads of its code. The editor owns it.
typedef struct kept_game {
    uint64_t size;
    uint64_t beats;
    uint8_t bytes[4096];
} kept_game;

// Plays ten ticks on from what is kept, and keeps the result. Returns 0 if all went well.
typedef int plugin_play_fn(kept_game *kept);

#endif
