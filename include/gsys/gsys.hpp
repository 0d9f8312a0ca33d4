// A header-only C++17 wrapper: RAII owners of instances, type-safe handles, ranges, lambdas as callbacks, and
// typed messages.
//
// An owner converts to its C pointer and a handle converts to its number, so you can pass either to any C
// function. Only the calls of a game's main loop have a method here. The C headers give the contracts.
//
// Nothing here throws, or needs exceptions or RTTI. A lambda that lets an exception out ends the program
// through std::terminate, because C code lies between it and any `catch`: catch inside the lambda.
#ifndef GSYS_HPP
#define GSYS_HPP

#include "gsys.h"
#include "padding.hpp"

#include <cstring>
#include <exception>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

namespace gsys {

// ---- Values ----

/// A call's output value together with its result code. After a failure the value is zero.
template <class T>
struct [[nodiscard]] result {
    gsys_result code = GSYS_OK;
    T value{};

    explicit operator bool() const { return code == GSYS_OK; }
    const T &operator*() const & { return value; }
    T operator*() && { return std::move(value); }
};

/// A type-safe handle: handles of different kinds do not convert to each other. Make one from an event's
/// number with braces: gsys::object{n}.
template <class Kind>
struct handle {
    uint64_t raw = 0;

    handle() = default;
    constexpr explicit handle(uint64_t number) : raw(number) {}
    template <class Other>
    handle(handle<Other>) = delete;
    constexpr operator uint64_t() const { return raw; }
};

using object = handle<struct object_kind>;
using tag = handle<struct tag_kind>;
using agent = handle<struct agent_kind>;
using machine = handle<struct machine_kind>;
using sleeper = handle<struct sleeper_kind>;
using observer = handle<struct observer_kind>;
using delay = handle<struct delay_kind>;
using obstacle = handle<struct obstacle_kind>;
using focus = handle<struct focus_kind>;
using request = handle<struct request_kind>;

/// A descriptor with its size set, and otherwise as given: gsys::sized<gsys_host>() has all defaults.
template <class Desc>
Desc sized(Desc desc = {}) {
    desc.size = sizeof desc;
    return desc;
}

/// A gsys_span as a range of T.
template <class T>
struct span : gsys_span {
    struct iterator {
        const char *at;
        uint32_t stride;

        const T &operator*() const { return *static_cast<const T *>(static_cast<const void *>(at)); }
        iterator &operator++() { return at += stride, *this; }
        bool operator!=(const iterator &other) const { return at != other.at; }
    };

    iterator begin() const { return {static_cast<const char *>(data), stride}; }
    iterator end() const { return {static_cast<const char *>(data) + size_t{count} * stride, stride}; }
    const T &operator[](uint32_t i) const { return *GSYS_SPAN_AT(T, *this, i); }
};

// ---- Lambdas ----

/// Makes a lambda the target of any C callback and its user pointer. The lambda must outlive the callback's
/// use: gsys::bind(query.filter, query.user, is_hostile).
template <class Lambda, class Result, class... Arguments>
void bind(Result (*&function)(void *, Arguments...), void *&user, Lambda &lambda) {
    user = const_cast<void *>(static_cast<const void *>(&lambda));
    function = [](void *self, Arguments... arguments) noexcept -> Result {
        return (*static_cast<Lambda *>(self))(arguments...);
    };
}

namespace detail {

// A reference-counted lambda on the heap. The references are its owner's list, a subscription, and any call
// of the lambda in progress, so a handler can safely end its own subscription.
struct closure {
    closure *next = nullptr;
    closure **back = nullptr; // the link that points to this closure, or null if it is not in a list
    uint32_t reference_count = 1;

    virtual ~closure() = default;

    void release() {
        if (--reference_count == 0) delete this;
    }

    void unlist() {
        if ((*back = next) != nullptr) next->back = back;
        back = nullptr;
        release();
    }
};

template <class Lambda>
struct closure_of final : closure {
    explicit closure_of(Lambda &&from) : lambda(std::move(from)) {}
    Lambda lambda;
};

} // namespace detail

// ---- Owners ----

/// Owns one instance, and can be moved. If creation failed, the owner is null, and every call on it fails.
/// Destroying or assigning to an owner inside one of its own callbacks ends the program through
/// std::terminate.
template <class T, class Desc, gsys_result (*Create)(const Desc *, T **), gsys_result (*Destroy)(T *)>
class owner {
public:
    owner() { create_result = Create(nullptr, &raw); }
    explicit owner(Desc desc) { create_result = Create(&(desc = sized(desc)), &raw); }
    explicit owner(const gsys_host *host) : owner(with_host(host)) {}
    owner(owner &&other) noexcept { swap(other); }
    owner &operator=(owner &&other) noexcept { return owner(std::move(other)).swap(*this), *this; }

