// The release's programs, joined into one so that the kernels that they share compile once.
#include <cubekit/cubekit.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace example01 {
#include "examples/01_first_matmul.cpp"
}
namespace example02 {
#include "examples/02_compose_a_kernel.cpp"
}
namespace example03 {
#include "examples/03_matmul_object.cpp"
}
namespace example04 {
#include "examples/04_bias_and_gelu.cpp"
}
namespace example05 {
#include "examples/05_two_outputs_and_a_reduction.cpp"
}
namespace example06 {
#include "examples/06_nd2nz_on_vector_cores.cpp"
}
namespace example07 {
#include "examples/07_automatic_choice.cpp"
}
namespace example08 {
#include "examples/08_batch.cpp"
}
namespace example09 {
#include "examples/09_quantised.cpp"
}
namespace example10 {
#include "examples/10_experts_with_swiglu.cpp"
}
namespace own_parts {
#include "own_parts.cpp"
}

int main() {
    int failed = 0;
    for (const auto program :
         {example01::main, example02::main, example03::main, example04::main, example05::main, example06::main,
          example07::main, example08::main, example09::main, example10::main, own_parts::main}) {
        failed += program() != 0 ? 1 : 0;
    }
    return failed;
}
