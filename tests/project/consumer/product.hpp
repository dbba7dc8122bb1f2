#pragma once

#include <cubekit/cubekit.hpp>

cubekit::Status Multiply(const cubekit::Device& device, const cubekit::Matrix<half>& a, const cubekit::Matrix<half>& b,
                         const cubekit::Matrix<float>& c);
