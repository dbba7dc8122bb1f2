// Builds, loads and launches a user's kernels.
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <set>

#include "cubekit/ascendc/emulated/exported.hpp"
#include "cubekit/testing/profiler.hpp"
#include "cubekit_operator_folder.h"
#include "tools/operator/build_cache.hpp"
#include "tools/python/extension/binding.hpp"
#include "tools/python/extension/device_arrays.hpp"

namespace cubekit::python {
namespace {

namespace emu = detail::emu;

nb::object DescriptionOf(const emu::ExportedType* type) {
    constexpr const char* kKinds[] = {"opaque", "number", "pointer", "array", "struct"};
    if (type == nullptr) {
        return nb::none();
    }
    nb::list members;
    for (const emu::ExportedMember* member = type->members; member != nullptr; member = member->next) {
        members.append(nb::make_tuple(member->name, member->offset, DescriptionOf(member->type)));
    }
    return nb::make_tuple(kKinds[static_cast<int>(type->kind)], type->bytes, TextOf(type->spelling), type->number,
                          DescriptionOf(type->element), members,
                          nb::bytes(type->defaults, type->defaults != nullptr ? type->bytes : 0));
}

/// The library stays loaded, since findings and the emulator's declarations point into it.
nb::list Load(const std::string& path) {
    constexpr const char* kKinds[] = {"kernel", "template", "struct"};
    const emu::Export* first = nullptr;
    WithEmulator([&] {
        void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
        void* list = library != nullptr ? dlsym(library, "cubekit_exports") : nullptr;
        if (list == nullptr) {
            throw testing::OperatorError(std::string("the kernels cannot be loaded: ") + dlerror());
        }
        first = reinterpret_cast<const emu::Export* (*)()>(list)();
    });
    nb::list exports;
    for (const emu::Export* entry = first; entry != nullptr; entry = entry->next) {
        exports.append(nb::make_tuple(kKinds[static_cast<int>(entry->kind)], TextOf(entry->name),
                                      DescriptionOf(entry->type), TextOf(entry->parameterNames), nb::capsule(entry)));
    }
    return exports;
}

struct KernelLaunch {
    const emu::Export& kernel;
    testing::Settings settings;
    uint32_t blocks;
    std::optional<uint64_t> key;
    std::string_view arguments;
    std::vector<std::pair<uint64_t, size_t>> pointers;  ///< Offsets among the arguments, and the array for each.
    emu::Site site;
    bool isTimed;
};

/// As <<<>>> does, on a stream of its own, so that neither a failure nor a reset of the device reaches another launch.
void RunOnStream(const KernelLaunch& launch, const std::vector<HostArray>& arrays) {
    struct alignas(emu::kArgumentAlignment) Line {
        uint8_t bytes[emu::kArgumentAlignment];
    };
    std::vector<Line> block(launch.arguments.size() / sizeof(Line) + 1);
    auto* bytes = reinterpret_cast<uint8_t*>(block.data());
    std::memcpy(bytes, launch.arguments.data(), launch.arguments.size());
    for (const auto& [offset, array] : launch.pointers) {
        std::memcpy(bytes + offset, &arrays.at(array).device, sizeof(void*));
    }
    const emu::ExportedCall call{launch.kernel.function, bytes};
    emu::KernelIdentity identity;
    emu::PendingQuery() = &identity;
    launch.kernel.run(&call);
    emu::PendingQuery() = nullptr;

    emu::LaunchRequest request;
    request.kernel = &identity;
    request.style = launch.key ? emu::LaunchStyle::Harness : emu::LaunchStyle::Direct;
    request.tilingKey = launch.key.value_or(0);
    request.isPortable = true;
    request.blocks = launch.blocks;
    request.body = {launch.kernel.run, &call};
    request.variables = launch.kernel.variables;
    emu::CreateStream(&request.stream);
    emu::Launch(request, launch.site);
    emu::SynchronizeStream(request.stream);
    emu::DestroyStream(request.stream);
    std::fflush(stdout);  // What the kernel printed belongs to this test.
}

void RunWith(testing::Emulation& emulation, const KernelLaunch& launch, std::vector<HostArray>& arrays,
             Record& record) {
    const WriteScope scope(record);
    DeviceArrays device(arrays);
    RunOnStream(launch, arrays);
    record.findings = emulation.TakeFindings();
    device.Download(*record.writes, emulation, launch.site, record.findings);
}

/// The emulator keeps a launch's file by its address.
const char* Kept(const std::string& file) {
    static auto* const files = new std::set<std::string>;
    return files->insert(file).first->c_str();
}

using ArrayRow = std::tuple<std::string, uint8_t, uint64_t, uint64_t>;

nb::tuple LaunchKernel(const nb::capsule& kernel, const nb::dict& settings, uint32_t blocks,
                       std::optional<uint64_t> key, const nb::bytes& arguments, const std::vector<ArrayRow>& rows,
                       std::vector<std::pair<uint64_t, size_t>> pointers, const nb::bytes& file, uint32_t line,
                       bool isTimed) {
    const KernelLaunch launch{*static_cast<const emu::Export*>(kernel.data()),
                              SettingsOf(settings),
                              blocks,
                              key,
                              {arguments.c_str(), arguments.size()},
                              std::move(pointers),
                              emu::Site(Kept(file.c_str()), line),
                              isTimed};
    std::vector<HostArray> arrays;
    arrays.reserve(rows.size());
    for (const auto& [name, role, address, bytes] : rows) {
        arrays.push_back({name, static_cast<HostArray::Role>(role), reinterpret_cast<uint8_t*>(address), bytes});
    }
    Record record;
    WithEmulator([&] {
        if (!launch.isTimed) {
            testing::Emulation emulation(launch.settings);
            RunWith(emulation, launch, arrays, record);
            return;
        }
        testing::Profiler profiler(launch.settings, {true, testing::ProfileDepth::Losses, true});
        RunWith(profiler, launch, arrays, record);
        for (testing::Profile& profile : profiler.TakeProfiles()) {
            record.profile = std::move(profile);
        }
    });
    nb::list places;
    for (const HostArray& array : arrays) {
        places.append(nb::make_tuple(reinterpret_cast<uint64_t>(array.device), array.isChanged));
    }
    return nb::make_tuple(std::move(record), places);
}

/// numpy gives a buffer with no format even for the types of ml_dtypes.
uint64_t StartOf(nb::handle array) {
    Py_buffer view;
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_STRIDES) != 0) {
        throw nb::python_error();
    }
    const auto address = reinterpret_cast<uint64_t>(view.buf);
    PyBuffer_Release(&view);
    return address;
}

}  // namespace

void BindKernels(nb::module_& module) {
    module.def("build", [](const std::string& compiler, const cc::Words& arguments, const std::string& subject) {
        std::string path;
        WithoutGil([&] { path = folder::BuildCache(compiler).Build(arguments, "kernels.so", subject); });
        return path;
    });
    module.def("load", Load);
    module.def("launch", LaunchKernel, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
               nb::arg(), nb::arg(), nb::arg(), nb::arg());
    module.def("address_of", StartOf);
}

}  // namespace cubekit::python
