// The runtime's contexts. A context ties a thread to a card, and owns the streams that were made in it.
#pragma once

#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include "acl/acl.h"
#include "cubekit/base/macros.hpp"

namespace cubekit {

/// A failed call of the runtime, or a buffer that does not match its shape.
class DeviceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

template <int = 0>
void Expect(aclError error, const char* call) {
    if (error != ACL_SUCCESS) {
        const char* reason = aclGetRecentErrMsg();
        throw DeviceError(std::string(call) + " failed with error " + std::to_string(error) +
                          (reason != nullptr ? std::string(": ") + reason : ""));
    }
}
CUBEKIT_BUILT_ONCE(Expect);

/// Null if the thread has none.
inline aclrtContext CurrentContext() {
    aclrtContext context = nullptr;
    return aclrtGetCurrentContext(&context) == ACL_SUCCESS ? context : nullptr;
}

/// Makes a context current, and afterwards gives the thread back the one that it had, if any. Null changes nothing.
class ContextScope {
public:
    explicit ContextScope(aclrtContext context) : outer_(CurrentContext()) {
        if (context != nullptr && context != outer_) {
            Expect(aclrtSetCurrentContext(context), "aclrtSetCurrentContext");
        }
    }

    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;

    ~ContextScope() {
        if (outer_ != nullptr && outer_ != CurrentContext()) {
            aclrtSetCurrentContext(outer_);
        }
    }

private:
    aclrtContext outer_;
};

/// The failed launches of one context. The runtime reports a failure once, to whichever call waits first, and a wait
/// for all streams does not say whose it was. So it is kept for every stream that may have caused it.
class FailureLog {
public:
    static FailureLog& OfCurrentContext() {
        static std::mutex mutex;
        static auto* const logs = new std::map<aclrtContext, FailureLog>;  // It must outlive static matrices.
        const std::lock_guard lock(mutex);
        return (*logs)[CurrentContext()];
    }

    /// Comes before a launch, since another thread may see that fail at once.
    void NoteLaunch(aclrtStream stream) {
        const std::lock_guard lock(mutex_);
        unsynchronised_.try_emplace(stream, ACL_SUCCESS);
    }

    void WaitForAllStreams() {
        const std::lock_guard lock(mutex_);
        if (const aclError error = aclrtSynchronizeDevice(); error != ACL_SUCCESS) {
            unreported_ = error;
            for (auto& [stream, failure] : unsynchronised_) {
                failure = error;
            }
        }
    }

    /// Waits for the stream, and returns a failure that may be its own.
    aclError WaitFor(aclrtStream stream) {
        const aclError own = aclrtSynchronizeStream(stream);
        const std::lock_guard lock(mutex_);
        const aclError unreported = std::exchange(unreported_, ACL_SUCCESS);
        const auto kept = unsynchronised_.extract(stream);
        return own != ACL_SUCCESS ? own : kept && kept.mapped() != ACL_SUCCESS ? kept.mapped() : unreported;
    }

private:
    std::mutex mutex_;
    std::map<aclrtStream, aclError> unsynchronised_;  ///< The streams with a launch since their last WaitFor.
    aclError unreported_ = ACL_SUCCESS;               ///< It also covers launches that cubekit did not make.
};

}  // namespace detail
}  // namespace cubekit
