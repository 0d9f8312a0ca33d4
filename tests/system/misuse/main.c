// Tries every public function, or those whose names hold the first argument:
//
//   - The valid call must succeed, so that a spoilt value is really reached.
//   - Each of its allocations is refused in turn: an error, the same hash, and then the same outcome on
//   retry.
//   - Each spoilt call must return. If it fails, the hash is as it was. If it succeeds, the game goes on,
//     and can be saved and loaded.
//   - After all the calls that fail, one scene must go on just as if they had never been made.
//   - A function with an output must answer the same after a restore or a load. See restores.c.
//
// Trials run in a child process, so that a crash is reported by name and the rest still run.
#define _DEFAULT_SOURCE // NOLINT(*-reserved-*): for MAP_ANONYMOUS
#include "restores.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_WAYS 2048
#define HANG_SECONDS 10 // of processor time, for one call and its ticks

// Shared with the child.
static struct progress {
    uint32_t function, first_way;
    bool is_spoiling;
    uint32_t functions, valid, spoilt, refused, starved, restored, faults;
    char label[LABEL_SIZE];
} * progress;

static void report(const function *f, const char *fault) {
    printf("%s, form %u, with %s: %s\n", f->name, f->form, progress->label, fault);
    fflush(stdout);
    progress->faults++;
}

static void open_for(scene *s, const function *f) {
    scene_open(s, f->district, f->form, f->traits & BARE);
    f->first(&(trial){.scene = s});
}

static trial attempt(scene *s, const function *f, uint32_t way, uint64_t refused_allocation) {
    trial t = {s, f, way, .refused_allocation = refused_allocation, .label = progress->label};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {HANG_SECONDS, 0}}, NULL);
    (f->inside ? f->inside : f->attempt)(&t);
    take_back_loans(&t);
    town_validate(&s->town);
    if (!t.was_called) town_fail(f->name, "it was never called");
    return t;
}

// Goes on with the game, and closes the scene. Gives a digest of how it went.
static uint64_t play_out(scene *s, const function *f) {
    s->town.is_lenient = true; // the call may have removed something, or moved the clock
    if (f->traits & BARE) s->district->fill(&s->town);
    const char *fault = scene_round_trip(s);
    scene_play(s);
    if (!fault) fault = scene_round_trip(s);
    if (fault) report(f, fault);
    uint64_t digest = fold(town_hash(&s->town), s->town.callbacks);
    scene_close(s);
    return digest;
}

static bool may_have_changed(const trial *t) {
    bool was_turned_away = t->result == GSYS_ERR_ARGUMENT || t->result == GSYS_ERR_TIME;
    if (t->function->inside || ((t->function->traits & PARTIAL) && !was_turned_away)) return true;
    return t->result == GSYS_OK && (t->function->traits & CHANGES);
}

// A call may do without the memory that it is refused, such as for a cache.
static void refuse_allocations(const function *f, uint64_t count, uint64_t outcome) {
    for (uint64_t nth = 1; nth <= count; nth++, progress->starved++) {
        scene s;
        snprintf(progress->label, LABEL_SIZE, "allocation %d refused", (int)nth);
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

static void spoil_each_value(const function *f, uint32_t ways, bool *is_refused) {
    scene s;
    open_for(&s, f);
    uint64_t hash = town_hash(&s.town);
    for (uint32_t way = progress->first_way; way < ways; way++) {
        progress->first_way = way + 1;
        progress->spoilt++;
        trial t = attempt(&s, f, way, 0);
        progress->refused += t.result != GSYS_OK;
        if (t.must_fail && t.result == GSYS_OK && !(f->traits & TOLERANT)) report(f, "it succeeded");
        if (!may_have_changed(&t) && town_hash(&s.town) == hash) {
            is_refused[way] = t.result != GSYS_OK && t.result != GSYS_ERR_MEMORY;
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
    const char *fault = check_restores(f);
    if (fault) report(f, fault);
    progress->restored++;
}

static void try_function(const function *f) {
    scene s;
    bool is_refused[MOST_WAYS] = {0};
    snprintf(progress->label, LABEL_SIZE, "valid arguments");
    open_for(&s, f);
    trial valid = attempt(&s, f, VALID_CALL, 0);
    uint64_t outcome = play_out(&s, f);
    if (valid.result != GSYS_OK || valid.has_answer == !!(f->traits & ZERO) || valid.offered > MOST_WAYS) {
        report(f, valid.result ? gsys_result_text(valid.result) : "a wrong answer, or too many ways");
        return;
    }
    if (progress->first_way == 0) {
        progress->valid++;
        progress->functions += f->form == 0;
        if (!f->inside) refuse_allocations(f, valid.allocations, outcome);
        if (f->traits & ANSWERS) compare_across_restores(f);
    }
    progress->is_spoiling = true;
    spoil_each_value(f, valid.offered, is_refused);
    progress->is_spoiling = false;

    open_for(&s, f);
    for (uint32_t way = 0; way < valid.offered; way++) {
        if (is_refused[way]) attempt(&s, f, way, 0);
    }
    snprintf(progress->label, LABEL_SIZE, "valid arguments after all that were refused");
    if (attempt(&s, f, VALID_CALL, 0).result != GSYS_OK) report(f, "it failed");
    if (play_out(&s, f) != outcome) report(f, "the game went another way");
}

int main(int argc, char **argv) {
    const char *word = argc > 1 ? argv[1] : "";
    progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED) town_fail("mmap", "it failed");
    while (progress->function < function_count) {
        int status;
        pid_t child = fork();
        if (child == 0) {
            for (; progress->function < function_count; progress->function++, progress->first_way = 0) {
                if (strstr(functions[progress->function].name, word))
                    try_function(&functions[progress->function]);
            }
            return 0;
        }
        if (child < 0 || waitpid(child, &status, 0) < 0) town_fail("a child process", "it did not run");
        if (status == 0) break;
        if (progress->function == function_count) town_fail("the trials", "they failed as they ended");
        bool has_hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
        report(&functions[progress->function], has_hung ? "it hung" : "it crashed");
        if (!progress->is_spoiling) progress->function++, progress->first_way = 0;
        progress->is_spoiling = false;
    }
    printf("%u functions: %u valid calls, %u with an allocation refused, and %u spoilt, of which %u failed\n",
           progress->functions, progress->valid, progress->starved, progress->spoilt, progress->refused);
    printf("%u valid calls were compared across restores and loads\n", progress->restored);
    return progress->faults > 0 || progress->valid == 0;
}
