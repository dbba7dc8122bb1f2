// What tests of the Matmul object share: plain references, operands in GM, and launches that keep their instructions.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "cubekit/object/matmul.hpp"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test::object {

using AscendC::HardEvent;
using AscendC::LocalTensor;
using AscendC::TPosition;
using Values = std::vector<double>;
using Body = std::function<void()>;

template <class T, CubeFormat kFormat = CubeFormat::ND, LayoutMode kLayout = LayoutMode::NONE>
using InGm = MatmulType<TPosition::GM, kFormat, T, false, kLayout>;
template <class T, LayoutMode kLayout = LayoutMode::NONE>
using InUb = MatmulType<TPosition::VECIN, CubeFormat::ND, T, false, kLayout>;
using InL1 = MatmulType<TPosition::TSCM, CubeFormat::NZ, half>;
using PlainObject = MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InGm<float>, CFG_DYNAMIC>;

/// What C holds before a kernel runs.
inline constexpr double kUntouched = 7;

struct Dense {
    Dense(uint32_t height, uint32_t width, double value = 0)
        : rows(height), columns(width), values(size_t{height} * width, value) {}

    /// Small integers, so that sums are exact in any order, even in half.
    static Dense Random(uint32_t height, uint32_t width, uint32_t seed) {
        std::minstd_rand random(seed);
        return Dense(height, width).Map([&](uint32_t, uint32_t) { return static_cast<double>(random() % 7) - 3; });
    }

    double operator()(uint32_t row, uint32_t column) const { return values[size_t{row} * columns + column]; }

    /// A matrix of this size, of `at(row, column)`.
    Dense Map(const std::function<double(uint32_t, uint32_t)>& at) const {
        Dense result(rows, columns);
        for (uint32_t i = 0; i < values.size(); ++i) {
            result.values[i] = at(i / columns, i % columns);
        }
        return result;
    }

    Dense Transposed(bool transposes = true) const {
        return !transposes ? *this : Dense(columns, rows).Map([&](uint32_t r, uint32_t c) { return (*this)(c, r); });
    }

    /// Clipped at the edges.
    Dense Part(uint32_t row, uint32_t column, uint32_t height, uint32_t width) const {
        return Dense(std::min(height, rows - row), std::min(width, columns - column)).Map([&](uint32_t r, uint32_t c) {
            return (*this)(row + r, column + c);
        });
    }

    Dense Padded(uint32_t height, uint32_t width, double value) const {
        return Dense(height, width).Map([&](uint32_t r, uint32_t c) {
            return r < rows && c < columns ? (*this)(r, c) : value;
        });
    }

    /// NZ, padded with zeros to strips of `height` rows.
    Values InStrips(uint32_t strip, uint32_t height) const {
        Values result(size_t{detail::AlignUp(columns, strip)} * height);
        for (uint32_t i = 0; i < values.size(); ++i) {
            result[(i % columns / strip * height + i / columns) * strip + i % columns % strip] = values[i];
        }
        return result;
    }

    /// A matrix of one row is added to every row.
    Dense operator+(const Dense& other) const {
        return Map([&](uint32_t r, uint32_t c) { return (*this)(r, c) + other(r % other.rows, c); });
    }

    Dense operator*(const Dense& other) const {
        return Dense(rows, other.columns).Map([&](uint32_t r, uint32_t c) {
            const double* left = values.data() + size_t{r} * columns;
            const double* right = other.values.data();
            double sum = 0;
            for (size_t k = 0; k < columns; ++k) {
                sum += left[k] * right[k * other.columns + c];
            }
            return sum;
        });
    }

    uint32_t rows;
    uint32_t columns;
    Values values;
};

template <class T>
Gm<T> Upload(const Values& values) {
    return Gm<T>(std::vector<T>(values.begin(), values.end()));
}

template <class T>
Values Download(const Gm<T>& memory) {
    return memory.template Values<double>();
}

/// The steps and depths are left for the object to fit.
inline TCubeTiling TilingFor(GemmCoord shape, GemmCoord base = {16, 16, 32}) {
    TCubeTiling t;
    detail::PutTiling(t, {1, shape, base}, {});
    t.M = t.singleCoreM;
    t.N = t.singleCoreN;
    t.Ka = t.Kb = t.singleCoreK;
    t.isBias = 1;
    return t;
}

