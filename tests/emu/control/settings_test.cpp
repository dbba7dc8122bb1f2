#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>

#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

/// Sets a variable for as long as it lives.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const char* value) : name_(name) {
        if (const char* before = std::getenv(name)) {
            before_ = before;
        }
        setenv(name, value, 1);
    }
    ~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

private:
    const char* name_;
    std::optional<std::string> before_;
};

testing::Settings SettingsWith(const char* soc, const char* threads) {
    const ScopedVariable first("CUBEKIT_SOC", soc);
    const ScopedVariable second("CUBEKIT_THREADS", threads);
    return testing::EnvironmentSettings();
}

TEST(EnvironmentSettings, EmptyVariablesLeaveTheDefaults) {
    EXPECT_STREQ(SettingsWith("", "").chip->name, "Ascend910B1");
    EXPECT_EQ(SettingsWith("", "").threads, 0U);
}

TEST(EnvironmentSettings, ChooseTheChipAndTheThreads) {
    EXPECT_STREQ(SettingsWith("Ascend910B4-1", "").chip->name, "Ascend910B4-1");
    EXPECT_STREQ(SettingsWith("310p3", "").chip->name, "Ascend310P3");
    EXPECT_EQ(SettingsWith("", "1").threads, 1U);
    EXPECT_EQ(SettingsWith("", "1024").threads, 1024U);
}

TEST(EnvironmentSettings, ABadValueNamesItsVariable) {
    using ::testing::ThrowsMessage;
    EXPECT_THAT([] { SettingsWith("Ascend910", ""); },
                ThrowsMessage<std::invalid_argument>(AllOf(HasSubstr("CUBEKIT_SOC"), HasSubstr("Ascend910B1"))));
    for (const char* threads : {"0", "-1", "1025", "2x", "1.5", "all", "99999999999999999999"}) {
        EXPECT_THAT([&] { SettingsWith("", threads); },
                    ThrowsMessage<std::invalid_argument>(HasSubstr("CUBEKIT_THREADS")))
            << threads;
    }
}

}  // namespace
}  // namespace cubekit::test
