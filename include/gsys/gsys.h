// gsys: the systems that every game rewrites. This header includes all of libgsys.
// Each module's header can also be included alone, and a program links only the modules that it calls.
#ifndef GSYS_H
#define GSYS_H

#include "core.h"
#include "json.h"
#include "profiler.h"
#include "snapshot.h"

#include "bus.h"
#include "encounter.h"
#include "fsm.h"
#include "grid.h"
#include "grid_path.h"
#include "grid_sight.h"
#include "grid_store.h"
#include "index.h"
#include "sleep.h"
#include "sort.h"
#include "trace.h"
#include "trigger.h"
#include "utility.h"

#endif
