// The host's struct, from which gsys and the peers read their inputs.
#pragma once

#include <gsys/utility.h>

constexpr uint32_t input_count = 16;

struct unit {
    gsys_utility_agent agent;
    float position[3], velocity[3];
    float inputs[input_count];
    uint32_t others[8];
};
