#ifndef VILLAGE_CURVES_H
#define VILLAGE_CURVES_H

#include <gsys/utility.h>

#include <stdbool.h>

// Draws a row of charts for each action of a brain, with a dot where each input of an explanation fell.
bool draw_curves(const char *path, const gsys_utility_brain_desc *brain,
                 const gsys_utility_explanation *marked, const char *caption);

#endif
