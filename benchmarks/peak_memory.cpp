// Prints the MiB that a process needs beyond its operands for one half product of M, N and K, with every check on.
#include <cubekit/cubekit.hpp>

#include <fstream>
#include <string>

int main(int argc, char** argv) {
    using namespace cubekit;
    if (argc != 4) {
        fmt::print(stderr, "Usage: cubekit_peak_memory M N K\n");
        return 2;
    }
    const auto extent = [&](int i) { return static_cast<uint32_t>(std::stoul(argv[i])); };
    const Device device;
    const auto a = device.Allocate<half>({extent(1), extent(3)});
    const auto b = device.Allocate<half>({extent(3), extent(2)});
    const auto c = device.Allocate<float>({extent(1), extent(2)});
    aclrtMemset(a.data, a.Bytes(), 0, a.Bytes());
    aclrtMemset(b.data, b.Bytes(), 0, b.Bytes());
    PlanRequest request;
    request.schedule = Schedule{};  // The same kernel at every size: one with vector cores keeps more cores alive.
    if (!Gemm(device, a, b, c, request)) {
        return 1;
    }
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    double kibibytes = 0;
    status >> kibibytes;
    fmt::print("{}\n", (kibibytes * 1024 - static_cast<double>(a.Bytes() + b.Bytes() + c.Bytes())) / (1 << 20));
    return 0;
}
