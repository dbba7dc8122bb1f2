// Programs that must not compile. See BuildTests.cmake for the form.
#include "kernel_operator.h"

namespace cubekit::test::refused {

void Kernel([[maybe_unused]] GM_ADDR tiling) {
    KERNEL_TASK_TYPE(0, KERNEL_TYPE_AIV_ONLY);
    KERNEL_TASK_TYPE(UINT64_MAX, KERNEL_TYPE_AIC_ONLY);
#ifdef CASE_VECTORCORE  // error: kernel type is reserved
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_VECTORCORE);
#endif
#ifdef CASE_MIX_AICORE  // error: kernel type is reserved
    KERNEL_TASK_TYPE(1, KERNEL_TYPE_MIX_AICORE);
#endif
#ifdef CASE_MAX  // error: kernel type is reserved
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MAX);
#endif
#ifdef CASE_NEGATIVE_KEY  // error: tiling key cannot be negative
    KERNEL_TASK_TYPE(-1, KERNEL_TYPE_AIV_ONLY);
#endif
#ifdef CASE_RATIO  // error: __mix__ takes
    detail::emu::MixType<2, 1>();
#endif
#ifdef CASE_TILING_NOT_PLAIN  // error: tiling data is a plain struct
    struct Polymorphic {
        virtual ~Polymorphic() = default;
    };
    GET_TILING_DATA_WITH_STRUCT(Polymorphic, data, tiling);
#endif
}

}  // namespace cubekit::test::refused
