// CPU feature detection, for choosing a SIMD path at run time.
#ifndef GSYS_CORE_CPU_H
#define GSYS_CORE_CPU_H

#include "core/simd/simd.h"

// The widest vectors that this build, the processor and the operating system all support.
gsys_simd gsys_cpu_simd(void);

#endif
