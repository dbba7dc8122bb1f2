// Operator folders, and the comparison that `cubekit op --expect` makes.
#include <csignal>
#include <cstdio>
#include <iterator>

#include "cubekit_operator_folder.h"
#include "tools/cubekit/array_file.hpp"
#include "tools/operator/host_library.hpp"
#include "tools/operator/types.hpp"
#include "tools/python/extension/binding.hpp"

namespace cubekit::python {
namespace {

using testing::OperatorFolder;

/// While it lives, a crash in an operator's host side is a refusal, and not the end of the interpreter.
class HostCrashGuard {
public:
    HostCrashGuard() {
        struct sigaction action {};
        action.sa_handler = [](int signal) {
            folder::LeaveCrashedFunction(signal);
            Restore();  // It is none of the operator's. The instruction runs again, and faults as it would have.
        };
        for (size_t i = 0; i < std::size(kSignals); ++i) {
            sigaction(kSignals[i], &action, &outer[i]);
        }
    }

    HostCrashGuard(const HostCrashGuard&) = delete;
    HostCrashGuard& operator=(const HostCrashGuard&) = delete;
    ~HostCrashGuard() { Restore(); }

private:
    static constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGTRAP};
    static inline struct sigaction outer[std::size(kSignals)] = {};  // NOLINT(readability-identifier-naming)

    static void Restore() {
        for (size_t i = 0; i < std::size(kSignals); ++i) {
            sigaction(kSignals[i], &outer[i], nullptr);
        }
    }
};

/// Its type's name, its shape, and the address and the count of its bytes, which are in C order.
using Tensor = std::tuple<std::string, testing::Extents, uint64_t, uint64_t>;

template <class Value>
using Named = std::vector<std::pair<std::string, Value>>;

testing::Array ArrayOf(const Tensor& tensor) {
    const auto& [type, shape, address, bytes] = tensor;
    const auto* first = reinterpret_cast<const uint8_t*>(address);
    return {tool::TypeNamed(type), shape, {first, first + bytes}};
}

OperatorFolder OpenFolder(const std::string& path, const nb::dict& settings, const std::string& compiler,
                          const std::string& name, const std::vector<std::string>& flags, const std::string& opbase,
                          std::optional<bool> instruments) {
    testing::OperatorOptions options;
    options.name = name;
    options.flags = flags;
    options.instruments = instruments;
    options.settings = SettingsOf(settings);
    if (settings.contains("auto_sync")) {
        options.autoSync = options.settings.autoSync;
    }
    options.compiler = compiler;
    options.opbase = opbase;
    std::optional<OperatorFolder> op;
    WithEmulator([&] {
        const HostCrashGuard guard;
        op.emplace(path, options);
    });
    return op.value();
}

nb::tuple RunOperator(const OperatorFolder& op, const Named<Tensor>& inputs, const Named<std::string>& attributes,
                      const Named<testing::Extents>& shapes, const Named<std::string>& types,
                      const Named<std::string>& formats, bool isDeterministic, bool isTimed) {
    testing::OperatorCall call;
    for (const auto& [name, tensor] : inputs) {
        testing::Array& array = call.inputs.emplace(name, ArrayOf(tensor))->second;
        const auto named =
            std::find_if(types.begin(), types.end(), [&, &key = name](const auto& any) { return any.first == key; });
        array.type = named != types.end() ? array.type : tool::TypeOfInput(name, name, array, op.TypesOf(name));
    }
    for (const auto& [name, type] : types) {
        if (call.inputs.count(name) == 0) {
            call.outputTypes[name] = tool::TypeNamed(type);
        }
    }
    for (const auto& [name, format] : formats) {
        call.formats[name] = tool::FormatNamed(format);
    }
    call.attributes = {attributes.begin(), attributes.end()};
    call.outputShapes = {shapes.begin(), shapes.end()};
    call.isDeterministic = isDeterministic;
    call.isProfiled = call.isTraced = isTimed;
    Record record;
    testing::OperatorRun run;
    WithEmulator([&] {
        const HostCrashGuard guard;
        const WriteScope scope(record);
        run = op.Run(call);
        std::fflush(stdout);
    });
    record.findings = std::move(run.findings);
    record.profile = std::move(run.profile);
    nb::list tensors;
    for (const auto& [name, array] : run.tensors) {
        tensors.append(nb::make_tuple(name, folder::NameOf(array.type), array.shape,
                                      nb::bytearray(array.bytes.data(), array.bytes.size()),
                                      reinterpret_cast<uint64_t>(array.address)));
    }
    nb::list fields;
    for (const testing::TilingField& field : run.fields) {
        fields.append(nb::make_tuple(field.name, field.values, field.isArray));
    }
    return nb::make_tuple(std::move(record), tensors, fields, run.key, run.blocks, run.workspaceBytes, run.warnings);
}

void BindComparison(nb::module_& module) {
    using testing::Mismatch;
    nb::class_<Mismatch>(module, "Mismatch")
        .def_ro("wrong", &Mismatch::wrong)
        .def_ro("where", &Mismatch::where)
        .def_ro("index", &Mismatch::index)
        .def("text", [](const Mismatch& mismatch) { return TextOf(ToString(mismatch)); })
        .def("writer",
             [](const Mismatch& mismatch) -> nb::object {
                 const std::optional<testing::Writer>& writer = mismatch.writer;
                 return writer ? nb::make_tuple(writer->call, TextOf(writer->file), writer->line, writer->core)
                               : nb::none();
             })
        .def("blame", [](Mismatch& mismatch, const Record& record, uint64_t address, uint64_t bytes) {
            detail::NameWriter(mismatch, record.writes.get(), reinterpret_cast<const void*>(address), bytes);
            return mismatch.writer || !mismatch.isWriterKnown;
        });
    module.def(
        "compare",
        [](const Tensor& got, const Tensor& expected, std::optional<double> relative, std::optional<double> absolute,
           std::optional<std::pair<int64_t, int64_t>> tile) {
            const auto shape = tile ? std::optional(testing::TileShape{tile->first, tile->second}) : std::nullopt;
            return Compare(ArrayOf(got), ArrayOf(expected), {relative, absolute}, shape).details;
        },
        nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none());
}

}  // namespace

void BindOperators(nb::module_& module) {
    nb::class_<OperatorFolder>(module, "OperatorFolder")
        .def("name", &OperatorFolder::Name)
        .def("signature", &OperatorFolder::Signature)
        .def("unlinked", &OperatorFolder::Unlinked)
        .def("warnings", &OperatorFolder::Warnings)
        .def("run", RunOperator)
        .def("parameters", [](const OperatorFolder& op) {
            constexpr const char* kRoles[] = {"input", "output", "attribute"};
            nb::list parameters;
            for (const testing::OperatorParameter& parameter : op.Parameters()) {
                parameters.append(
                    nb::make_tuple(parameter.name, kRoles[static_cast<int>(parameter.role)], parameter.isList));
            }
            return parameters;
        });
    module.def("open_operator", OpenFolder, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
               nb::arg().none());
    module.def("chip_for", [](const std::string& path) { return OperatorFolder::ChipFor(path, &kChips[0])->name; });
    BindComparison(module);
}

}  // namespace cubekit::python
