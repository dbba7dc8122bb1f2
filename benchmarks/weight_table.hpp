// Tables of modelled times for quantised products.
#pragma once

#include <string>

namespace cubekit::benchmarks {

/// W4A16 and W8A16 beside the half product, on the layers whose name holds `filter`.
void PrintWeightTable(const std::string& filter);

/// A W8A8 mixture-of-experts layer.
void PrintExpertTable();

}  // namespace cubekit::benchmarks