    ~owner() {
        if (Destroy(raw) == GSYS_ERR_BUSY)
            std::terminate(); // before the lambdas go: exit handlers may call them
        // All closures are unlinked before any is freed, since a lambda may hold a subscription.
        for (detail::closure *each = closures; each; each = each->next) each->back = nullptr;
        while (closures) std::exchange(closures, closures->next)->release();
    }

    operator T *() const { return raw; }

    /// The result of creating the instance, which explains a null owner.
    gsys_result status() const { return create_result; }

    /// gsys::bind, with a copy of the lambda that lives as long as the instance. The copy is allocated with
    /// `new`.
    template <class Function, class Lambda>
    gsys_result bind(Function *&function, void *&user, Lambda lambda) {
        auto *closure = keep(std::move(lambda));
        if (closure) gsys::bind(function, user, closure->lambda);
        return closure ? GSYS_OK : GSYS_ERR_MEMORY;
    }

protected:
    template <class Lambda>
    detail::closure_of<Lambda> *keep(Lambda lambda) {
        auto *closure = new (std::nothrow) detail::closure_of<Lambda>(std::move(lambda));
        if (!closure) return nullptr;
        if ((closure->next = closures) != nullptr) closures->back = &closure->next;
        *(closure->back = &closures) = closure;
        return closure;
    }

    // Calls a C function whose last argument is an output.
    template <class Handle, class Function, class... Arguments>
    result<Handle> make(Function function, Arguments... arguments) const {
        uint64_t number = 0;
        gsys_result code = function(raw, arguments..., &number);
        return {code, Handle{code == GSYS_OK ? number : 0}};
    }

    template <class Item>
    span<Item> view(gsys_result (*function)(const T *, gsys_span *)) const {
        span<Item> items{};
        function(raw, &items);
        return items;
    }

    T *raw = nullptr;

private:
    static Desc with_host(const gsys_host *host) {
        Desc desc{};
        desc.host = host;
        return desc;
    }

    void swap(owner &other) {
        std::swap(raw, other.raw);
        std::swap(create_result, other.create_result);
        std::swap(closures, other.closures);
        if (closures) closures->back = &closures;
        if (other.closures) other.closures->back = &other.closures;
    }

    gsys_result create_result = GSYS_ERR_STATE;
    detail::closure *closures = nullptr;
};

#define GSYS_OWNER(name) owner<gsys_##name, gsys_##name##_desc, gsys_##name##_create, gsys_##name##_destroy>

using pool = GSYS_OWNER(pool);
using profiler = GSYS_OWNER(profiler);
using checkpoint = GSYS_OWNER(checkpoint);
using sort = GSYS_OWNER(sort);
using trace = GSYS_OWNER(trace);
using memory_store = GSYS_OWNER(grid_memory_store);
using grid_thread = GSYS_OWNER(grid_thread);

struct blob : GSYS_OWNER(blob) {
    using owner::owner;

    template <class T>
    gsys_result set(const T &value, uint32_t version = 0) {
        static_assert(std::is_trivially_copyable_v<T>, "a blob is copied, and saved, as plain bytes");
        static_assert(alignof(T) <= 16, "a blob is aligned to 16 bytes");
        gsys_result code = gsys_blob_set(raw, &value, detail::size_of<T>, version);
        if (code == GSYS_OK && !std::is_empty_v<T>)
            clear_padding(*static_cast<T *>(const_cast<void *>(gsys_blob_get(raw, nullptr, nullptr))));
        return code;
    }
};

/// A profiler zone that ends with its scope.
class zone {
public:
    zone(gsys_profiler *in, const char *name) : raw(in) { gsys_profiler_begin(raw, name); }
    zone(const zone &) = delete;
    zone &operator=(const zone &) = delete;
    ~zone() { gsys_profiler_end(raw); }

private:
    gsys_profiler *raw;
};

// ---- Index ----

struct index : GSYS_OWNER(index) {
    using owner::owner;

