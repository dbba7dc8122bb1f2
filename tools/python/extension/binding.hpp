// What the parts of the extension share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cubekit/emu/control/profile.hpp"
#include "cubekit/testing/emulation.hpp"
#include "cubekit/testing/write_log.hpp"

namespace cubekit::python {

namespace nb = nanobind;

/// Runs `work` without the GIL. On the main thread, Python's signal handlers go on running meanwhile. If one raises, as
/// after Ctrl-C, that exception is thrown once `work` has ended.
void WithoutGil(const std::function<void()>& work);
/// The same, with the emulator to itself. Such an exception also interrupts its launches.
void WithEmulator(const std::function<void()>& work);

/// Bytes that are not UTF-8, as in a compiler's quote from a source, are replaced.
nb::str TextOf(std::string_view text);

/// The environment's settings, with those in `given`, which has the keywords of `cubekit.settings`.
testing::Settings SettingsOf(const nb::dict& given);

/// What a call leaves besides its results.
struct Record {
    std::vector<testing::Finding> findings;
    std::unique_ptr<testing::WriteLog> writes;  ///< Closed.
    std::optional<testing::Profile> profile;
};

/// Notes the writes of all launches while it lives, and leaves them in the record.
class WriteScope {
public:
    explicit WriteScope(Record& record) : log_(*(record.writes = std::make_unique<testing::WriteLog>())) {}
    WriteScope(const WriteScope&) = delete;
    WriteScope& operator=(const WriteScope&) = delete;
    ~WriteScope() { log_.Close(); }

private:
    testing::WriteLog& log_;
};

void BindSession(nb::module_& module);
void BindKernels(nb::module_& module);
void BindOperators(nb::module_& module);
void BindLibrary(nb::module_& module);
void BindSweeps(nb::module_& module);

}  // namespace cubekit::python
