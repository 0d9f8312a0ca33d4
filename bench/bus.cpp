// The bus against EnTT's dispatcher and Boost.Signals2, with 16-byte payloads.
#include "bench.hpp"

#include <gsys/bus.h>

#include <boost/signals2/dummy_mutex.hpp>
#include <boost/signals2/signal_type.hpp>
#include <entt/signal/dispatcher.hpp>

#include <array>
#include <utility>

namespace {

constexpr size_t topic_count = 8;
constexpr uint64_t per_frame = 1000, frames = 10, messages = per_frame * frames;
constexpr size_t runs = 301;

template <size_t Topic>
struct event {
    uint64_t first_word, second_word;
};

struct listener {
    uint64_t sum = 0;

    template <class Event>
    void receive(const Event &payload) {
        sum += payload.first_word + payload.second_word;
    }
};

gsys_result receive(void *user, const gsys_bus_message *message, uint64_t) {
    static_cast<listener *>(user)->receive(*static_cast<const event<0> *>(message->payload));
    return GSYS_OK;
}

// Calls `work` with each topic's number as a constant.
template <class Work>
void each_topic(Work work) {
    [&]<size_t... Topics>(std::index_sequence<Topics...>) {
        (work(std::integral_constant<size_t, Topics>{}), ...);
    }
    (std::make_index_sequence<topic_count>{});
}

struct bus_with_topics {
    gsys_bus *bus = nullptr;
    std::array<gsys_bus_topic, topic_count> topics{};

