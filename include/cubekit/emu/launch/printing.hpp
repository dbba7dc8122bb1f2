// Defines isa/printing.hpp.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "cubekit/emu/compute/small_floats.hpp"
#include "cubekit/emu/isa/printing.hpp"
#include "cubekit/emu/launch/issue.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

template <class T>
std::string FormatAsC(const std::string& specification, T value) {
    std::string text(static_cast<size_t>(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0)), '\0');
    std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
    return text;
}

/// `prefix` is the percent sign with its flags, width and precision.
inline std::string FormatPrinted(const std::string& prefix, char conversion, const Printed& argument) {
    using Kind = Printed::Kind;
    const bool asksFloating = std::string_view("aAeEfFgG").find(conversion) != std::string_view::npos;
    if (argument.kind == Kind::Text && conversion != 'p') {
        return FormatAsC(prefix + 's', argument.bits != 0 ? reinterpret_cast<const char*>(argument.bits) : "(null)");
    }
    if (argument.kind == Kind::Floating || asksFloating) {
        return FormatAsC(prefix + (asksFloating ? conversion : 'f'), argument.floating);
    }
    if (conversion == 'p' || conversion == 'c') {
        return conversion == 'p' ? fmt::format("{:#x}", argument.bits)
                                 : FormatAsC(prefix + 'c', static_cast<int>(argument.bits));
    }
    if (std::string_view("ouxX").find(conversion) != std::string_view::npos) {
        const uint64_t bits = argument.bytes <= 4 ? argument.bits & UINT32_MAX : argument.bits;
        return FormatAsC(prefix + "ll" + conversion, static_cast<unsigned long long>(bits));
    }
    return FormatAsC(prefix + (argument.kind == Kind::Signed ? "lld" : "llu"), static_cast<long long>(argument.bits));
}

inline std::string FormatPrintf(std::string_view format, std::initializer_list<Printed> arguments) {
    std::string text;
    const Printed* next = arguments.begin();
    for (size_t at = 0; at < format.size(); ++at) {
        const size_t end = format[at] == '%' ? format.find_first_not_of("-+ #0123456789.*hljztL", at + 1) : at;
        if (end == at || end == std::string_view::npos || (format[end] != '%' && next == arguments.end())) {
            text += format[at];
            continue;
        }
        std::string prefix;
        for (; at < end; ++at) {
            if (format[at] == '*') {
                prefix += next + 1 < arguments.end() ? std::to_string(static_cast<int32_t>(next++->bits)) : "";
            } else if (std::string_view("hljztL").find(format[at]) == std::string_view::npos) {
                prefix += format[at];
            }
        }
        text += format[end] == '%' ? "%" : FormatPrinted(prefix, format[end], *next++);
    }
    return text;
}

inline std::string CorePrefix() {
    if (!IsInKernel()) {
        return "";
    }
    const CoreIdentity& core = State().identity;
    return fmt::format("[{} Block {}/{}] ", core.kind == CoreKind::Cube ? "AIC" : "AIV", core.Index(),
                       core.groups * core.subBlocks);
}

CUBEKIT_EMU_API void Print(const char* format, std::initializer_list<Printed> arguments) {
    std::string text = FormatPrintf(format, arguments);
    fmt::print("{}{}", CorePrefix(), text);
    if (IsInKernel()) {
        text.erase(text.find_last_not_of('\n') + 1);
        RunningCore().lastPrinted = {std::move(text), State().issued};
    }
}

CUBEKIT_EMU_API void FailAfterPrinting(Site site) {
    const auto& [text, issued] = RunningCore().lastPrinted;
    const bool isReason = !text.empty() && issued == State().issued;
    Fail(FindingKind::Assertion, site, "the kernel called Trap{}{}",
         {isReason ? ": " : "", isReason ? text.c_str() : ""});
}

CUBEKIT_EMU_API void FailAssertion(Site site, const char* condition, const char* format,
                                   std::initializer_list<Printed> arguments) {
    const auto message = [&] {
        std::string text = FormatPrintf(format, arguments);
        text.erase(text.find_last_not_of('\n') + 1);
        return fmt::format("assertion `{}' failed{}{}", condition, text.empty() ? "" : ": ", text);
    };
    if (!IsInKernel()) {
        fmt::print(stderr, "{}:{}: {}\n", site.file, site.line, message());
        std::abort();
    }
    RunningCore().Report(Severity::Error, FindingKind::Assertion, RunningCore().Locate(site), message());
    RunningCore().Stop();
}

