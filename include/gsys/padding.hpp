// Finding and zeroing the padding of a C++17 type. gsys.hpp includes this header.
//
// Message payloads, state machines' frames and blobs are saved and hashed as raw bytes, so uninitialised
// padding would cause a desync. Every call of gsys.hpp that takes such a value therefore zeroes its padding.
// gcc 11 and MSVC 19.29 can find the padding of any type, and clang that of a type without pointers, unions
// or bit-fields. A call with a type whose padding cannot be found does not compile. The unused bytes of a
// union are not padding: zero those yourself.
#ifndef GSYS_PADDING_HPP
#define GSYS_PADDING_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace gsys {

/// Specialise this as true for a type that has no padding, where the compiler cannot tell.
template <class T>
inline constexpr bool has_no_padding = std::has_unique_object_representations_v<T> || std::is_empty_v<T> ||
                                       std::is_same_v<T, float> || std::is_same_v<T, double>;

namespace detail {

template <class T>
struct bytes_of {
    alignas(T) unsigned char bytes[sizeof(T)];
};

#ifdef __has_builtin
#define GSYS_HAS_BUILTIN(name) __has_builtin(name)
#else
#define GSYS_HAS_BUILTIN(name) 0
#endif

template <class T, class = void>
struct padding {
#if GSYS_HAS_BUILTIN(__builtin_clear_padding)
    static constexpr bool is_known = true;
    static void clear(T *value) {
        __builtin_clear_padding(value);
    }
#elif defined(_MSC_VER) && _MSC_VER >= 1929 && !defined(__clang__)
    static constexpr bool is_known = true;
    static void clear(T *value) {
        __builtin_zero_non_value_bits(value);
    }
#else
    static constexpr bool is_known = false;
#endif
};

#if defined(__clang__) && !GSYS_HAS_BUILTIN(__builtin_clear_padding) && GSYS_HAS_BUILTIN(__builtin_bit_cast)
// In a constant expression, the bytes that a value leaves undefined are its padding.
template <class T>
constexpr bytes_of<T> value_mask() {
    const auto defined = __builtin_bit_cast(bytes_of<T>, __builtin_bit_cast(T, bytes_of<T>{}));
    bytes_of<T> mask{};
    for (size_t i = 0; i < sizeof(T); i++)
        mask.bytes[i] = __builtin_constant_p(defined.bytes[i] + 0) ? 0xFF : 0;
    return mask;
}

template <class T>
struct padding<T, std::enable_if_t<value_mask<T>().bytes[0] != 1>> {
    static constexpr bool is_known = true;
    static void clear(T *value) {
        static constexpr bytes_of<T> mask = value_mask<T>();
        auto *bytes = reinterpret_cast<unsigned char *>(value);
        for (size_t i = 0; i < sizeof(T); i++) bytes[i] = mask.bytes[i] ? bytes[i] : 0;
    }
};
#endif

#undef GSYS_HAS_BUILTIN

template <class T>
constexpr bool can_clear_padding() {
    if constexpr (has_no_padding<T> || !std::is_trivially_copyable_v<T>)
        return has_no_padding<T>;
    else
        return padding<T>::is_known;
}

} // namespace detail

/// Zeroes a value's padding, for passing it to a C function. Copying the value may undo that.
template <class T>
void clear_padding([[maybe_unused]] T &value) {
    static_assert(detail::can_clear_padding<T>(),
                  "this compiler cannot find the type's padding: fill the gaps with fields, and if need be "
                  "specialise gsys::has_no_padding");
    if constexpr (!has_no_padding<T> && detail::can_clear_padding<T>()) detail::padding<T>::clear(&value);
}

namespace detail {

// An empty struct's one byte has no value, and would make the hash nondeterministic.
template <class T>
inline constexpr uint32_t size_of = std::is_empty_v<T> ? 0 : sizeof(T);

// Calls `use` with the address of the value, or of a copy of it whose padding is zeroed.
template <class T, class Use>
auto with_clear_padding(const T &value, Use use) {
    if constexpr (has_no_padding<T>) {
        return use(static_cast<const void *>(&value));
    } else {
        bytes_of<T> copy;
        std::memcpy(copy.bytes, &value, sizeof value);
        clear_padding(*reinterpret_cast<T *>(copy.bytes));
        return use(static_cast<const void *>(copy.bytes));
    }
}

} // namespace detail

} // namespace gsys

#endif