    bus_with_topics() {
        bench::ok(gsys_bus_create(nullptr, &bus));
        for (size_t i = 0; i < topic_count; i++) {
            bench::ok(gsys_bus_define_topic(bus, std::to_string(i).c_str(), &topics[i]));
        }
    }
    bus_with_topics(const bus_with_topics &) = delete;
    ~bus_with_topics() { gsys_bus_destroy(bus); }
};

template <class Emit, class Flush>
void run_frames(Emit emit, Flush flush) {
    for (uint64_t frame = 0; frame < frames; frame++) {
        for (uint64_t i = 0; i < per_frame; i += topic_count) {
            each_topic([&](auto topic) { emit(topic, event<topic>{i, 1}); });
        }
        flush();
    }
}

// The peers are header-only, so a host can force them inline entirely, which the compiler alone would not do.
enum class inlining {
    usual,
    forced
};

template <class Emit, class Flush>
[[gnu::flatten, gnu::noinline]] void run_frames_inlined(Emit emit, Flush flush) {
    run_frames(emit, flush);
}

// Each message goes to every listener; `emit` makes one, and `flush` ends a frame. Gives seconds a message.
template <inlining How, class Emit, class Flush>
std::function<double()> contender(std::vector<listener> &listeners, Emit emit, Flush flush) {
    return [&listeners, emit, flush] {
        for (listener &receiver : listeners) receiver.sum = 0;
        double time = bench::seconds(
            [&] { How == inlining::forced ? run_frames_inlined(emit, flush) : run_frames(emit, flush); });
        uint64_t expected = messages + messages * (per_frame - topic_count) / 2;
        for (listener &receiver : listeners)
            bench::check(receiver.sum == expected, "a listener missed a message");
        return time / messages;
    };
}

void measure_peers(size_t listener_count) {
    namespace signals = boost::signals2;
    std::string suffix = "-" + std::to_string(listener_count);
    std::vector<listener> listeners(listener_count);
    bus_with_topics gsys_side;
    entt::dispatcher dispatcher;
    using signal = signals::signal_type<void(const event<0> &),
                                        signals::keywords::mutex_type<signals::dummy_mutex>>::type;
    std::array<signal, topic_count> boost_signals;
    for (listener &receiver : listeners) {
        each_topic([&](auto topic) {
            bench::ok(gsys_bus_listen(gsys_side.bus, gsys_side.topics[topic], receive, &receiver, nullptr));
            dispatcher.sink<event<topic>>().template connect<&listener::receive<event<topic>>>(receiver);
            boost_signals[topic].connect([&receiver](const event<0> &payload) { receiver.receive(payload); });
        });
    }
    auto no_flush = [] {};
    auto post = [bus = gsys_side.bus, topics = gsys_side.topics](size_t topic, auto payload) {
        gsys_bus_post(bus, topics[topic], 0, 0, &payload, sizeof payload);
    };
    auto dispatch = [&] { bench::ok(gsys_bus_dispatch(gsys_side.bus, nullptr)); };
    auto enqueue = [&](size_t, auto payload) {
        dispatcher.enqueue<decltype(payload)>(payload.first_word, payload.second_word);
    };
    auto update = [&] { dispatcher.update(); };
    if (bench::wanted("bus/post-entt" + suffix + "-inlined")) {
        auto times = bench::medians(
            {
                contender<inlining::forced>(listeners, post, dispatch),
                contender<inlining::usual>(listeners, enqueue, update),
                contender<inlining::forced>(listeners, enqueue, update),
            },
            runs);
        bench::versus("bus/post-entt" + suffix, times[0], times[1], "entt::dispatcher", bench::at_least(1));
        bench::versus("bus/post-entt" + suffix + "-inlined", times[0], times[2],
                      "entt::dispatcher, inlined by force");
    }
    if (bench::wanted("bus/send-entt" + suffix) || bench::wanted("bus/send-signals2" + suffix)) {
        auto send = [bus = gsys_side.bus, topics = gsys_side.topics](size_t topic, auto payload) {
            gsys_bus_send(bus, topics[topic], 0, 0, &payload, sizeof payload);
        };
        auto trigger = [&](size_t, auto payload) {
            dispatcher.trigger(decltype(payload){payload.first_word, payload.second_word});
        };
        auto emit = [&](size_t topic, auto payload) {
            boost_signals[topic]({payload.first_word, payload.second_word});
        };
        auto times = bench::medians(
            {
                contender<inlining::forced>(listeners, send, no_flush),
                contender<inlining::forced>(listeners, trigger, no_flush),
                contender<inlining::forced>(listeners, emit, no_flush),
            },
            runs);
        bench::versus("bus/send-entt" + suffix, times[0], times[1], "EnTT's trigger, inlined by force",
                      bench::at_least(0.8));
        bench::versus("bus/send-signals2" + suffix, times[0], times[2], "Boost.Signals2, inlined by force",
                      bench::at_least(4));
    }
}

// One subscription for each of `subscribed` targets, all to one topic. Messages go at random to `addressed`
// of them.
struct targeted_subscribers {
    bus_with_topics gsys_side;
    listener receiver;
    std::vector<uint64_t> targets;
    size_t first = 0;

    targeted_subscribers(uint32_t subscribed, uint32_t addressed) {
        gsys_bus_subscription_desc desc{};
        desc.size = sizeof desc;
        desc.topic = gsys_side.topics[0];
        desc.handler = receive;
        desc.user = &receiver;
        for (desc.target = 1; desc.target <= subscribed; desc.target++) {
            bench::ok(gsys_bus_subscribe(gsys_side.bus, &desc, nullptr));
        }
        gsys_random random;
        gsys_random_seed(&random, 1, 0);
        targets.resize(messages * 50);
        for (uint64_t &target : targets)
            target = 1 + uint64_t{gsys_random_below(&random, addressed)} * (subscribed / addressed);
    }

