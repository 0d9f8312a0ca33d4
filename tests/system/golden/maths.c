// The maths and the random streams, over ordinary numbers, denormals and any bits at all.
#include "scene.h"

static float any_float(uint32_t kind) {
    if (kind == 0) return float_of_bits(gsys_random_u32(rng()));
    return kind == 1 ? denormal() : float_between(-110, 110);
}

static void tick(uint32_t now) {
    for (uint32_t i = 0; i < 16; i++) {
        float x = any_float(i % 4);
        float y = any_float(i / 4);
        const float results[] = {gsys_math_sin(x),        gsys_math_cos(x),      gsys_math_exp(x),
                                 gsys_math_log(x),        gsys_math_atan2(y, x), gsys_math_pow(x, y),
                                 gsys_random_float(rng())};
        hash_output(results, sizeof results);
    }
    hash_number(gsys_random_u64(rng()) + now);
}

const scene maths_scene = {.name = "maths", .tick = tick};