    result<object> add(uint64_t id) { return make<object>(gsys_index_add, id); }
    gsys_result remove(object o) { return gsys_index_remove(raw, o); }
    uint64_t id(object o) const { return gsys_index_id(raw, o); }
    result<gsys::tag> define_tag(const char *name) { return make<gsys::tag>(gsys_index_define_tag, name); }
    gsys_result tag(object o, gsys::tag t) { return gsys_index_tag(raw, o, t); }
    gsys_result untag(object o, gsys::tag t) { return gsys_index_untag(raw, o, t); }
    bool has(object o, gsys::tag t) const { return gsys_index_has(raw, o, t) != 0; }
    gsys_result update(uint64_t now) { return gsys_index_update(raw, now); }
    span<gsys_index_event> events() const { return view<gsys_index_event>(gsys_index_events); }
};

/// A range over the objects that have all of one set of tags, any of a second, and none of a third. The
/// loop's body may change the index. A query that is reused allocates only the first time. Nested loops need
/// a query each.
///
///     for (gsys::object o : gsys::query(index, {enemy}, {}, {dead})) ...
class query {
public:
    using tags = std::initializer_list<tag>;

    query(const gsys_index *in, tags all, tags any = {}, tags none = {}, const gsys_host *host = nullptr)
        : queried_index(in), c_iterator(host) {
        uint32_t used = 0;
        auto copy = [&](tags from, const gsys_tag *&first, uint32_t &count) {
            first = terms + used;
            count = static_cast<uint32_t>(from.size()); // the library refuses too many before it reads any
            for (tag t : from) {
                if (used < GSYS_INDEX_MAX_TERMS) terms[used++] = t;
            }
        };
        copy(all, c_query.all, c_query.all_count);
        copy(any, c_query.any, c_query.any_count);
        copy(none, c_query.none, c_query.none_count);
    }
    query(const query &) = delete;
    query &operator=(const query &) = delete;

    struct iterator {
        query *of;
        object at;

        object operator*() const { return at; }
        iterator &operator++() {
            return at = object{gsys_index_next(of->queried_index, of->c_iterator)}, *this;
        }
        bool operator!=(const iterator &other) const { return at.raw != other.at.raw; }
    };

    iterator begin() {
        start_result =
            c_iterator ? gsys_index_iterate(queried_index, &c_query, c_iterator) : c_iterator.status();
        return ++iterator{this, {}};
    }
    iterator end() { return {this, {}}; }

    /// The result of starting the last loop. A loop that failed to start is empty.
    gsys_result status() const { return start_result; }
    operator const gsys_index_query *() const { return &c_query; }

private:
    const gsys_index *queried_index;
    GSYS_OWNER(index_iterator) c_iterator;
    gsys_result start_result = GSYS_OK;
    gsys_index_query c_query = sized<gsys_index_query>();
    gsys_tag terms[GSYS_INDEX_MAX_TERMS];
};

// ---- Bus ----

/// A topic whose messages carry a Payload.
template <class Payload>
struct topic {
    static_assert(std::is_trivially_copyable_v<Payload>, "a payload is copied, and saved, as plain bytes");
    using payload = Payload;
    gsys_bus_topic raw = 0;

    constexpr operator gsys_bus_topic() const { return raw; }
};

/// Unsubscribes when it goes out of scope. It may be destroyed inside its own handler, and may outlive its
/// bus. If a new subscription has replaced it after a rollback, destroying it does nothing.
class subscription {
public:
    subscription() = default;
    subscription(subscription &&other) noexcept { *this = std::move(other); }
    ~subscription() { reset(); }

    subscription &operator=(subscription &&other) noexcept {
        if (this == &other) return *this;
        reset();
        in = other.in;
        raw = other.raw;
        handler_closure = std::exchange(other.handler_closure, nullptr);
        return *this;
    }

    void reset() {
        if (handler_closure && handler_closure->back) {
            gsys_bus_unsubscribe(in, raw);
            handler_closure->unlist();
        }
        detach();
    }

    /// Leaves the handler subscribed for as long as the bus lives.
    void detach() {
        if (handler_closure) std::exchange(handler_closure, nullptr)->release();
    }

private:
    friend struct bus;
    gsys_bus *in = nullptr;
    gsys_bus_subscription raw = 0;
    detail::closure *handler_closure = nullptr;
};

struct bus : GSYS_OWNER(bus) {
    using owner::owner;

