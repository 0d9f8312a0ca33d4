// The fuzzers play in the world of tests/formats. A test program has only its own folder's files, hence this
// one. NOLINTBEGIN(bugprone-suspicious-include)
#include "formats/world.c"
#include "formats/entities.c"
#include "formats/messages.c"
#include "formats/places.c"
#include "formats/sections.c"
// NOLINTEND(bugprone-suspicious-include)
