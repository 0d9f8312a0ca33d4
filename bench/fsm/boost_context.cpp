// Boost.Context fibres on a timer wheel, with small stacks from one block and no guard pages.
#include "workload.hpp"

#include <boost/context/fiber.hpp>

#include <cstring>

namespace {

namespace context = boost::context;

// Enough to unwind on, and no multiple of a page, so that the tops of the stacks spread over the cache.
constexpr size_t stack_size = 8192 + 256;

struct preallocated_stack {
    char *top;

    context::stack_context allocate() const {
        context::stack_context stack;
        stack.size = stack_size;
        stack.sp = top;
        return stack;
    }
    void deallocate(context::stack_context &) const {}
};

struct fibres final : contender {
    std::unique_ptr<char[]> stacks;
    plain_wheel<context::fiber> wheel;
    uint32_t ticks = 0; // the wait of the fibre that has just run

    explicit fibres(workload given) : stacks(new char[stack_size * given.units]) {
        work = given;
        for (uint64_t id = 0; id < work.units; id++) {
            auto unit = [this, id](context::fiber &&scheduler) {
                for (uint32_t seed = seed_of(id);;) {
                    ticks = aim(seed);
                    scheduler = std::move(scheduler).resume();
                    ticks = fire(seed, id);
                    scheduler = std::move(scheduler).resume();
                }
                return std::move(scheduler);
            };
            wake(context::fiber(std::allocator_arg, preallocated_stack{&stacks[0] + stack_size * (id + 1)},
                                unit));
        }
    }

    void wake(context::fiber &&fibre) {
        context::fiber waiting = std::move(fibre).resume();
        wheel.set(now + ticks, std::move(waiting));
    }

    void tick() override {
        auto prefetch = [](const context::fiber &fibre) {
            const char *stack; // a fibre is its saved stack pointer
            std::memcpy(&stack, static_cast<const void *>(&fibre), sizeof stack);
            __builtin_prefetch(stack);
            __builtin_prefetch(stack + 64);
        };
        wheel.fire(
            ++now, [this](context::fiber &fibre) { wake(std::move(fibre)); }, prefetch);
    }
};

} // namespace

std::unique_ptr<contender> make_boost_context(workload work) {
    return std::make_unique<fibres>(work);
}
