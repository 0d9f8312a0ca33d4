// A test program is built from the files of its own folder, so this brings in the town of the soak tests.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "soak/town.c"
#include "soak/town_ground.c"
#include "soak/town_people.c"
#include "soak/town_story.c"
// NOLINTEND(bugprone-suspicious-include)
