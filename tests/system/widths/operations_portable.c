// The vector operations in plain C.
#include "core/simd/vec32.h"

#include "operations.inl"