    /// Declares the payload's size too, as gsys_bus_set_payload_size does. So a topic has one type.
    template <class Payload>
    result<topic<Payload>> define_topic(const char *name) {
        gsys_bus_topic number = 0;
        gsys_result code = gsys_bus_define_topic(raw, name, &number);
        if (code == GSYS_OK) code = gsys_bus_set_payload_size(raw, number, detail::size_of<Payload>);
        return {code, {code == GSYS_OK ? number : 0}};
    }

    /// `handler` takes the payload, and optionally the gsys_bus_message after it. It returns void or a
    /// handler's result. `desc` can give a priority, a target or flags. A lambda has no name, so the
    /// subscription is not saved, and survives a load and a restore.
    ///
    /// Replaying ticks after a rollback does not subscribe twice. After a restore, this call replaces a
    /// subscription that was made since the checkpoint from the same lambda expression and `desc`, with equal
    /// captures. If the captures cannot be compared as bytes (a std::string, for example), it replaces one
    /// that was made in the same tick. If `desc.key` is set, the key is compared instead of the captures or
    /// the tick.
    template <class Payload, class Handler>
    result<subscription> subscribe(topic<Payload> to, Handler handler, gsys_bus_subscription_desc desc = {}) {
        result<subscription> made;
        made.code = gsys_bus_set_payload_size(raw, to, detail::size_of<Payload>);
        if (!made) return made;
        if (!desc.key) desc.key = key_of(handler);
        auto *closure = keep(std::move(handler));
        if (!closure) return {GSYS_ERR_MEMORY, {}};
        void *replaced = nullptr;
        desc.topic = to;
        desc.handler = deliver<Payload, Handler>;
        desc.user = static_cast<detail::closure *>(closure);
        desc.replaced_user = &replaced;
        made.code = gsys_bus_subscribe(raw, &(desc = sized(desc)), &made.value.raw);
        made.value.in = raw;
        made.value.handler_closure = closure;
        closure->reference_count++;
        if (!made) made.value.reset();
        if (replaced) static_cast<detail::closure *>(replaced)->unlist();
        return made;
    }

    /// `send` delivers at once and never saves its payload, so it may be of a type whose padding cannot be
    /// found.
    template <class P>
    gsys_result send(topic<P> to, const typename topic<P>::payload &payload, uint64_t sender = 0,
                     uint64_t target = 0) {
        auto call = [&](const void *bytes) {
            return gsys_bus_send(raw, to, sender, target, bytes, detail::size_of<P>);
        };
        if constexpr (detail::can_clear_padding<P>())
            return detail::with_clear_padding(payload, call);
        else
            return call(&payload);
    }

    template <class P>
    gsys_result post(topic<P> to, const typename topic<P>::payload &payload, uint64_t sender = 0,
                     uint64_t target = 0) {
        return detail::with_clear_padding(payload, [&](const void *bytes) {
            return gsys_bus_post(raw, to, sender, target, bytes, detail::size_of<P>);
        });
    }

    template <class P>
    result<delay> post_after(uint32_t ticks, topic<P> to, const typename topic<P>::payload &payload,
                             uint64_t sender = 0, uint64_t target = 0) {
        return detail::with_clear_padding(payload, [&](const void *bytes) {
            return make<delay>(gsys_bus_post_after, ticks, to, sender, target, bytes, detail::size_of<P>);
        });
    }

    gsys_result cancel(delay d) { return gsys_bus_cancel(raw, d); }
    gsys_result dispatch(gsys_error *error = nullptr) { return gsys_bus_dispatch(raw, error); }
    gsys_result update(uint64_t now, gsys_error *error = nullptr) { return gsys_bus_update(raw, now, error); }

private:
    // The lambda's type is compared through `deliver`. Never 0, which would select the closure's address.
    template <class Handler>
    uint64_t key_of(const Handler &handler) const {
        if constexpr (detail::can_clear_padding<Handler>()) {
            auto hash = [](const void *bytes) { return gsys_hash_bytes(bytes, detail::size_of<Handler>, 0); };
            return detail::with_clear_padding(handler, hash) | 1;
        } else {
            return gsys_bus_now(raw) << 1 | 1;
        }
    }

