// Where unwritten data came from. A shadow byte is 0 for written data, and otherwise names an origin.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <vector>

#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

/// The shadow of a byte that nothing has written, and nothing has read yet.
inline constexpr uint8_t kUnwritten = 0xff;

/// For at least one byte.
inline bool IsZero(const uint8_t* bytes, uint64_t count) {
    return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, count - 1) == 0;
}

/// Any of the bytes' origins, or 0.
inline uint8_t OriginIn(const uint8_t* shadow, uint64_t bytes) {
    return bytes == 0 || IsZero(shadow, bytes) ? 0 : *std::max_element(shadow, shadow + bytes);
}

/// The instruction that first took unwritten bytes in. On request, also one that made or first read a value that is
/// not finite.
struct Origin {
    enum class Kind : uint8_t { Unwritten, Infinity, Nan };

    /// The origin of the infinity that a NaN was made from. Its line is 0 if there was none.
    struct Cause {
        Location site;
        const char* name = "";
        bool isGiven = false;
    };

    bool operator==(const Origin& other) const {
        return site == other.site && site.caller == other.site.caller && space == other.space && kind == other.kind &&
               isGiven == other.isGiven && cause.site == other.cause.site && isRegister == other.isRegister;
    }

    Location site;
    const char* name;
    Space space;
    bool isAtomic;
    Kind kind = Kind::Unwritten;
    bool isGiven = false;  ///< The value was not finite before any instruction computed with it.
    Cause cause{};
    bool isRegister = false;  ///< It was a vector register that nothing had set, and not a buffer.
};

/// Numbers values from 1. Past 254 of them, the last stands for all further ones.
template <class T>
class ShadowNames {
public:
    uint8_t IdOf(const T& value) {
        const std::lock_guard<std::mutex> lock(mutex_);
        const auto index = static_cast<size_t>(std::find(values_.begin(), values_.end(), value) - values_.begin());
        if (index == values_.size() && index < kUnwritten - 1) {
            values_.push_back(value);
        }
        return static_cast<uint8_t>(std::min(index + 1, values_.size()));
    }

    T operator[](uint8_t id) {
        const std::lock_guard<std::mutex> lock(mutex_);
        return values_[std::min<size_t>(id, values_.size()) - 1];
    }

private:
    std::mutex mutex_;
    std::vector<T> values_;
};

}  // namespace cubekit::detail::emu
