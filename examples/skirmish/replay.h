// The replay: a trace of the game, written as a page for a browser. Recording changes nothing in the game.
// The calls that record do nothing unless a replay was started.
#ifndef SKIRMISH_REPLAY_H
#define SKIRMISH_REPLAY_H

#include "game.h"

// replay.c: what happened.
void replay_start(game *g);
void replay_tick(const game *g); // at the end of each
void replay_line(const game *g, const char *line);
void replay_choice(const game *g, const gsys_utility_batch *batch, uint32_t id,
                   const gsys_utility_choice *choice);

// Writes the page, and ends the replay.
bool replay_finish(game *g, const char *path);

// replay_notes.c: why, in words.
typedef struct note {
    char text[4096];
} note;
void note_stack(const game *g, const unit *u, note *out);
void note_choice(const game *g, const gsys_utility_explanation *why, note *out);

#endif