    template <class Payload, class Handler>
    static gsys_result deliver(void *user, const gsys_bus_message *message, uint64_t) noexcept {
        Payload payload{};
        if (!std::is_empty_v<Payload>)
            std::memcpy(static_cast<void *>(&payload), message->payload, sizeof payload);
        auto *closure = static_cast<detail::closure_of<Handler> *>(static_cast<detail::closure *>(user));
        auto call = [&] {
            if constexpr (std::is_invocable_v<Handler &, const Payload &>)
                return closure->lambda(payload);
            else
                return closure->lambda(payload, *message);
        };
        gsys_result code = GSYS_OK;
        closure->reference_count++;
        if constexpr (std::is_void_v<decltype(call())>)
            call();
        else
            code = call();
        closure->release();
        return code;
    }
};

// ---- State machines and utility AI ----

/// A state whose frame is a Frame.
template <class Frame>
struct state {
    uint32_t raw = 0;

    constexpr operator uint32_t() const { return raw; }
};

struct fsm : GSYS_OWNER(fsm) {
    using owner::owner;

    /// `script` takes the gsys_fsm_run and a Frame &, and is written with the macros of fsm.h. `desc` can
    /// give a version, and hooks with their `user`. The frame's padding is zeroed whenever the script
    /// returns.
    template <class Frame, class Script>
    result<state<Frame>> define_state(uint32_t number, const char *name, Script script,
                                      gsys_fsm_state_desc desc = {}) {
        static_assert(std::is_trivially_copyable_v<Frame>, "a frame is moved, and saved, as plain bytes");
        using code_type = state_code<Frame, Script>;
        auto *closure = keep(code_type{std::move(script), desc.exit, desc.migrate, desc.user});
        if (!closure) return {GSYS_ERR_MEMORY, {}};
        desc.name = name;
        desc.frame_size = detail::size_of<Frame>;
        desc.run = code_type::run;
        if (desc.exit) desc.exit = code_type::exit;
        if (desc.migrate) desc.migrate = code_type::migrate;
        desc.user = &closure->lambda;
        gsys_result code = gsys_fsm_define_state(raw, number, &(desc = sized(desc)));
        return {code, {code == GSYS_OK ? number : 0}};
    }

    template <class Frame>
    gsys_result order(machine m, state<Frame> s, const std::decay_t<Frame> &arguments = {},
                      uint32_t mode = GSYS_FSM_REPLACE) {
        return detail::with_clear_padding(arguments, [&](const void *bytes) {
            return gsys_fsm_order(raw, m, mode, s, bytes, detail::size_of<Frame>);
        });
    }

    result<machine> add(uint64_t id) { return make<machine>(gsys_fsm_add, id); }
    gsys_result remove(machine m) { return gsys_fsm_remove(raw, m); }
    gsys_result stop(machine m) { return gsys_fsm_stop(raw, m); }
    gsys_result pause(machine m) { return gsys_fsm_pause(raw, m); }
    gsys_result resume(machine m) { return gsys_fsm_resume(raw, m); }
    gsys_result signal(machine m, uint32_t s, uint64_t value = 0) {
        return gsys_fsm_signal(raw, m, s, value);
    }
    gsys_result update(uint64_t now, gsys_error *error = nullptr) { return gsys_fsm_update(raw, now, error); }
    span<gsys_fsm_event> events() const { return view<gsys_fsm_event>(gsys_fsm_events); }

private:
    // A state has only one user pointer, which points to this struct.
    template <class Frame, class Script>
    struct state_code {
        Script script;
        gsys_fsm_exit_fn *exit_hook;
        gsys_fsm_migrate_fn *migrate_hook;
        void *hook_user;

        static gsys_fsm_step run(void *user, const gsys_fsm_run *running) noexcept {
            Frame none{};
            Frame &frame = std::is_empty_v<Frame> ? none : *static_cast<Frame *>(running->frame);
            gsys_fsm_step step = static_cast<state_code *>(user)->script(running, frame);
            clear_padding(frame);
            return step;
        }

        static void exit(void *user, const gsys_fsm_run *running) noexcept {
            auto *self = static_cast<state_code *>(user);
            self->exit_hook(self->hook_user, running);
        }

        static gsys_result migrate(void *user, gsys_fsm_migration *migration) noexcept {
            auto *self = static_cast<state_code *>(user);
            gsys_result code = self->migrate_hook(self->hook_user, migration);
            if (!std::is_empty_v<Frame>) clear_padding(*static_cast<Frame *>(migration->frame));
            return code;
        }
    };
};

struct utility : GSYS_OWNER(utility) {
    using owner::owner;

