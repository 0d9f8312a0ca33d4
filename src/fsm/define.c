// Defining states, signals and the transition table. Definitions are only ever added, and a load does not
// replace them. Rows with the same `from` and `signal` are chained in the order defined, and a hash map finds
// the first row of each chain.
#include "internal.h"

static const char idle_name[] = "idle";

static gsys_result check_definable(const gsys_fsm *fsm) {
    if (!fsm) return GSYS_ERR_ARGUMENT;
    return fsm->base.busy ? GSYS_ERR_BUSY : GSYS_OK;
}

static gsys_result check_number(const fsm_name_table *table, uint32_t number) {
    if (number == 0) return GSYS_ERR_ARGUMENT;
    if (number > GSYS_FSM_MAX_NUMBER) return GSYS_ERR_LIMIT;
    return fsm_is_defined(table, number) ? GSYS_ERR_EXISTS : GSYS_OK;
}

static gsys_result add_name(gsys_env *env, fsm_name_table *table, uint32_t number, const char *name) {
    GSYS_TRY(gsys_array_resize(env, &table->name_ids, GSYS_MAX(table->name_ids.count, number + 1)));
    GSYS_TRY(gsys_array_reserve_extra(env, &table->numbers, 1));
    uint32_t name_id;
    GSYS_TRY(gsys_names_add(env, &table->names, name, &name_id));
    gsys_array_push(&table->numbers, number);
    table->name_ids.data[number] = name_id + 1;
    return GSYS_OK;
}

