// GSYS_FSM_SET, which initialises a state's frame and zeroes its padding. fsm.h includes this header.
//
// Frames are saved and hashed as plain bytes, but an ordinary initialiser leaves stack garbage in a struct's
// padding, which would make equal games hash differently. So the frame is first zeroed, and then initialised
// field by field. If one of the values is itself a struct, its padding is copied too, and is cleared
// afterwards: by __builtin_clear_padding where that exists, and under clang by a mask of the type's padding.
#ifndef GSYS_FSM_FRAME_H
#define GSYS_FSM_FRAME_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Initialises a `type` from the remaining arguments, zeroes its padding, and copies it to `frame`. Each
/// argument is evaluated once. Use it to build the arguments of an order or a goto, and instead of assigning
/// a whole frame.
#define GSYS_FSM_SET(frame, type, ...)                                                                       \
    do {                                                                                                     \
        typedef type gsys_type;                                                                              \
        GSYS_FSM_DETAIL_SET(frame, __VA_ARGS__)                                                              \
    } while (0)

#ifdef __cplusplus
}
#endif

// Nothing below is part of the API.
// clang-format off

#if defined(__cplusplus) || !(defined(__GNUC__) || defined(__clang__))
#include <string.h>
#define GSYS_FSM_DETAIL_C(function) function
#else
#define GSYS_FSM_DETAIL_C(function) __builtin_##function // so that a freestanding host needs no <string.h>
#endif

#ifdef __has_builtin
#if __has_builtin(__builtin_clear_padding)
#define GSYS_FSM_DETAIL_CLEAR(value) __builtin_clear_padding(value);
#elif defined(__clang__) && __has_builtin(__builtin_bit_cast)
#define GSYS_FSM_DETAIL_CLEAR(value) GSYS_FSM_DETAIL_QUIETLY(GSYS_FSM_DETAIL_MASK(value))
#endif
#endif
#ifndef GSYS_FSM_DETAIL_CLEAR
#define GSYS_FSM_DETAIL_CLEAR(value) (void)(value);
#endif

#ifdef __clang__
#define GSYS_FSM_DETAIL_QUIETLY(...)                                                                         \
    _Pragma("clang diagnostic push")                                                                         \
    _Pragma("clang diagnostic ignored \"-Weverything\"")                                                     \
    _Pragma("clang diagnostic ignored \"-Wint-conversion\"")                                                 \
    { __VA_ARGS__ }                                                                                          \
    _Pragma("clang diagnostic pop")

// A frame in which every byte is `byte`. This is not a constant expression if the type holds a union, a
// bit-field or a pointer. Such a type gets no mask, since the unused bytes of a union would be mistaken for
// padding.
#define GSYS_FSM_DETAIL_FILLED(byte)                                                                         \
    __builtin_bit_cast(gsys_boxed, (gsys_bytes){{[0 ... sizeof(gsys_type) - 1] = (byte)}})
#endif

#ifdef __cplusplus

// The mask is a constant whose fields are filled, because the compiler zeroes a constant's padding. The fill
// is 1 if the type has a bool, which cannot be 0xFF. The empty asm statement keeps the optimiser from
// treating the padding as undefined.
#define GSYS_FSM_DETAIL_MASK(value)                                                                          \
    struct gsys_bytes { unsigned char at[sizeof(gsys_type)]; };                                              \
    struct gsys_boxed { gsys_type fields; };                                                                 \
    enum { gsys_fill = __builtin_constant_p((GSYS_FSM_DETAIL_FILLED(0xFF), 1)) ? 0xFF                        \
                     : __builtin_constant_p((GSYS_FSM_DETAIL_FILLED(1), 1)) };                               \
    if (gsys_fill != 0) {                                                                                    \
        static const gsys_boxed gsys_mask = GSYS_FSM_DETAIL_FILLED(gsys_fill);                               \
        const unsigned char *gsys_used = (const unsigned char *)&gsys_mask;                                  \
        __asm__("" : "+r"(gsys_used));                                                                       \
        for (size_t gsys_i = 0; gsys_i < sizeof(gsys_type); gsys_i++)                                        \
            ((unsigned char *)(value))[gsys_i] &= gsys_used[gsys_i] ? 0xFF : 0;                              \
    }

