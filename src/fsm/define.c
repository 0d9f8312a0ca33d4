// States, signals and the transition table. They only ever grow, and lie outside the saved state.
// Rows with the same `from` and `signal` are chained in the order defined, and a map finds the first.
#include "state.h"

static const char idle_name[] = "idle";

static gsys_result check_definable(const gsys_fsm *fsm) {
    if (!fsm) return GSYS_ERR_ARGUMENT;
    return fsm->base.busy ? GSYS_ERR_BUSY : GSYS_OK;
}

static gsys_result check_number(const fsm_glossary *glossary, uint32_t number) {
    if (number == 0) return GSYS_ERR_ARGUMENT;
    if (number > GSYS_FSM_MAX_NUMBER) return GSYS_ERR_LIMIT;
    return fsm_is_defined(glossary, number) ? GSYS_ERR_EXISTS : GSYS_OK;
}

static gsys_result add_to_glossary(gsys_env *env, fsm_glossary *glossary, uint32_t number, const char *name) {
    GSYS_TRY(gsys_array_resize(env, &glossary->entries, GSYS_MAX(glossary->entries.count, number + 1)));
    GSYS_TRY(gsys_array_reserve_extra(env, &glossary->numbers, 1));
    uint32_t entry;
    GSYS_TRY(gsys_names_add(env, &glossary->names, name, &entry));
    gsys_array_push(&glossary->numbers, number);
    glossary->entries.data[number] = entry + 1;
    return GSYS_OK;
}