static gsys_result find_number(const fsm_name_table *table, const char *name, uint32_t *number) {
    if (!name || !number) return GSYS_ERR_ARGUMENT;
    uint32_t name_id = gsys_names_find(&table->names, name);
    if (name_id == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    *number = table->numbers.data[name_id];
    return GSYS_OK;
}

static const char *name_of(const fsm_name_table *table, uint32_t number) {
    if (!fsm_is_defined(table, number)) return NULL;
    return gsys_names_text(&table->names, fsm_name_id(table, number));
}

static void free_name_table(gsys_env *env, fsm_name_table *table) {
    gsys_visit_free(env, gsys_names_visit, &table->names);
    gsys_array_free(env, &table->numbers);
    gsys_array_free(env, &table->name_ids);
}

void gsys_fsm_free_definitions(gsys_fsm *fsm) {
    gsys_env *env = &fsm->base.env;
    free_name_table(env, &fsm->states);
    free_name_table(env, &fsm->signals);
    gsys_array_free(env, &fsm->definitions);
    gsys_array_free(env, &fsm->rows);
    gsys_visit_free(env, gsys_map_visit, &fsm->first_rows);
}

// ---- States and signals ----

// The function of a state that is defined without one. Only a row or an order ends it.
static gsys_fsm_step wait_forever(void *user, const gsys_fsm_run *run) {
    (void)user;
    return gsys_fsm_wait_signals(run, 1, NULL, 0);
}

// A bit for each valid resume point. Point 0 is the start, where no state can wait.
static uint64_t points_of(const gsys_fsm_state_desc *desc) {
    uint32_t last_point = desc->last_point ? desc->last_point : GSYS_FSM_MAX_POINT;
    uint64_t points_up_to_last = UINT64_MAX >> (GSYS_FSM_MAX_POINT - last_point);
    return points_up_to_last & ~desc->retired_points & ~(uint64_t)1;
}

gsys_result gsys_fsm_define_state(gsys_fsm *fsm, uint32_t state, const gsys_fsm_state_desc *desc) {
    GSYS_TRY(check_definable(fsm));
    gsys_fsm_state_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    GSYS_TRY(check_number(&fsm->states, state));
    uint32_t words = settings.frame_size / sizeof(gsys_machine);
    bool has_handle_past_frame = words < FSM_HANDLE_WORDS && settings.handles >> words;
    if (settings.reserved || has_handle_past_frame) return GSYS_ERR_ARGUMENT;
    if (settings.frame_size > GSYS_FSM_MAX_FRAME || settings.last_point > GSYS_FSM_MAX_POINT)
        return GSYS_ERR_LIMIT;
    gsys_env *env = &fsm->base.env;
    GSYS_TRY(gsys_array_resize(env, &fsm->definitions, GSYS_MAX(fsm->definitions.count, state + 1)));
    GSYS_TRY(add_name(env, &fsm->states, state, settings.name));
    fsm->definitions.data[state] = (fsm_definition){
        .run = settings.run ? settings.run : wait_forever,
        .user = settings.user ? settings.user : fsm->user,
        .points = points_of(&settings),
        .frame_size = settings.frame_size,
        .version = settings.version,
        .exit = settings.exit,
        .migrate = settings.migrate,
        .handles = settings.handles,
    };
    fsm->largest_frame_units = GSYS_MAX(fsm->largest_frame_units, fsm_heap_units(settings.frame_size));
    return GSYS_OK;
}

gsys_result gsys_fsm_define_signal(gsys_fsm *fsm, uint32_t signal, const char *name) {
    GSYS_TRY(check_definable(fsm));
    GSYS_TRY(check_number(&fsm->signals, signal));
    return add_name(&fsm->base.env, &fsm->signals, signal, name);
}

gsys_result gsys_fsm_find_state(const gsys_fsm *fsm, const char *name, uint32_t *state) {
    gsys_result result = fsm ? find_number(&fsm->states, name, state) : GSYS_ERR_ARGUMENT;
    if (result != GSYS_ERR_NOT_FOUND || strcmp(name, idle_name) != 0) return result;
    *state = GSYS_FSM_IDLE;
    return GSYS_OK;
}

gsys_result gsys_fsm_find_signal(const gsys_fsm *fsm, const char *name, uint32_t *signal) {
    return fsm ? find_number(&fsm->signals, name, signal) : GSYS_ERR_ARGUMENT;
}

const char *gsys_fsm_state_name(const gsys_fsm *fsm, uint32_t state) {
    if (!fsm) return NULL;
    return state == GSYS_FSM_IDLE ? idle_name : name_of(&fsm->states, state);
}

const char *gsys_fsm_signal_name(const gsys_fsm *fsm, uint32_t signal) {
    return fsm ? name_of(&fsm->signals, signal) : NULL;
}

gsys_result gsys_fsm_check_arguments(const gsys_fsm *fsm, uint32_t state, const void *arguments,
                                     uint32_t size) {
    if (!fsm_is_defined(&fsm->states, state)) return GSYS_ERR_NOT_FOUND;
    bool are_valid = size <= fsm->definitions.data[state].frame_size && (arguments || size == 0);
    return are_valid ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

// ---- Rows ----

static gsys_result check_row(const gsys_fsm *fsm, const gsys_fsm_row *row, uint32_t item, gsys_error *error) {
    const char *role = NULL;
    uint32_t number = 0;
    if (row->from != GSYS_FSM_ANY && !gsys_fsm_state_name(fsm, row->from)) {
        role = "comes from state";
        number = row->from;
    } else if (!fsm_is_defined(&fsm->signals, row->signal)) {
        role = "is for signal";
        number = row->signal;
    } else if (!gsys_fsm_state_name(fsm, row->to)) {
        role = "goes to state";
        number = row->to;
    }
    if (role) {
        return gsys_fail_item(error, GSYS_ERR_NOT_FOUND, item, "row %u %s %u, which is not defined", item,
                              role, number);
    }
    if (row->from == GSYS_FSM_IDLE && row->to == GSYS_FSM_IDLE) {
        return gsys_fail_item(error, GSYS_ERR_ARGUMENT, item, "row %u goes from idle to idle", item);
    }
    if (row->reserved) return gsys_fail_item(error, GSYS_ERR_ARGUMENT, item, "row %u sets `reserved`", item);
    return GSYS_OK;
}

static void add_row(gsys_fsm *fsm, gsys_fsm_row row) {
    uint64_t key = fsm_row_key(row.from, row.signal);
    uint32_t new_index = fsm->rows.count;
    uint32_t first = gsys_map_get(&fsm->first_rows, key);
    if (!row.user) row.user = fsm->user;
    gsys_array_push(&fsm->rows, (fsm_chained_row){.row = row, .next = GSYS_NONE, .last = new_index});
    if (first == GSYS_NONE) {
        gsys_map_put(&fsm->first_rows, key, new_index);
    } else {
        fsm->rows.data[fsm->rows.data[first].last].next = new_index;
        fsm->rows.data[first].last = new_index;
    }
}

gsys_result gsys_fsm_define_rows(gsys_fsm *fsm, const gsys_fsm_row *rows, uint32_t count, gsys_error *error) {
    if (!rows && count) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(gsys_fail_plain(error, check_definable(fsm)));
    for (uint32_t i = 0; i < count; i++) GSYS_TRY(check_row(fsm, &rows[i], i, error));
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(&fsm->base.env, &fsm->rows, count)));
    GSYS_TRY(gsys_fail_plain(error, gsys_map_reserve_extra(&fsm->base.env, &fsm->first_rows, count)));
    for (uint32_t i = 0; i < count; i++) add_row(fsm, rows[i]);
    return GSYS_OK;
}
