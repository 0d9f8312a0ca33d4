// Charts of a brain's response curves.
#ifndef VILLAGE_CURVES_H
#define VILLAGE_CURVES_H

#include <gsys/utility.h>

#include <stdbool.h>

// Writes an SVG file with a row of charts for each action, and on each curve a dot for the explanation's
// input. On failure it prints the reason.
bool draw_curves(const char *path, const gsys_utility_brain_desc *brain,
                 const gsys_utility_explanation *explanation, const char *caption);

#endif
