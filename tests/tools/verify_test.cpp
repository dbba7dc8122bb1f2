#include "tools/cubekit/verify.hpp"

#include <gmock/gmock.h>

namespace cubekit::tool {
namespace {

TEST(Verify, FindsAWrongElement) {
    const float a[] = {1, 2};
    const float b[] = {3, 4, 5, 6};
    float c[] = {13, 16};
    const Problem problem{{1, 2, 2}, {DataType::F32}, {DataType::F32}, {DataType::F32}};
    const auto bytes = [](const float* values) { return reinterpret_cast<const uint8_t*>(values); };
    EXPECT_EQ(Verify(problem, {bytes(a), bytes(b), bytes(c), nullptr}).wrong, 0U);
    c[1] = 16.001F;
    EXPECT_EQ(Verify(problem, {bytes(a), bytes(b), bytes(c), nullptr}).wrong, 1U);
}

}  // namespace
}  // namespace cubekit::tool