inline Switches Under(MatmulTemplate kind, bool Switches::*on = nullptr) {
    Switches switches{kind};
    if (on != nullptr) {
        switches.*on = true;
    }
    return switches;
}

inline Switches Norm(bool Switches::*on = nullptr) { return Under(MatmulTemplate::Norm, on); }
inline Switches Mdl(bool Switches::*on = nullptr) { return Under(MatmulTemplate::Mdl, on); }

/// One product in ND.
template <class In = half, class Out = float>
struct Operands {
    explicit Operands(GemmCoord shape, uint32_t seed = 1, bool transposeA = false, bool transposeB = false)
        : isATransposed(transposeA),
          isBTransposed(transposeB),
          a(Dense::Random(shape.m, shape.k, 3 * seed)),
          b(Dense::Random(shape.k, shape.n, 3 * seed + 1)),
          bias(Dense::Random(1, shape.n, 3 * seed + 2)),
          gmA(Upload<In>(a.Transposed(transposeA).values)),
          gmB(Upload<In>(b.Transposed(transposeB).values)),
          gmBias(Upload<AccumulatorType<In>>(bias.values)),
          gmC(Upload<Out>(Dense(shape.m, shape.n, kUntouched).values)),
          tiling(TilingFor(shape)) {}

    template <class Object>
    void Give(Object& mm) const {
        mm.SetTensorA(gmA.Tensor(), isATransposed);
        mm.SetTensorB(gmB.Tensor(), isBTransposed);
    }

    template <class Object>
    void Start(Object& mm, const Switches& switches = {}, AscendC::TPipe* pipe = nullptr) const {
        mm.Init(&tiling, pipe);
        mm.SetSwitches(switches);
        Give(mm);
    }

    bool isATransposed;
    bool isBTransposed;
    Dense a;
    Dense b;
    Dense bias;
    Gm<In> gmA;
    Gm<In> gmB;
    Gm<AccumulatorType<In>> gmBias;
    Gm<Out> gmC;
    TCubeTiling tiling;
};

/// A test kernel's own event. The mutation tests leave it alone.
template <HardEvent kEvent>
void Order() {
    AscendC::SetFlag<kEvent>(7);
    AscendC::WaitFlag<kEvent>(7);
}

/// Launches one block with the checker on and automatic sync off. It starts and ends the kernel as one with no TPipe
/// must.
class Bench {
public:
    explicit Bench(KernelType type = KernelType::AicOnly, uint32_t threads = 1) : type_(type), threads_(threads) {}

    std::vector<Finding> Findings(const Body& body) {
        testing::Settings settings = WithoutAutoSync(
            CUBEKIT_FOR_950 ? Strict() : OnChip(type_ == KernelType::AiCore ? "Ascend310P3" : "Ascend910B1"));
        settings.threads = threads_;
        settings.strict = settings.strict && !allowsWarnings_;
        std::mutex mutex;
        seen.clear();
        testing::Emulation emulation(settings, [&](const testing::Instruction& instruction) {
            const std::lock_guard<std::mutex> lock(mutex);
            seen.push_back(instruction);
        });
        emulation.DropSync(drops_);
        LaunchKernel({type_, 1}, [&] {
            AscendC::InitSocState();
            body();
            Fence();
        });
        aclrtSynchronizeStream(nullptr);
        // These tests also use what cubekit's object serves beyond the vendor's, of which the strict level tells.
        std::vector<Finding> findings = emulation.TakeFindings();
        const auto isOfVendors = [](const Finding& each) {
            return each.message.rfind("the vendor's Matmul object", 0) == 0;
        };
        findings.erase(std::remove_if(findings.begin(), findings.end(), isOfVendors), findings.end());
        return findings;
    }

    /// Expects no finding.
    void Run(const Body& body) {
        for (const Finding& finding : Findings(body)) {
            isBroken_ = isBroken_ || finding.kind == FindingKind::Race || !dropsEvent_;
            EXPECT_TRUE(isMutated_) << ToString(finding);
        }
    }

