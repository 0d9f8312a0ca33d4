// The table of kernels for one vector width.
#include "kernels.h"

#include "formulas.inl"

#include "blocks.inl"
#include "columns.inl"

utility_kernels VEC_NAME(gsys_utility_kernels)(void) {
    return (utility_kernels){fill,   gather,        apply_term,    submit,   finish_tier,
                             choose, total_actions, bound_actions, take_best};
}
