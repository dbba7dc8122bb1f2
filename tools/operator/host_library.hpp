// An operator's host side: its definition, inference and tiling, built as a library and loaded.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "register/operator_registry.hpp"
#include "tools/cubekit-cc/tiling_structs.hpp"
#include "tools/operator/host_sources.hpp"
#include "tools/operator/source_tree.hpp"

namespace cubekit::folder {

namespace op = detail::op;

/// A function called something that lies in a source for another chip. After HostLibrary::Link the run can start again.
struct NotLinkedYet {
    std::string symbol;
};

/// Members throw OperatorError.
class HostLibrary {
public:
    /// `name` may be empty if the folder defines one operator, or one of the folder's name.
    HostLibrary(const SourceTree& tree, const BuildCache& cache, const std::string& name);

    const std::string& Name() const { return name_; }
    const op::Definition& Definition() const { return definition_; }
    const Family& ChipFamily() const { return tree_.ChipFamily(); }
    const Words& Unlinked() const { return built_.unlinked; }
    cc::TilingStructs TilingStructs() const;

    /// Runs one of the operator's functions. If it fails or throws, the refusal holds what it logged. It may also
    /// throw NotLinkedYet.
    void Call(const char* role, const std::function<ge::graphStatus()>& function) const;
    /// Replaces the definition.
    void Link(const NotLinkedYet& missing);

private:
    void Load();

    const SourceTree& tree_;
    const BuildCache& cache_;
    std::string name_;
    std::set<std::string> called_;
    HostObjects built_;
    op::Registry* registry_ = nullptr;
    op::Definition definition_;
};

/// What the operator's function that is running is for, such as "the tiling function"; null outside them.
const char* RunningRole();

/// For the handler of a crash, in a process that must outlive it: if this thread is in one of the operator's functions,
/// it leaves that without unwinding it, and the call is refused. Otherwise it returns.
void LeaveCrashedFunction(int signal);
/// Such as " crashed: a division by zero". A signal's handler may call it.
const char* CrashText(int signal);

}  // namespace cubekit::folder