    double operator()() {
        event<0> payload{0, 1};
        receiver.sum = 0;
        first = (first + messages) % targets.size();
        double time = bench::seconds([&] {
            for (size_t i = 0; i < messages; i++) {
                gsys_bus_post(gsys_side.bus, gsys_side.topics[0], 0, targets[first + i], &payload,
                              sizeof payload);
                if (i % per_frame == per_frame - 1) bench::ok(gsys_bus_dispatch(gsys_side.bus, nullptr));
            }
        });
        bench::check(receiver.sum == messages, "a target missed a message");
        return time / messages;
    }
};

void measure_targets() {
    if (!bench::wanted("bus/targeted-100k-scattered")) return;
    targeted_subscribers few(100, 100), many(100000, 100), scattered(100000, 100000);
    auto times = bench::medians({std::ref(few), std::ref(many), std::ref(scattered)}, runs);
    std::string among_100 = ", " + bench::time_text(times[0]) + " among 100";
    bench::row("bus/targeted-100k", times[1] / times[0],
               bench::time_text(times[1]) + " among 100,000" + among_100, bench::at_most(1.5));
    bench::row("bus/targeted-100k-scattered", times[2] / times[0],
               bench::time_text(times[2]) + " when all 100,000 get messages" + among_100);
}

// Prints the median time of `work`, in nanoseconds for each of its `count` operations.
template <class Work>
void time_row(const std::string &name, double count, const char *detail, Work work) {
    if (!bench::wanted(name)) return;
    double time = bench::medians({[&] { return bench::seconds(work); }}, runs)[0];
    bench::row(name, time / count * 1e9, detail);
}

void post_to_each_topic(const bus_with_topics &subject) {
    event<0> payload{0, 1};
    for (gsys_bus_topic topic : subject.topics)
        bench::ok(gsys_bus_post(subject.bus, topic, 0, 0, &payload, sizeof payload));
    bench::ok(gsys_bus_dispatch(subject.bus, nullptr));
}

// The work that the route cache must keep up with: listeners that come and go, and rollbacks.
void measure_changes() {
    bus_with_topics subject;
    std::vector<listener> listeners(500);
    std::vector<gsys_bus_subscription> handles(listeners.size());
    auto listen = [&](size_t i) {
        bench::ok(gsys_bus_listen(subject.bus, subject.topics[0], receive, &listeners[i], &handles[i]));
    };
    for (size_t i = 0; i < listeners.size(); i++) listen(i);
    size_t changed = 0;
    time_row("bus/resubscribe-ns", 1, "to replace one of 500 listeners, and deliver to all", [&] {
        changed = (changed + 137) % listeners.size();
        bench::ok(gsys_bus_unsubscribe(subject.bus, handles[changed]));
        listen(changed);
        post_to_each_topic(subject);
    });

    gsys_checkpoint *checkpoint = nullptr;
    gsys_part part{.name = "bus", .instance = gsys_bus_instance(subject.bus)};
    bench::ok(gsys_checkpoint_create(nullptr, &checkpoint));
    bench::ok(gsys_checkpoint_take(checkpoint, &part, 1));
    time_row("bus/restore-ns", 1, "to restore a checkpoint, and deliver to 500 listeners", [&] {
        bench::ok(gsys_checkpoint_restore(checkpoint));
        post_to_each_topic(subject);
    });
    gsys_checkpoint_destroy(checkpoint);
}

void measure_outbox() {
    bus_with_topics subject;
    listener receiver;
    gsys_bus_outbox *outbox = nullptr;
    bench::ok(gsys_bus_listen(subject.bus, subject.topics[0], receive, &receiver, nullptr));
    bench::ok(gsys_bus_add_outbox(subject.bus, 1 << 16, &outbox));
    time_row("bus/outbox-ns", per_frame, "to post to an outbox, merge and deliver, 1,000 at a time", [&] {
        for (uint64_t key = 0; key < per_frame; key++) {
            event<0> payload{key, 1};
            bench::ok(gsys_bus_outbox_post(outbox, key, subject.topics[0], 0, 0, &payload, sizeof payload));
        }
        bench::ok(gsys_bus_merge(subject.bus));
        bench::ok(gsys_bus_dispatch(subject.bus, nullptr));
    });
}

} // namespace

int main() {
    measure_peers(1);
    measure_peers(8);
    measure_targets();
    measure_changes();
    measure_outbox();
}
