// The peers that need nothing but the language: C++20 coroutines, and three ways of polling.
#include "workload.hpp"

#include <coroutine>
#include <cstddef>
#include <exception>
#include <memory_resource>

// Visible to other files, as in a game, so that the compiler cannot know all its classes.
struct behaviour {
    virtual ~behaviour() = default;
    virtual void update(contender &world, uint32_t tick) = 0;
};

namespace {

// ---- C++20 coroutines on a timer wheel ----

// When tuned, their frames are adjacent in an arena and are prefetched. Otherwise they come from `new`.
template <bool is_tuned>
struct cpp20 final : contender {
    std::pmr::monotonic_buffer_resource arena;
    plain_wheel<std::coroutine_handle<>> wheel;

    struct script {
        struct promise_type {
            static void *operator new(size_t size, cpp20 &world, uint64_t) {
                return is_tuned ? world.arena.allocate(size, 64) : ::operator new(size);
            }
            static void operator delete(void *frame) {
                if (!is_tuned) ::operator delete(frame);
            }
            script get_return_object() { return {}; }
            std::suspend_never initial_suspend() { return {}; }
            std::suspend_never final_suspend() noexcept { return {}; }
            void return_void() {}
            void unhandled_exception() { std::terminate(); }
        };
    };

    struct wait {
        cpp20 *world;
        uint32_t ticks;
        bool await_ready() const { return false; }
        void await_suspend(std::coroutine_handle<> unit) const { world->wheel.set(world->now + ticks, unit); }
        void await_resume() const {}
    };

    script unit(uint64_t id) {
        uint32_t seed = seed_of(id);
        for (;;) {
            co_await wait{this, aim(seed)};
            co_await wait{this, fire(seed, id)};
        }
    }

    explicit cpp20(workload given) {
        work = given;
        for (uint64_t id = 0; id < work.units; id++) unit(id);
    }

    ~cpp20() override {
        for (auto &bucket : wheel.buckets) {
            for (auto handle : bucket) handle.destroy();
        }
    }

    void tick() override {
        auto prefetch = [](std::coroutine_handle<> handle) {
            if (!is_tuned) return;
            __builtin_prefetch(handle.address());
            __builtin_prefetch(static_cast<char *>(handle.address()) + 64);
        };
        wheel.fire(
            ++now, [](std::coroutine_handle<> handle) { handle.resume(); }, prefetch);
    }
};

// ---- Polling ----

enum class phase : uint32_t {
    aiming,
    firing
};

// A switch for every unit on every tick, over one packed array. All waits share one case, so that the branch
// is well predicted.
struct flat_switch final : contender {
    enum class step : uint16_t {
        waiting,
        aim,
        fire
    };
    struct unit {
        step current, next;
        uint32_t ticks_left, seed;
    };
    std::vector<unit> units;

    explicit flat_switch(workload given) : units(given.units) {
        work = given;
        for (uint32_t id = 0; id < work.units; id++) {
            units[id].seed = seed_of(id);
            wait(units[id], aim(units[id].seed), step::fire);
        }
    }

    static void wait(unit &subject, uint32_t ticks, step next) {
        subject.ticks_left = ticks - 1;
        subject.next = next;
        subject.current = subject.ticks_left ? step::waiting : next;
    }

    void tick() override {
        unit *first = units.data();
        for (unit *subject = first, *end = first + units.size(); subject != end; subject++) {
            switch (subject->current) {
                [[likely]] case step::waiting : if (--subject->ticks_left == 0)
                                                    [[unlikely]] subject->current = subject->next;
                break;
            case step::aim: wait(*subject, aim(subject->seed), step::fire); break;
            case step::fire:
                wait(*subject, fire(subject->seed, static_cast<uint64_t>(subject - first)), step::aim);
                break;
            }
        }
    }
};

// A faster way to poll: the switch is reached only when a unit is due, and the others cost one read and one
// comparison.
struct deadline_scan final : contender {
    struct unit {
        uint32_t due;
        phase current;
        uint32_t seed;
    };
    std::vector<unit> units;

    explicit deadline_scan(workload given) : units(given.units) {
        work = given;
        for (uint32_t id = 0; id < work.units; id++) {
            units[id].seed = seed_of(id);
            units[id].due = aim(units[id].seed);
        }
    }

    void tick() override {
        auto tick = static_cast<uint32_t>(++now);
        unit *first = units.data();
        for (unit *subject = first, *end = first + units.size(); subject != end; subject++) {
            if (subject->due != tick) [[likely]] {
                continue;
            }
            switch (subject->current) {
            case phase::aiming:
                subject->due = tick + fire(subject->seed, static_cast<uint64_t>(subject - first));
                subject->current = phase::firing;
                break;
            case phase::firing:
                subject->due = tick + aim(subject->seed);
                subject->current = phase::aiming;
                break;
            }
        }
    }
};

struct shooter final : behaviour {
    uint32_t id, seed, due;
    phase current = phase::aiming;

    shooter(contender &world, uint32_t given) : id(given), seed(seed_of(given)), due(world.aim(seed)) {}

    void update(contender &world, uint32_t tick) override {
        if (due != tick) [[likely]] {
            return;
        }
        due = tick + (current == phase::aiming ? world.fire(seed, id) : world.aim(seed));
        current = current == phase::aiming ? phase::firing : phase::aiming;
    }
};

// The objects are all of one class and in the order of their addresses, which is the best case.
struct virtual_update final : contender {
    std::vector<shooter> shooters;
    std::vector<behaviour *> behaviours;

    explicit virtual_update(workload given) {
        work = given;
        shooters.reserve(work.units);
        for (uint32_t id = 0; id < work.units; id++) behaviours.push_back(&shooters.emplace_back(*this, id));
    }

    void tick() override {
        auto tick = static_cast<uint32_t>(++now);
        for (behaviour *unit : behaviours) unit->update(*this, tick);
    }
};

} // namespace

std::unique_ptr<contender> make_cpp20(workload work, bool is_tuned) {
    if (is_tuned) return std::make_unique<cpp20<true>>(work);
    return std::make_unique<cpp20<false>>(work);
}

std::unique_ptr<contender> make_flat_switch(workload work) {
    return std::make_unique<flat_switch>(work);
}

std::unique_ptr<contender> make_deadline_scan(workload work) {
    return std::make_unique<deadline_scan>(work);
}

std::unique_ptr<contender> make_virtual_update(workload work) {
    return std::make_unique<virtual_update>(work);
}