extern "C++" {
#include <new>

// The built-in functions refuse a type that is not trivially copyable.
template <class gsys_type, bool = __is_trivially_copyable(gsys_type)> struct gsys_fsm_detail_padding {
    static void clear(gsys_type *) {}
};

template <class gsys_type> struct gsys_fsm_detail_padding<gsys_type, true> {
    static void clear(gsys_type *value) { GSYS_FSM_DETAIL_CLEAR(value) }
};

template <class gsys_type> struct gsys_fsm_detail_storage {
    alignas(gsys_type) unsigned char bytes[sizeof(gsys_type)];

    // An optimiser drops a memset that it can see before a constructor.
    void *zeroed() {
        void *(*volatile fill)(void *, int, size_t) = memset;
        return fill(bytes, 0, sizeof bytes);
    }

    void copy_to(void *frame) {
        gsys_fsm_detail_padding<gsys_type>::clear(static_cast<gsys_type *>(static_cast<void *>(bytes)));
        memcpy(frame, bytes, sizeof bytes);
    }
};
}

#define GSYS_FSM_DETAIL_SET(frame, ...)                                                                      \
    gsys_fsm_detail_storage<gsys_type> gsys_storage;                                                         \
    ::new (gsys_storage.zeroed()) gsys_type{__VA_ARGS__};                                                    \
    gsys_storage.copy_to(frame);

#elif defined(__clang__)

// Clang stores a non-constant initialiser field by field, in order. So the initialiser of a dummy first field
// can zero the whole struct before the real fields are stored.
#define GSYS_FSM_DETAIL_SET(frame, ...)                                                                      \
    _Pragma("clang diagnostic push")                                                                         \
    _Pragma("clang diagnostic ignored \"-Wbraced-scalar-init\"")                                             \
    struct { void *zeroed; gsys_type value; } gsys_storage =                                                 \
        {__builtin_memset(&gsys_storage, 0, sizeof gsys_storage), {__VA_ARGS__}};                            \
    _Pragma("clang diagnostic pop")                                                                          \
    GSYS_FSM_DETAIL_CLEAR(&gsys_storage.value)                                                               \
    __builtin_memcpy(frame, &gsys_storage.value, sizeof(gsys_type));

// The mask is a struct that is filled with 0xFF and then initialised with a long list of zeros. Without inner
// braces, those go to each scalar field in turn, and the excess is ignored. The bytes that stay 0xFF are
// padding. An optimiser computes all this at compile time.
#define GSYS_FSM_DETAIL_8(...)                                                                               \
    __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define GSYS_FSM_DETAIL_64(...) GSYS_FSM_DETAIL_8(GSYS_FSM_DETAIL_8(__VA_ARGS__))
#define GSYS_FSM_DETAIL_MASK(value)                                                                          \
    typedef struct { unsigned char at[sizeof(gsys_type)]; } gsys_bytes;                                      \
    typedef struct { gsys_type fields; } gsys_boxed;                                                         \
    enum { gsys_has_mask = __builtin_constant_p((GSYS_FSM_DETAIL_FILLED(0), 1)) };                           \
    if (gsys_has_mask) {                                                                                     \
        unsigned char gsys_0 = 0;                                                                            \
        struct { void *filled; gsys_type fields; } gsys_mask = {                                             \
            __builtin_memset(&gsys_mask, 0xFF, sizeof gsys_mask),                                            \
            GSYS_FSM_DETAIL_64(GSYS_FSM_DETAIL_64(gsys_0))};                                                 \
        for (size_t gsys_i = 0; gsys_i < sizeof(gsys_type); gsys_i++)                                        \
            ((unsigned char *)(value))[gsys_i] &= ~((const unsigned char *)&gsys_mask.fields)[gsys_i];       \
    }

#else

// A variable exists from the start of its block, so it can be zeroed before its declaration is reached.
#ifdef __COUNTER__
#define GSYS_FSM_DETAIL_SET(frame, ...) GSYS_FSM_DETAIL_NUMBERED(__COUNTER__, frame, __VA_ARGS__)
#else
#define GSYS_FSM_DETAIL_SET(frame, ...) GSYS_FSM_DETAIL_NUMBERED(__LINE__, frame, __VA_ARGS__)
#endif
#define GSYS_FSM_DETAIL_NUMBERED(number, frame, ...) GSYS_FSM_DETAIL_LABELLED(number, frame, __VA_ARGS__)
#define GSYS_FSM_DETAIL_LABELLED(number, frame, ...)                                                         \
    goto gsys_zero_##number;                                                                                 \
gsys_fill_##number:;                                                                                         \
    gsys_type gsys_built = {__VA_ARGS__};                                                                    \
    GSYS_FSM_DETAIL_CLEAR(&gsys_built)                                                                       \
    GSYS_FSM_DETAIL_C(memcpy)(frame, &gsys_built, sizeof gsys_built);                                        \
    break;                                                                                                   \
gsys_zero_##number:                                                                                          \
    GSYS_FSM_DETAIL_C(memset)(&gsys_built, 0, sizeof gsys_built);                                            \
    goto gsys_fill_##number;

#endif

// clang-format on

#endif
