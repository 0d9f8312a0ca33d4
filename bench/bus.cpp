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
    uint64_t a, b;
};

struct listener {
    uint64_t sum = 0;

    template <class Event>
    void receive(const Event &e) {
        sum += e.a + e.b;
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

// The peers are all header, so a host can force the whole of one inline, which the compiler alone would not.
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
        for (listener &l : listeners) l.sum = 0;
        double time = bench::seconds(
            [&] { How == inlining::forced ? run_frames_inlined(emit, flush) : run_frames(emit, flush); });
        uint64_t expected = messages + messages * (per_frame - topic_count) / 2;
        for (listener &l : listeners) bench::check(l.sum == expected, "a listener missed a message");
        return time / messages;
    };
}

void measure_peers(size_t listener_count) {
    namespace signals = boost::signals2;
    std::string suffix = "-" + std::to_string(listener_count);
    std::vector<listener> listeners(listener_count);
    bus_with_topics ours;
    entt::dispatcher dispatcher;
    using signal = signals::signal_type<void(const event<0> &),
                                        signals::keywords::mutex_type<signals::dummy_mutex>>::type;
    std::array<signal, topic_count> boosts;
    for (listener &l : listeners) {
        each_topic([&](auto topic) {
            bench::ok(gsys_bus_listen(ours.bus, ours.topics[topic], receive, &l, nullptr));
            dispatcher.sink<event<topic>>().template connect<&listener::receive<event<topic>>>(l);
            boosts[topic].connect([&l](const event<0> &e) { l.receive(e); });
        });
    }
    auto nothing = [] {};
    auto post = [bus = ours.bus, topics = ours.topics](size_t topic, auto e) {
        gsys_bus_post(bus, topics[topic], 0, 0, &e, sizeof e);
    };
    auto dispatch = [&] { bench::ok(gsys_bus_dispatch(ours.bus, nullptr)); };
    auto enqueue = [&](size_t, auto e) { dispatcher.enqueue<decltype(e)>(e.a, e.b); };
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
        auto send = [bus = ours.bus, topics = ours.topics](size_t topic, auto e) {
            gsys_bus_send(bus, topics[topic], 0, 0, &e, sizeof e);
        };
        auto trigger = [&](size_t, auto e) { dispatcher.trigger(decltype(e){e.a, e.b}); };
        auto emit = [&](size_t topic, auto e) { boosts[topic]({e.a, e.b}); };
        auto times = bench::medians(
            {
                contender<inlining::forced>(listeners, send, nothing),
                contender<inlining::forced>(listeners, trigger, nothing),
                contender<inlining::forced>(listeners, emit, nothing),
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
struct crowd {
    bus_with_topics ours;
    listener all;
    std::vector<uint64_t> targets;
    size_t first = 0;

    crowd(uint32_t subscribed, uint32_t addressed) {
        gsys_bus_subscription_desc desc{};
        desc.size = sizeof desc;
        desc.topic = ours.topics[0];
        desc.handler = receive;
        desc.user = &all;
        for (desc.target = 1; desc.target <= subscribed; desc.target++) {
            bench::ok(gsys_bus_subscribe(ours.bus, &desc, nullptr));
        }
        gsys_random random;
        gsys_random_seed(&random, 1, 0);
        targets.resize(messages * 50);
        for (uint64_t &target : targets)
            target = 1 + uint64_t{gsys_random_below(&random, addressed)} * (subscribed / addressed);
    }

    double operator()() {
        event<0> e{0, 1};
        all.sum = 0;
        first = (first + messages) % targets.size();
        double time = bench::seconds([&] {
            for (size_t i = 0; i < messages; i++) {
                gsys_bus_post(ours.bus, ours.topics[0], 0, targets[first + i], &e, sizeof e);
                if (i % per_frame == per_frame - 1) bench::ok(gsys_bus_dispatch(ours.bus, nullptr));
            }
        });
        bench::check(all.sum == messages, "a target missed a message");
        return time / messages;
    }
};

void measure_targets() {
    if (!bench::wanted("bus/targeted-100k-scattered")) return;
    crowd few(100, 100), many(100000, 100), scattered(100000, 100000);
    auto times = bench::medians({std::ref(few), std::ref(many), std::ref(scattered)}, runs);
    std::string among_100 = ", " + bench::time_text(times[0]) + " among 100";
    bench::row("bus/targeted-100k", times[1] / times[0],
               bench::time_text(times[1]) + " among 100,000" + among_100, bench::at_most(1.5));
    bench::row("bus/targeted-100k-scattered", times[2] / times[0],
               bench::time_text(times[2]) + " when all 100,000 get messages" + among_100);
}

} // namespace

int main() {
    measure_peers(1);
    measure_peers(8);
    measure_targets();
}
