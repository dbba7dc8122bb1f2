#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "tools/cubekit-cc/rewriter.hpp"

namespace cubekit::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string Rewritten(const std::string& source) { return cc::Rewrite(source, {}).text; }

TEST(CcRewriter, LeavesOtherCodeAlone) {
    for (const char* source :
         {"friend S& operator<<<T>(S&, A<B<C<T>>>);", R"(s = "\" k<<<1>>>() __cubekit_global__";)",
          "s = u8R\"x(\n)\" k<<<1>>>()\n)x\";", "// k<<<1>>>()\n/* <<< */", "#pragma note <<<\n", ""}) {
        EXPECT_EQ(Rewritten(source), source);
    }
}

TEST(CcRewriter, OpensAScopeInTheBodyOfAVectorFunction) {
    const std::string scope = "{ const ::cubekit::detail::emu::VectorScope cubekitScope;";
    EXPECT_THAT(Rewritten("__cubekit_simd_vf__ __aicore__ void f(S s = {}) { g(); }"),
                HasSubstr("f(S s = {}) " + scope + " g(); }"));
    EXPECT_THAT(Rewritten("__cubekit_simd_vf__ void f(); void g() {}"), Not(HasSubstr("cubekit")));
}

/// An argument as the launch passes it on, so that a void* converts to the kernel's pointer.
std::string Passed(const std::string& argument) { return "::cubekit::detail::emu::Loosened(" + argument + ")"; }

TEST(CcRewriter, FindsTheWholeNameOfTheKernel) {
    for (const std::string name :
         {"k", "::k", "a::b::k", "k<A<B<int>>, (2 > 1)>", "::a::Outer<T>::template k<U>", "(*pointer)"}) {
        for (const std::string before : {"", "if (a > b)", "else", "return", "case 1:", "c = '\"'; n = 1'000;"}) {
            EXPECT_THAT(Rewritten((before + " ").append(name).append("<<<n >> 1, nullptr, s>>>(x);")),
                        ::testing::AllOf(StartsWith(before + "  ::cubekit::detail::emu::LaunchChevrons(2201, "),
                                         HasSubstr("{ " + name + "(" + Passed("cubekitArguments") + "...); }"),
                                         ::testing::EndsWith("Chevrons(n >> 1, nullptr, s))(x);")));
        }
    }
}

TEST(CcRewriter, RepeatsNullArgumentsWhereItCanCountThem) {
    EXPECT_THAT(Rewritten("k<<<1>>>(0, f(a, 0), __null);"),
                HasSubstr("k(0, " + Passed("cubekitArgument3") + ", __null)"));
    EXPECT_THAT(Rewritten("k<<<1>>>(static_cast<T>(a), 0);"), HasSubstr("k(" + Passed("cubekitArgument1") + ", 0)"));
    EXPECT_THAT(Rewritten("k<<<1>>>(f<A, B>(), 0);"), HasSubstr("k(" + Passed("cubekitArguments") + "...)"));
    EXPECT_THAT(Rewritten("k<<<1>>>(rest..., 0);"), HasSubstr("k(" + Passed("cubekitArguments") + "...)"));
}

TEST(CcRewriter, AnAttributeBelongsToOneKernel) {
    EXPECT_THAT(Rewritten("__cubekit_cube__ __cubekit_global__ void k(P p = {}) {}"),
                ::testing::AllOf(HasSubstr("(P p = {}) { if ("), HasSubstr("AicOnly"), Not(HasSubstr("__cubekit"))));
    EXPECT_THAT(Rewritten("__cubekit_global__ __cubekit_mix__(1, (2)) void k() {}"), HasSubstr("MixType<1, (2)>"));
    EXPECT_THAT(Rewritten("__cubekit_global__ __cubekit_cube__ void k(); void f() {}"), Not(HasSubstr("if")));
    EXPECT_THAT(Rewritten("__cubekit_cube__ void f() {} __cubekit_global__ void k() {}"), Not(HasSubstr("AicOnly")));
}

TEST(CcRewriter, KeepsEveryLine) {
    const std::string source =
        "__cubekit_global__ __cubekit_mix__(1,\n2) void k()\n{\n}\nk<\nT>\n<<<1,\n0>>>\n(0,\nlast);";
    const std::string text = Rewritten(source);
    EXPECT_EQ(std::count(text.begin(), text.end(), '\n'), std::count(source.begin(), source.end(), '\n'));
    EXPECT_THAT(text, ::testing::EndsWith("\nlast);"));
}

TEST(CcRewriter, SyntaxErrorsNameTheUsersLine) {
    for (const auto& [bad, reason] : {std::pair{"k<<<1(x);", "expected >>>"},
                                      {"k<<<1>>>;", "expected >>>"},
                                      {"k<<<1", "expected >>>"},
                                      {"<<<1>>>();", "expected a kernel's name"},
                                      {"k<<<1>>>(x", "this bracket"},
                                      {"__cubekit_mix__ void k();", "__mix__ takes"}}) {
        const std::string source = std::string("# 1 \"a.h\" 1 3\nint a;\n# 40 \"my app.asc\" 2\n\n") + bad;
        EXPECT_THAT([&] { Rewritten(source); }, ::testing::ThrowsMessage<cc::SyntaxError>(
                                                    StartsWith(std::string("my app.asc:41: error: ") + reason)));
    }
}

}  // namespace
}  // namespace cubekit::test
