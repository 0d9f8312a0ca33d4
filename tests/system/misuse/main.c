// Tries every public function, or those whose names hold the first argument:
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

static void report(const function *f, const char *problem) {
    printf("%s, form %u, with %s: %s\n", f->name, f->form, progress->label, problem);
    fflush(stdout);
    progress->problems++;
}

static void open_for(scene *s, const function *f) {
    scene_open(s, f->subsystem, f->form, f->traits & BARE);
    f->first(&(trial){.scene = s});
}

static trial attempt(scene *s, const function *f, uint32_t mutation, uint64_t failing_allocation) {
    trial t = {s, f, mutation, .failing_allocation = failing_allocation, .label = progress->label};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {HANG_SECONDS, 0}}, NULL);
    (f->inside ? f->inside : f->attempt)(&t);
    free_arrays(&t);
    town_validate(&s->town);
    if (!t.was_called) town_abort(f->name, "it was never called");
    return t;
}

// Continues the game, and closes the scene. Returns a hash of the outcome.
static uint64_t play_out(scene *s, const function *f) {
    s->town.allows_errors = true; // the call may have removed something, or moved the clock
    if (f->traits & BARE) s->subsystem->fill(&s->town);
    const char *problem = scene_round_trip(s);
    scene_play(s);
    if (!problem) problem = scene_round_trip(s);
    if (problem) report(f, problem);
    uint64_t digest = mix_hash(town_hash(&s->town), s->town.callbacks);
    scene_close(s);
    return digest;
}

static bool may_have_changed(const trial *t) {
    bool was_rejected = t->result == GSYS_ERR_ARGUMENT || t->result == GSYS_ERR_TIME;
    if (t->function->inside || ((t->function->traits & PARTIAL) && !was_rejected)) return true;
    return t->result == GSYS_OK && (t->function->traits & CHANGES);
}

// A call may succeed despite a failed allocation, if the memory was only for a cache.
static void fail_each_allocation(const function *f, uint64_t count, uint64_t outcome) {
    for (uint64_t nth = 1; nth <= count; nth++, progress->failed_allocation_calls++) {
        scene s;
        snprintf(progress->label, LABEL_SIZE, "allocation %d failing", (int)nth);
        open_for(&s, f);
        uint64_t hash = town_hash(&s.town);
        trial t = attempt(&s, f, VALID_CALL, nth);
        if (t.result != GSYS_OK) {
            if (t.result != GSYS_ERR_MEMORY) report(f, gsys_result_text(t.result));
            if (!may_have_changed(&t) && town_hash(&s.town) != hash)
                report(f, "it failed, and changed the hash");
            if (attempt(&s, f, VALID_CALL, 0).result != GSYS_OK) report(f, "it failed again");
        }
        if (play_out(&s, f) != outcome) report(f, "the game went another way");
    }
}

static void mutate_each_value(const function *f, uint32_t mutations, bool *was_rejected) {
    scene s;
    open_for(&s, f);
    uint64_t hash = town_hash(&s.town);
    for (uint32_t mutation = progress->first_mutation; mutation < mutations; mutation++) {
        progress->first_mutation = mutation + 1;
        progress->mutated++;
        trial t = attempt(&s, f, mutation, 0);
        progress->refused += t.result != GSYS_OK;
        if (t.must_fail && t.result == GSYS_OK && !(f->traits & TOLERANT)) report(f, "it succeeded");
        if (!may_have_changed(&t) && town_hash(&s.town) == hash) {
            was_rejected[mutation] = t.result != GSYS_OK && t.result != GSYS_ERR_MEMORY;
            if (t.result != GSYS_ERR_MEMORY) continue;
        } else if (!may_have_changed(&t)) {
            report(f, "it changed the hash");
        }
        play_out(&s, f);
        open_for(&s, f);
    }
    scene_close(&s);
}

static void compare_across_restores(const function *f) {
    snprintf(progress->label, LABEL_SIZE, "valid arguments");
    const char *problem = check_restores(f);
    if (problem) report(f, problem);
    progress->restored++;
}

static void try_function(const function *f) {
    scene s;
    bool was_rejected[MAX_MUTATIONS] = {0};
    snprintf(progress->label, LABEL_SIZE, "valid arguments");
    open_for(&s, f);
    trial valid = attempt(&s, f, VALID_CALL, 0);
    uint64_t outcome = play_out(&s, f);
    if (valid.result != GSYS_OK || valid.has_answer == !!(f->traits & ZERO) ||
        valid.offered > MAX_MUTATIONS) {
        report(f, valid.result ? gsys_result_text(valid.result) : "a wrong answer, or too many mutations");
        return;
    }
    if (progress->first_mutation == 0) {
        progress->valid++;
        progress->functions += f->form == 0;
        if (!f->inside) fail_each_allocation(f, valid.allocations, outcome);
        if (f->traits & ANSWERS) compare_across_restores(f);
    }
    progress->is_mutating = true;
    mutate_each_value(f, valid.offered, was_rejected);
    progress->is_mutating = false;

    open_for(&s, f);
    for (uint32_t mutation = 0; mutation < valid.offered; mutation++) {
        if (was_rejected[mutation]) attempt(&s, f, mutation, 0);
    }
    snprintf(progress->label, LABEL_SIZE, "valid arguments after all that were refused");
    if (attempt(&s, f, VALID_CALL, 0).result != GSYS_OK) report(f, "it failed");
    if (play_out(&s, f) != outcome) report(f, "the game went another way");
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
        if (!progress->is_mutating) progress->function++, progress->first_mutation = 0;
        progress->is_mutating = false;
    }
    printf("%u functions: %u valid calls, %u with a failed allocation, and %u mutated, of which %u failed\n",
           progress->functions, progress->valid, progress->failed_allocation_calls, progress->mutated,
           progress->refused);
    printf("%u valid calls were compared across restores and loads\n", progress->restored);
    return progress->problems > 0 || progress->valid == 0;
}
