// Memory is allocated in this file and used by a launch in the other, so both must see one machine.
#include <vector>

#include "product.hpp"

int main() {
    const cubekit::Device device;
    const auto a = device.Upload<half>(std::vector<float>{1, 2, 3, 4, 5, 6}, {2, 3});
    const auto b = device.Upload<half>(std::vector<float>{7, 8, 9, 10, 11, 12}, {3, 2});
    const auto c = device.Allocate<float>({2, 2});
    const cubekit::Status status = Multiply(device, a, b, c);
    fmt::print("{}\n", status);
    return status && device.Download(c) == std::vector<float>{58, 64, 139, 154} ? 0 : 1;
}
