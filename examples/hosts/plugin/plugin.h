// The interface between an editor and its game plugin.
#ifndef PLUGIN_H
#define PLUGIN_H

#include <stdint.h>

// The game's state between two loads of its code. The editor owns it.
typedef struct saved_game {
    uint64_t size; // of the state machines' snapshot in `bytes`, or 0 before the first run
    uint64_t beats;
    uint8_t bytes[4096];
} saved_game;

// Continues the saved game for ten ticks, and saves it again. Returns 0 on success.
typedef int plugin_play_fn(saved_game *saved);

#endif
