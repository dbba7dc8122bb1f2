// cubekit._core, which the package's Python modules are written over. _core.pyi describes it.
#include <dlfcn.h>

#include "cubekit/emu/timing/picture.hpp"
#include "cubekit/emu/timing/profile_text.hpp"
#include "cubekit/emu/timing/trace.hpp"
#include "cubekit_operator_folder.h"
#include "tools/cubekit/options.hpp"
#include "tools/python/extension/binding.hpp"

namespace cubekit::python {
namespace {

/// Python loads an extension locally. Each kernel's library has its own copy of the emulator's code, and finds the one
/// machine through a symbol of this one.
void ShareEmulator() {
    Dl_info own{};
    if (dladdr(reinterpret_cast<void*>(&ShareEmulator), &own) == 0 ||
        dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) == nullptr) {
        throw std::runtime_error("cubekit cannot share its emulator with the kernels that it loads");
    }
}

void TranslateError(const std::exception_ptr& thrown, void* refusal) {
    const auto raise = [](void* type, const std::exception& error) {
        PyErr_SetObject(static_cast<PyObject*>(type), TextOf(error.what()).ptr());
    };
    try {
        std::rethrow_exception(thrown);
    } catch (const testing::OperatorError& error) {
        raise(refusal, error);
    } catch (const tool::InputError& error) {
        raise(PyExc_ValueError, error);
    }
}

void BindRecord(nb::module_& module) {
    nb::class_<testing::Profile>(module, "Profile")
        .def("json", [](const testing::Profile& profile) { return TextOf(ToJson(profile)); })
        .def("text", [](const testing::Profile& profile) { return TextOf(ToString(profile)); })
        .def("svg", [](const testing::Profile& profile) { return TextOf(ToSvg(profile)); })
        .def("trace", [](const testing::Profile& profile) { return TextOf(ToChromeTrace(profile)); });
    nb::class_<Record>(module, "Record").def_ro("profile", &Record::profile).def("findings", [](const Record& record) {
        nb::list findings;
        for (const testing::Finding& finding : record.findings) {
            findings.append(nb::make_tuple(TextOf(ToJson(finding)), TextOf(ToString(finding))));
        }
        return findings;
    });
}

}  // namespace

nb::str TextOf(std::string_view text) {
    return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

}  // namespace cubekit::python

NB_MODULE(_core, module) {  // NOLINT: the macro chooses the names, and takes the module by value.
    using namespace cubekit::python;
    ShareEmulator();
    nb::set_leak_warnings(false);  // A test runner keeps tracebacks, and the objects in them, until the process ends.
    module.attr("VERSION") = CUBEKIT_VERSION;
    PyObject* refusal = PyErr_NewException("cubekit._core.RefusalError", nullptr, nullptr);
    module.attr("RefusalError") = nb::handle(refusal);
    nb::register_exception_translator(TranslateError, refusal);
    BindRecord(module);
    BindSession(module);
    BindKernels(module);
    BindOperators(module);
    BindLibrary(module);
    BindSweeps(module);
}
