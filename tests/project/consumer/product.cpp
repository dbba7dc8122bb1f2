#include "product.hpp"

cubekit::Status Multiply(const cubekit::Device& device, const cubekit::Matrix<half>& a, const cubekit::Matrix<half>& b,
                         const cubekit::Matrix<float>& c) {
    return cubekit::Gemm<cubekit::CFG_MDL>(device, a, b, c);
}