inline std::string FormatElement(DataType type, const uint8_t* data, uint64_t index) {
    if (IsSmallFloat(type)) {
        return std::to_string(
            SmallToFloat(static_cast<uint8_t>(BitsOf(type) == 4 ? LoadNibble(data, index) : data[index]), type));
    }
    std::string text;
    WithType<DataType::F16, DataType::BF16, DataType::F32, DataType::I8, DataType::U8, DataType::I16, DataType::U16,
             DataType::I32, DataType::U32, DataType::I64, DataType::U64>(type, [&](auto known) {
        using E = Element<known.value>;
        const auto value = E::Load(data + index * E::kBytes);
        text = known.value == DataType::U64 ? std::to_string(static_cast<uint64_t>(value)) : std::to_string(value);
    });
    return text;
}

/// Elements past `count` show as a dash. A line goes first if `count` is not the shape's size.
inline std::string FormatTensor(DataType type, const uint8_t* data, uint64_t count, const std::vector<uint32_t>& shape,
                                const char* separator) {
    uint64_t total = 1;
    std::string extents;
    for (const uint32_t extent : shape) {
        total *= extent;
        extents += (extents.empty() ? "" : ", ") + std::to_string(extent);
    }
    std::string text;
    if (total != count) {
        text = fmt::format("shape is [{}], dumpSize is {}, {}.\n", extents, count,
                           count > total ? "dumpSize is greater than shapeSize" : "data is not enough");
    }
    text.append(shape.size(), '[');
    for (uint64_t i = 0; i < total; ++i) {
        size_t closed = 0;
        for (uint64_t rest = i; i != 0 && rest % shape[shape.size() - 1 - closed] == 0; ++closed) {
            rest /= shape[shape.size() - 1 - closed];
        }
        text += i == 0 ? "" : std::string(closed, ']') + (closed != 0 ? ",\n" : separator) + std::string(closed, '[');
        text += i < count ? FormatElement(type, data, i) : "-";
    }
    return text + std::string(shape.size(), ']');
}

/// The vendor spells f16 as float16; the other names follow that one.
inline std::string DumpedNameOf(DataType type) {
    const std::string name = NameOf(type);
    if (IsSmallFloat(type) && type != DataType::HIF8) {
        return (BitsOf(type) == 4 ? "float4_" : "float8_") + name + (type == DataType::E4M3 ? "fn" : "");
    }
    const size_t bits = name.find_first_of("0123456789");
    return name.substr(0, bits) + (name[0] == 'i' ? "nt" : name[0] == 'u' ? "int" : "loat") + name.substr(bits);
}

inline const char* DumpedNameOf(Space space) {
    return space == Space::BiasTable ? "BIAS" : space == Space::FixpipeBuffer ? "FIXBUF" : NameOf(space);
}

/// It shows the bytes as they are now, and orders nothing. The exception is a cube core's buffer on the 950, which the
/// chip copies out between barriers.
CUBEKIT_EMU_API void Dump(const Operand& operand, DataType type, uint32_t tag, uint32_t count, const uint32_t* shape,
                          uint32_t rank, Site site) {
    Core& core = RunningCore();
    if (operand.space != Space::Gm && core.Memory().Capacity(operand.space) == 0) {
        return;
    }
    if (ChipIsa().groupPaths && operand.space != Space::Gm && operand.space != Space::Ub) {
        Issue(Sync{Sync::Kind::Barrier, Pipe::All}, site);
    }
    core.description.Reset(core.Locate(site));
    core.description.name = "DumpTensor";
    core.description.Add("the tensor", Use::Read, operand, {BytesOf(type, count)}, 1);
    Admit(core, core.description);
    std::vector<uint8_t> bytes(core.Bytes(operand), core.Bytes(operand) + BytesOf(type, count));
    // The Fixpipe buffer keeps only the fields of each word that the chip uses.
    constexpr uint64_t kKeptBits = 0x00007fe0ffffe0ff;
    for (size_t i = 0; operand.space == Space::FixpipeBuffer && ChipIsa().generalFixpipe && i < bytes.size(); ++i) {
        bytes[i] &= static_cast<uint8_t>(kKeptBits >> (operand.address + i) % 8 * 8);
    }
    fmt::print("{}DumpTensor: desc={}, addr={:#x}, data_type={}, position={}, dump_size={}\n{}\n", CorePrefix(), tag,
               operand.address, DumpedNameOf(type), DumpedNameOf(operand.space), count,
               FormatTensor(type, bytes.data(), count,
                            rank != 0 ? std::vector(shape, shape + rank) : std::vector{count}, rank != 0 ? "," : ", "));
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
