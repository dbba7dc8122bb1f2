// Builds and runs an operator from its folder, as `cubekit op` does. Link cubekit::operators.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cubekit/ascendc/graph/types.h"
#include "cubekit/emu/control/profile.hpp"
#include "cubekit/testing/emulation.hpp"
#include "cubekit/testing/mismatch.hpp"

namespace cubekit::testing {

/// A dense, row-major tensor on the host. An element of fewer than 8 bits takes a byte here, and is packed on the way
/// to the device.
struct Array {
    /// T is any type of the element's size, such as uint16_t for the bits of a half.
    template <class T>
    static Array Of(ge::DataType type, const Extents& shape, const std::vector<T>& values) {
        const auto* first = reinterpret_cast<const uint8_t*>(values.data());
        return {type, shape, {first, first + values.size() * sizeof(T)}};
    }

    template <class T>
    std::vector<T> Values() const {
        const auto* first = reinterpret_cast<const T*>(bytes.data());
        return {first, first + bytes.size() / sizeof(T)};
    }

    ge::DataType type = ge::DT_UNDEFINED;
    Extents shape;
    std::vector<uint8_t> bytes;
    /// Where it lay in GM during a run, if it lay there as it does here. That is only for asking a WriteLog.
    const uint8_t* address = nullptr;
};

struct Comparison {
    uint64_t checked = 0;
    uint64_t wrong = 0;
    double largestError = 0;
    std::string mismatch;  ///< The first, in words. Empty if there is none.
    /// Where the wrong elements lie. It names a writer if a WriteLog has seen the run. Empty if the shapes differ.
    std::optional<Mismatch> details;
};

/// The type of `got` sets the tolerance, and `expected` may have any. Axes of extent 1 do not count.
Comparison Compare(const Array& got, const Array& expected, const Tolerance& tolerance = {},
                   std::optional<TileShape> tile = {});

/// The operator cannot be built, or refuses the call. The message names the cause.
class OperatorError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct OperatorOptions {
    std::string name;                ///< Which operator, if the folder defines several.
    std::vector<std::string> flags;  ///< -I and -D, for the host side and the kernel.
    std::optional<bool> autoSync;    ///< In place of what the operator's build files say.
    /// Whether to build with --instrument. By default it is, if the checks are on and cubekit-cc can.
    std::optional<bool> instruments;
    Settings settings = EnvironmentSettings();
    std::string compiler = kCompiler;  ///< The path of cubekit-cc.
    std::string opbase{};  ///< A checkout of the vendor's opbase, for the 950. By default one is looked for.

private:
#ifdef CUBEKIT_CC_PATH
    static constexpr const char* kCompiler = CUBEKIT_CC_PATH;
#else
    static constexpr const char* kCompiler = "cubekit-cc";
#endif
};

/// The names are those of the definition. A list has several entries of one name, in order.
struct OperatorCall {
    std::multimap<std::string, Array> inputs;
    std::map<std::string, std::string> attributes;  ///< As text, such as "0.5", "true" or "1,2,3".

    // These take the place of what the operator infers.
    std::multimap<std::string, Extents> outputShapes;
    std::map<std::string, ge::DataType> outputTypes;
    /// How a tensor is stored on the device. An array in FRACTAL_NZ is converted, so on the host it stays row-major.
    std::map<std::string, ge::Format> formats;

    /// These give an output its shape and type only where the operator leaves them open.
    std::multimap<std::string, Array> expected;
    /// The least number of tensors in an output that is a list.
    std::map<std::string, size_t> listLengths;

    bool isDeterministic = false;
    bool isTraced = false;    ///< Keep the profile's slices.
    bool isProfiled = false;  ///< Give the profile its lines, and what each could gain.
};

struct TilingField {
    std::string name;                 ///< Such as "matmul.baseM".
    std::vector<std::string> values;  ///< Numbers, as text.
    bool isArray = false;
};

struct OperatorRun {
    /// The first tensor of that name. Throws std::out_of_range if there is none.
    const Array& operator[](const std::string& name) const {
        if (tensors.count(name) == 0) {
            throw std::out_of_range("the run has no tensor named " + name);
        }
        return tensors.lower_bound(name)->second;
    }

    bool ok = false;  ///< The kernel ended with no error among its findings.
    uint64_t key = 0;
    uint32_t blocks = 0;
    uint64_t workspaceBytes = 0;
    std::vector<uint8_t> tilingData;
    std::vector<TilingField> fields;  ///< As the kernel read them.
    /// The outputs, and the inputs as the kernel left them, even after an error.
    std::multimap<std::string, Array> tensors;
    std::vector<std::string> outputNames;
    std::vector<Finding> findings;
    std::vector<std::string> warnings;  ///< What is doubtful in the call, or in the host side's answers.
    std::optional<Profile> profile;     ///< Modelled. Empty if the launch was too long to time.
    double hostSeconds = 0;             ///< Measured, for the launch alone.
};

/// An input, an output or an attribute of a definition.
struct OperatorParameter {
    enum class Role : uint8_t { Input, Output, Attribute };

    std::string name;
    Role role = Role::Input;
    bool isList = false;  ///< Of tensors.
};

/// Its members throw OperatorError, and are for one thread at a time. Builds are cached, and libraries stay loaded
/// until the program ends.
class OperatorFolder {
public:
    /// Builds the host side, and reads the definition.
    explicit OperatorFolder(const std::string& folder, const OperatorOptions& options = {});

    /// The 950PR_9589 if the folder's definition lists the 950 and not `usual`, and else `usual`. It builds nothing.
    static const Chip* ChipFor(const std::string& folder, const Chip* usual);

    const std::string& Name() const;
    /// The types that an input or an output can have on this chip.
    std::vector<ge::DataType> TypesOf(const std::string& name) const;
    /// In the order of the definition.
    std::vector<OperatorParameter> Parameters() const;
    /// A line for each input, output and attribute.
    std::vector<std::string> Signature() const;
    /// Functions that the host side declares and that no source defines. Calling one is an error.
    const std::vector<std::string>& Unlinked() const;
    /// What the operator's build files say that could not be followed.
    const std::vector<std::string>& Warnings() const;

    /// Builds the kernel for the definition's first types without running it: a template's first selection, or else
    /// the code of every key.
    void BuildKernel() const;
    OperatorRun Run(const OperatorCall& call) const;

private:
    struct Built;

    OperatorRun RunAsLinked(const OperatorCall& call) const;

    std::shared_ptr<Built> built_;
};

}  // namespace cubekit::testing