    result<agent> add(uint32_t brain, uint64_t id) { return make<agent>(gsys_utility_add, brain, id); }
    gsys_result remove(agent a) { return gsys_utility_remove(raw, a); }
    gsys_result finish(agent a) { return gsys_utility_finish(raw, a); }
    gsys_result update(uint64_t now) { return gsys_utility_update(raw, now); }
    span<gsys_utility_event> events() const { return view<gsys_utility_event>(gsys_utility_events); }
};

// ---- Sleep ----

struct sleep : GSYS_OWNER(sleep) {
    using owner::owner;

    result<sleeper> add(gsys_sleep_entity_desc desc) {
        return make<sleeper>(gsys_sleep_add, &(desc = sized(desc)));
    }
    result<observer> add_observer(gsys_sleep_observer_desc desc) {
        return make<observer>(gsys_sleep_add_observer, &(desc = sized(desc)));
    }
    gsys_result remove(sleeper s) { return gsys_sleep_remove(raw, s); }
    gsys_result remove(observer o) { return gsys_sleep_remove_observer(raw, o); }
    gsys_result move(sleeper s, const double (&to)[3]) { return gsys_sleep_move(raw, s, to); }
    gsys_result move(observer o, const double (&to)[3]) { return gsys_sleep_move_observer(raw, o, to); }
    gsys_result wake(sleeper s, uint32_t ticks) { return gsys_sleep_wake(raw, s, ticks); }
    bool is_awake(sleeper s) const { return gsys_sleep_is_awake(raw, s) != 0; }
    gsys_result update(uint64_t now) { return gsys_sleep_update(raw, now); }
    span<gsys_sleep_event> events() const { return view<gsys_sleep_event>(gsys_sleep_events); }
    span<gsys_sleep_turn> due() const { return view<gsys_sleep_turn>(gsys_sleep_due); }
};

// ---- The grid and its paths ----

struct grid : GSYS_OWNER(grid) {
    using owner::owner;

    result<obstacle> add_obstacle(const gsys_grid_box &box) {
        return make<obstacle>(gsys_grid_add_obstacle, &box);
    }
    result<focus> add_focus(int32_t x, int32_t y, uint32_t radius) {
        return make<focus>(gsys_grid_add_focus, x, y, radius);
    }
    gsys_result remove(obstacle o) { return gsys_grid_remove_obstacle(raw, o); }
    gsys_result remove(focus f) { return gsys_grid_remove_focus(raw, f); }
    gsys_result move(focus f, int32_t x, int32_t y) { return gsys_grid_move_focus(raw, f, x, y); }
    gsys_result update(uint64_t now, gsys_error *error = nullptr) {
        return gsys_grid_update(raw, now, error);
    }
    span<gsys_grid_event> events() const { return view<gsys_grid_event>(gsys_grid_events); }
};

struct paths : GSYS_OWNER(paths) {
    using owner::owner;

    result<request> add_request(gsys_paths_query q) {
        return make<request>(gsys_paths_add_request, &(q = sized(q)));
    }
    gsys_result remove(request r) { return gsys_paths_remove_request(raw, r); }
    gsys_result update(uint64_t now) { return gsys_paths_update(raw, now); }
    span<gsys_paths_event> events() const { return view<gsys_paths_event>(gsys_paths_events); }
};

// ---- Triggers and encounters ----

struct trigger : GSYS_OWNER(trigger) {
    using owner::owner;

    gsys_result update(uint64_t now, gsys_error *error = nullptr) {
        return gsys_trigger_update(raw, now, error);
    }
    span<gsys_trigger_event> events() const { return view<gsys_trigger_event>(gsys_trigger_events); }
};

struct encounter : GSYS_OWNER(encounter) {
    using owner::owner;

    gsys_result move(object unit, double x, double y) { return gsys_encounter_move(raw, unit, x, y); }
    gsys_result remove(object unit, uint32_t how) { return gsys_encounter_remove(raw, unit, how); }
    gsys_result update(uint64_t now, gsys_error *error = nullptr) {
        return gsys_encounter_update(raw, now, error);
    }
    span<gsys_encounter_event> events() const { return view<gsys_encounter_event>(gsys_encounter_events); }
};

#undef GSYS_OWNER

} // namespace gsys

#endif