    void Expect(const Values& got, const Values& wanted, int line = __builtin_LINE()) const {
        const auto at = std::mismatch(got.begin(), got.end(), wanted.begin(), wanted.end());
        if (!isMutated_ && (at.first != got.end() || at.second != wanted.end())) {
            ADD_FAILURE() << "line " << line << ": element " << at.first - got.begin() << " of " << got.size() << " is "
                          << (at.first != got.end() ? *at.first : 0) << ", not "
                          << (at.second != wanted.end() ? *at.second : 0);
        }
    }

    /// Instructions whose name starts so, or events of that kind; on `pipe`, if it is given.
    size_t Count(const std::string& name, const std::string& pipe = "") const {
        return static_cast<size_t>(std::count_if(seen.begin(), seen.end(), [&](const testing::Instruction& i) {
            return (std::string(i.name).rfind(name, 0) == 0 || i.event == name) && (pipe.empty() || pipe == i.pipe);
        }));
    }

    /// What the cube core read from GM.
    uint64_t BytesLoaded() const {
        uint64_t bytes = 0;
        for (const testing::Instruction& i : seen) {
            bytes += !i.isOnVectorCore && std::strcmp(i.pipe, "MTE2") == 0 ? i.bytesRead : 0;
        }
        return bytes;
    }

    /// Runs each scenario as it is, and then without each synchronisation that `isOwn` picks: an event by its kind and
    /// id, and anything else by its line. Some scenario must need each of them.
    void ExpectEachSyncIsNeeded(const std::vector<std::function<void(Bench&)>>& scenarios, size_t count,
                                const testing::InstructionFilter& isOwn) {
        const auto keyOf = [&](const testing::Instruction& i) {
            return !isOwn(i)         ? ""
                   : i.event.empty() ? std::strrchr(i.file, '/') + (":" + std::to_string(i.line))
                                     : i.event + " " + std::to_string(i.id);
        };
        std::map<std::string, bool> isNeeded;
        for (const auto& scenario : scenarios) {
            std::map<std::string, bool> used;
            drops_ = [&](const testing::Instruction& i) { return used.emplace(keyOf(i), !i.event.empty()), false; };
            scenario(*this);
            used.erase("");
            isMutated_ = true;
            for (const auto& sync : used) {
                drops_ = [&](const testing::Instruction& i) { return keyOf(i) == sync.first; };
                dropsEvent_ = sync.second;
                isBroken_ = isNeeded[sync.first];
                isBroken_ ? void() : scenario(*this);
                isNeeded[sync.first] = isBroken_;
            }
            isMutated_ = false;
        }
        drops_ = nullptr;
        EXPECT_EQ(isNeeded.size(), count) << ::testing::PrintToString(isNeeded);
        for (const auto& [sync, needed] : isNeeded) {
            EXPECT_TRUE(needed) << sync;
        }
    }

    /// Expects `body` to be stopped by that rule, with that field named.
    void Refuses(Rule rule, Field field, const Body& body, int line = __builtin_LINE()) {
        const std::string text = ::testing::PrintToString(Findings(body));
        const std::string start = "cubekit: " + (field != Field::None ? NameOf(field) + std::string(": ") : "");
        for (const std::string& part : {"[" + std::string(NameOf(rule)) + "]", start, std::string("[assertion]")}) {
            EXPECT_NE(text.find(part), std::string::npos) << "line " << line << ": no '" << part << "' in " << text;
        }
    }

    /// For a call that a release build takes, so it runs at the default level. `isAlone` is false if the kernel then
    /// meets something else.
    void Warns(Rule rule, const Body& body, bool isAlone = true, int line = __builtin_LINE()) {
        allowsWarnings_ = true;
        const std::vector<Finding> findings = Findings(body);
        allowsWarnings_ = false;
        EXPECT_THAT(findings, testing::HasFinding(FindingKind::Parameter, NameOf(rule))) << "line " << line;
        EXPECT_EQ(::testing::Value(findings, testing::HasNoErrors()), isAlone) << "line " << line;
    }

    std::vector<testing::Instruction> seen;  ///< Of the last launch.

private:
    KernelType type_;
    uint32_t threads_;
    testing::InstructionFilter drops_;
    bool allowsWarnings_ = false;
    bool isMutated_ = false;
    bool dropsEvent_ = false;
    bool isBroken_ = false;
};

inline bool IsFrom(const testing::Instruction& instruction, const char* path) {
    return std::strstr(instruction.file, path) != nullptr;
}

}  // namespace cubekit::test::object