static gsys_result find_in(const fsm_glossary *glossary, const char *name, uint32_t *number) {
    if (!name || !number) return GSYS_ERR_ARGUMENT;
    uint32_t entry = gsys_names_find(&glossary->names, name);
    if (entry == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    *number = glossary->numbers.data[entry];
    return GSYS_OK;
}

static const char *name_in(const fsm_glossary *glossary, uint32_t number) {
    if (!fsm_is_defined(glossary, number)) return NULL;
    return gsys_names_text(&glossary->names, glossary->entries.data[number] - 1);
}

static void free_glossary(gsys_env *env, fsm_glossary *glossary) {
    gsys_visit_free(env, gsys_names_visit, &glossary->names);
    gsys_array_free(env, &glossary->numbers);
    gsys_array_free(env, &glossary->entries);
}

void gsys_fsm_free_definitions(gsys_fsm *fsm) {
    gsys_env *env = &fsm->base.env;
    free_glossary(env, &fsm->states);
    free_glossary(env, &fsm->signals);
    gsys_array_free(env, &fsm->scripts);
    gsys_array_free(env, &fsm->rows);
    gsys_visit_free(env, gsys_map_visit, &fsm->first_rows);
}

// ---- States and signals ----

// The script of a state that has none.
static gsys_fsm_step hold(void *user, const gsys_fsm_run *run) {
    (void)user;
    return gsys_fsm_wait_signals(run, 1, NULL, 0);
}

static uint64_t points_of(const gsys_fsm_state_desc *desc) {
    uint32_t last = desc->last_point ? desc->last_point : GSYS_FSM_MAX_POINT;
    return (UINT64_MAX >> (GSYS_FSM_MAX_POINT - last)) & ~desc->retired_points & ~(uint64_t)1;
}

gsys_result gsys_fsm_define_state(gsys_fsm *fsm, uint32_t state, const gsys_fsm_state_desc *desc) {
    GSYS_TRY(check_definable(fsm));
    gsys_fsm_state_desc ours;
    GSYS_TRY(gsys_desc_read(&ours, sizeof ours, desc));
    GSYS_TRY(check_number(&fsm->states, state));
    uint32_t words = ours.frame_size / sizeof(gsys_machine);
    if (ours.reserved || (words < FSM_HANDLE_WORDS && ours.handles >> words)) return GSYS_ERR_ARGUMENT;
    if (ours.frame_size > GSYS_FSM_MAX_FRAME || ours.last_point > GSYS_FSM_MAX_POINT) return GSYS_ERR_LIMIT;
    gsys_env *env = &fsm->base.env;
    GSYS_TRY(gsys_array_resize(env, &fsm->scripts, GSYS_MAX(fsm->scripts.count, state + 1)));
    GSYS_TRY(add_to_glossary(env, &fsm->states, state, ours.name));
    fsm->scripts.data[state] = (fsm_script){
        .run = ours.run ? ours.run : hold,
        .user = ours.user ? ours.user : fsm->user,
        .points = points_of(&ours),
        .frame_size = ours.frame_size,
        .version = ours.version,
        .exit = ours.exit,
        .migrate = ours.migrate,
        .handles = ours.handles,
    };
    fsm->largest_frame = GSYS_MAX(fsm->largest_frame, fsm_units(ours.frame_size));
    return GSYS_OK;
}

gsys_result gsys_fsm_define_signal(gsys_fsm *fsm, uint32_t signal, const char *name) {
    GSYS_TRY(check_definable(fsm));
    GSYS_TRY(check_number(&fsm->signals, signal));
    return add_to_glossary(&fsm->base.env, &fsm->signals, signal, name);
}

gsys_result gsys_fsm_find_state(const gsys_fsm *fsm, const char *name, uint32_t *state) {
    gsys_result result = fsm ? find_in(&fsm->states, name, state) : GSYS_ERR_ARGUMENT;
    if (result != GSYS_ERR_NOT_FOUND || strcmp(name, idle_name) != 0) return result;
    *state = GSYS_FSM_IDLE;
    return GSYS_OK;
}

gsys_result gsys_fsm_find_signal(const gsys_fsm *fsm, const char *name, uint32_t *signal) {
    return fsm ? find_in(&fsm->signals, name, signal) : GSYS_ERR_ARGUMENT;
}

const char *gsys_fsm_state_name(const gsys_fsm *fsm, uint32_t state) {
    if (!fsm) return NULL;
    return state == GSYS_FSM_IDLE ? idle_name : name_in(&fsm->states, state);
}

const char *gsys_fsm_signal_name(const gsys_fsm *fsm, uint32_t signal) {
    return fsm ? name_in(&fsm->signals, signal) : NULL;
}

gsys_result gsys_fsm_check_arguments(const gsys_fsm *fsm, uint32_t state, const void *arguments,
                                     uint32_t size) {
    if (!fsm_is_defined(&fsm->states, state)) return GSYS_ERR_NOT_FOUND;
    bool fits = size <= fsm->scripts.data[state].frame_size && (arguments || size == 0);
    return fits ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

// ---- Rows ----

static gsys_result check_row(const gsys_fsm *fsm, const gsys_fsm_row *row, uint32_t item, gsys_error *error) {
    const char *part = NULL;
    uint32_t number = 0;
    if (row->from != GSYS_FSM_ANY && !gsys_fsm_state_name(fsm, row->from)) {
        part = "comes from state";
        number = row->from;
    } else if (!fsm_is_defined(&fsm->signals, row->signal)) {
        part = "is for signal";
        number = row->signal;
    } else if (!gsys_fsm_state_name(fsm, row->to)) {
        part = "goes to state";
        number = row->to;
    }
    if (part) {
        return gsys_fail_item(error, GSYS_ERR_NOT_FOUND, item, "row %u %s %u, which is not defined", item,
                              part, number);
    }
    if (row->from == GSYS_FSM_IDLE && row->to == GSYS_FSM_IDLE) {
        return gsys_fail_item(error, GSYS_ERR_ARGUMENT, item, "row %u goes from idle to idle", item);
    }
    if (row->reserved) return gsys_fail_item(error, GSYS_ERR_ARGUMENT, item, "row %u sets `reserved`", item);
    return GSYS_OK;
}

static void add_row(gsys_fsm *fsm, gsys_fsm_row row) {
    uint64_t key = fsm_row_key(row.from, row.signal);
    uint32_t added = fsm->rows.count, first = gsys_map_get(&fsm->first_rows, key);
    if (!row.user) row.user = fsm->user;
    gsys_array_push(&fsm->rows, (fsm_row){row, GSYS_NONE, added});
    if (first == GSYS_NONE) {
        gsys_map_put(&fsm->first_rows, key, added);
    } else {
        fsm->rows.data[fsm->rows.data[first].last].next = added;
        fsm->rows.data[first].last = added;
    }
}

gsys_result gsys_fsm_define_rows(gsys_fsm *fsm, const gsys_fsm_row *rows, uint32_t count, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, rows || count == 0 ? check_definable(fsm) : GSYS_ERR_ARGUMENT));
    for (uint32_t i = 0; i < count; i++) GSYS_TRY(check_row(fsm, &rows[i], i, error));
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(&fsm->base.env, &fsm->rows, count)));
    GSYS_TRY(gsys_fail_plain(error, gsys_map_reserve_extra(&fsm->base.env, &fsm->first_rows, count)));
    for (uint32_t i = 0; i < count; i++) add_row(fsm, rows[i]);
    return GSYS_OK;
}
