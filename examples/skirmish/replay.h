// The replay: a recording of the game, written as a page for a browser. Recording changes nothing in the
// game. The replay_record functions do nothing unless a replay has been started.
#ifndef SKIRMISH_REPLAY_H
#define SKIRMISH_REPLAY_H

#include "game.h"

// replay.c: recording.
void replay_start(skirmish_game *game);
void replay_record_tick(const skirmish_game *game); // call this after each tick
void replay_record_line(const skirmish_game *game, const char *line);
void replay_record_choice(const skirmish_game *game, const gsys_utility_batch *batch, uint32_t id,
                          const gsys_utility_choice *choice);

// Writes the page, and ends the replay.
bool replay_finish(skirmish_game *game, const char *path);

// replay_notes.c: the texts that the page shows for a selected unit. Both functions append to the note.
typedef struct replay_note {
    char text[4096];
} replay_note;
void describe_state_stack(const skirmish_game *game, const unit_data *unit, replay_note *note);
void describe_choice(const skirmish_game *game, const gsys_utility_explanation *explanation,
                     replay_note *note);

#endif
