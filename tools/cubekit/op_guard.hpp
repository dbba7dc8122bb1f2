// An operator's code runs in the tool's process. This keeps what it does there from spoiling the tool's own report.
#pragma once

namespace cubekit::tool {

/// While it lives, a crash or a call of exit ends the tool with the cause and with a failing status. With `json`, that
/// is also printed as the one object, and what the operator prints goes to standard error.
class OpGuard {
public:
    explicit OpGuard(bool json);
    OpGuard(const OpGuard&) = delete;
    OpGuard& operator=(const OpGuard&) = delete;
    ~OpGuard();
};

}  // namespace cubekit::tool
