// The horizon's sweep, in plain C.
#include "core/simd/vec32.h"

#include "horizon.inl"
