// The kernels of the 950's published rows.
#include "benchmarks/published_products.hpp"

namespace cubekit::calibration {

void LaunchOn950(const Row& row) {
    if (row["k"] == 0) {
        (row["passes"] != 0 ? Read : Transform)(row);
    } else if (row.Text("type") == "int8") {
        MultiplyByHand<MatrixType<int8_t, Order::Dynamic>>(row);
    } else if (row.Text("type") == "mxfp4") {
        MultiplyByHand<MxMatrixType<float4_e1m2x2_t, Order::Dynamic>>(row);
    } else {
        MultiplyByHand<MatrixType<half, Order::Dynamic>>(row);
    }
}

}  // namespace cubekit::calibration
