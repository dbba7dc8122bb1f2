// The bounds-checked C calls that the vendor's host code uses. One that fails leaves the destination cleared.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifndef EOK
#define EOK 0
#endif
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL

// NOLINTBEGIN(readability-identifier-naming)
using errno_t = int;

inline errno_t memset_s(void* to, size_t room, int byte, size_t count) {
    if (to == nullptr) {
        return EINVAL;
    }
    std::memset(to, byte, count < room ? count : room);
    return room != 0 && count <= room ? EOK : ERANGE;
}

inline errno_t memmove_s(void* to, size_t room, const void* from, size_t count) {
    if (to == nullptr || from == nullptr || room == 0 || count > room) {
        memset_s(to, room, 0, room);
        return to == nullptr || from == nullptr ? EINVAL : ERANGE;
    }
    std::memmove(to, from, count);
    return EOK;
}

inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t count) {
    return memmove_s(to, room, from, count);
}

inline errno_t strncpy_s(char* to, size_t room, const char* from, size_t count) {
    if (to == nullptr || from == nullptr || room == 0) {
        return EINVAL;
    }
    const size_t length = strnlen(from, count);
    const size_t kept = length < room ? length : 0;
    std::memmove(to, from, kept);
    to[kept] = '\0';
    return length < room ? EOK : ERANGE;
}

inline errno_t strncat_s(char* to, size_t room, const char* from, size_t count) {
    const size_t length = to != nullptr ? strnlen(to, room) : 0;
    const errno_t error = strncpy_s(to + length, room - length, from, count);
    if (error != EOK && to != nullptr && room != 0) {
        to[0] = '\0';
    }
    return error;
}

inline errno_t strcpy_s(char* to, size_t room, const char* from) { return strncpy_s(to, room, from, room); }
inline errno_t strcat_s(char* to, size_t room, const char* from) { return strncat_s(to, room, from, room); }

/// These return -1 if the text was cut.
inline int vsnprintf_s(char* to, size_t room, size_t count, const char* format, va_list values) {
    const size_t limit = count < room ? count + 1 : room;
    const int length = std::vsnprintf(to, limit, format, values);
    return static_cast<size_t>(length) < limit ? length : -1;
}

inline int vsprintf_s(char* to, size_t room, const char* format, va_list values) {
    return vsnprintf_s(to, room, room, format, values);
}

inline int snprintf_s(char* to, size_t room, size_t count, const char* format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsnprintf_s(to, room, count, format, values);
    va_end(values);
    return length;
}

template <class... Values>
int sprintf_s(char* to, size_t room, const char* format, Values... values) {
    return snprintf_s(to, room, room, format, values...);
}
// NOLINTEND(readability-identifier-naming)
