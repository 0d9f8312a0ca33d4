// Tries every public function, or those whose names contain the first argument:
//
//   - The valid call must succeed, which shows that each mutated value is really reached.
//   - Each of its allocations fails in turn. The call must return an error and leave the hash unchanged,
//     and a retry must give the normal outcome.
//   - Each call with a mutated value must return. If it fails, the hash must be unchanged. If it succeeds,
//     the game must be able to continue, save and load.
//   - After all the calls that fail, the game must continue just as if they had never been made.
//   - A function with an output must give the same output after a restore or a load. See restores.c.
//   - Every instance must pass its validator after every call.
//
// Trials run in a child process, so that a crash is reported by name and the rest still run.
#define _DEFAULT_SOURCE // NOLINT(*-reserved-*): for MAP_ANONYMOUS
#include "restores.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_MUTATIONS 2048
#define HANG_SECONDS 10 // of processor time, for one call and its ticks

// Shared with the child.
static struct progress {
    uint32_t function, first_mutation;
    bool is_mutating;
    uint32_t functions, valid, mutated, refused, failed_allocation_calls, restored, problems;
    char label[LABEL_SIZE];
} * progress;

static void report(const api_function *function, const char *problem) {
    printf("%s, form %u, with %s: %s\n", function->name, function->form, progress->label, problem);
    fflush(stdout);
    progress->problems++;
}

static void open_for(test_scene *scene, const api_function *function) {
    scene_open(scene, function->subsystem, function->form, function->traits & BARE);
    function->prepare(&(call_trial){.scene = scene});
}

static call_trial attempt(test_scene *scene, const api_function *function, uint32_t mutation,
                          uint64_t failing_allocation) {
    call_trial trial = {scene, function, mutation, .failing_allocation = failing_allocation,
                        .label = progress->label};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {HANG_SECONDS, 0}}, NULL);
    (function->inside ? function->inside : function->attempt)(&trial);
    free_arrays(&trial);
    town_validate(&scene->town);
    if (!trial.was_called) town_abort(function->name, "it was never called");
    return trial;
}

// Continues the game, and closes the scene. Returns a hash of the outcome.
static uint64_t finish_game(test_scene *scene, const api_function *function) {
    scene->town.allows_errors = true; // the call may have removed something, or moved the clock
    if (function->traits & BARE) scene->subsystem->fill(&scene->town);
    const char *problem = scene_round_trip(scene);
    scene_play(scene);
    if (!problem) problem = scene_round_trip(scene);
    if (problem) report(function, problem);
    uint64_t digest = mix_hash(town_hash(&scene->town), scene->town.callbacks);
    scene_close(scene);
    return digest;
}

static bool may_have_changed(const call_trial *trial) {
    bool was_rejected = trial->result == GSYS_ERR_ARGUMENT || trial->result == GSYS_ERR_TIME;
    if (trial->function->inside || ((trial->function->traits & PARTIAL) && !was_rejected)) return true;
    return trial->result == GSYS_OK && (trial->function->traits & CHANGES);
}

// A call may succeed despite a failed allocation, if the memory was only for a cache.
static void fail_each_allocation(const api_function *function, uint64_t count, uint64_t outcome) {
    for (uint64_t nth = 1; nth <= count; nth++, progress->failed_allocation_calls++) {
        test_scene scene;
        snprintf(progress->label, LABEL_SIZE, "allocation %d failing", (int)nth);
        open_for(&scene, function);
        uint64_t hash = town_hash(&scene.town);
        call_trial trial = attempt(&scene, function, VALID_CALL, nth);
        if (trial.result != GSYS_OK) {
            if (trial.result != GSYS_ERR_MEMORY) report(function, gsys_result_text(trial.result));
            if (!may_have_changed(&trial) && town_hash(&scene.town) != hash)
                report(function, "it failed, and changed the hash");
            if (attempt(&scene, function, VALID_CALL, 0).result != GSYS_OK)
                report(function, "it failed again");
        }
        if (finish_game(&scene, function) != outcome) report(function, "the game diverged");
    }
}

static void mutate_each_value(const api_function *function, uint32_t mutations, bool *was_rejected) {
    test_scene scene;
    open_for(&scene, function);
    uint64_t hash = town_hash(&scene.town);
    for (uint32_t mutation = progress->first_mutation; mutation < mutations; mutation++) {
        progress->first_mutation = mutation + 1;
        progress->mutated++;
        call_trial trial = attempt(&scene, function, mutation, 0);
        progress->refused += trial.result != GSYS_OK;
        if (trial.must_fail && trial.result == GSYS_OK && !(function->traits & TOLERANT))
            report(function, "it succeeded");
        if (!may_have_changed(&trial) && town_hash(&scene.town) == hash) {
            was_rejected[mutation] = trial.result != GSYS_OK && trial.result != GSYS_ERR_MEMORY;
            if (trial.result != GSYS_ERR_MEMORY) continue;
        } else if (!may_have_changed(&trial)) {
            report(function, "it changed the hash");
        }
        finish_game(&scene, function);
        open_for(&scene, function);
    }
    scene_close(&scene);
}

static void compare_across_restores(const api_function *function) {
    snprintf(progress->label, LABEL_SIZE, "valid arguments");
    const char *problem = check_restores(function);
    if (problem) report(function, problem);
    progress->restored++;
}

static void try_function(const api_function *function) {
    test_scene scene;
    bool was_rejected[MAX_MUTATIONS] = {0};
    snprintf(progress->label, LABEL_SIZE, "valid arguments");
    open_for(&scene, function);
    call_trial valid = attempt(&scene, function, VALID_CALL, 0);
    uint64_t outcome = finish_game(&scene, function);
    bool expects_answer = !(function->traits & ZERO);
    if (valid.result != GSYS_OK || valid.has_answer != expects_answer ||
        valid.mutation_count > MAX_MUTATIONS) {
        report(function,
               valid.result ? gsys_result_text(valid.result) : "a wrong answer, or too many mutations");
        return;
    }
    if (progress->first_mutation == 0) {
        progress->valid++;
        progress->functions += function->form == 0;
        if (!function->inside) fail_each_allocation(function, valid.allocations, outcome);
        if (function->traits & ANSWERS) compare_across_restores(function);
    }
    progress->is_mutating = true;
    mutate_each_value(function, valid.mutation_count, was_rejected);
    progress->is_mutating = false;

    open_for(&scene, function);
    for (uint32_t mutation = 0; mutation < valid.mutation_count; mutation++) {
        if (was_rejected[mutation]) attempt(&scene, function, mutation, 0);
    }
    snprintf(progress->label, LABEL_SIZE, "valid arguments after all that were refused");
    if (attempt(&scene, function, VALID_CALL, 0).result != GSYS_OK) report(function, "it failed");
    if (finish_game(&scene, function) != outcome) report(function, "the game diverged");
}

int main(int argc, char **argv) {
    const char *word = argc > 1 ? argv[1] : "";
    progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED) town_abort("mmap", "it failed");
    while (progress->function < function_count) {
        int status;
        pid_t child = fork();
        if (child == 0) {
            for (; progress->function < function_count; progress->function++, progress->first_mutation = 0) {
                if (strstr(functions[progress->function].name, word))
                    try_function(&functions[progress->function]);
            }
            return 0;
        }
        if (child < 0 || waitpid(child, &status, 0) < 0) town_abort("a child process", "it did not run");
        if (status == 0) break;
        if (progress->function == function_count) town_abort("the trials", "they failed as they ended");
        bool has_hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
        report(&functions[progress->function], has_hung ? "it hung" : "it crashed");
        if (!progress->is_mutating) {
            progress->function++;
            progress->first_mutation = 0;
        }
        progress->is_mutating = false;
    }
    printf("%u functions: %u valid calls, %u with a failed allocation, and %u mutated, of which %u failed\n",
           progress->functions, progress->valid, progress->failed_allocation_calls, progress->mutated,
           progress->refused);
    printf("%u valid calls were compared across restores and loads\n", progress->restored);
    return progress->problems > 0 || progress->valid == 0;
}
