// Programs that must not compile. See BuildTests.cmake for the form.
#include "acl/acl.h"
#include "lib/matmul_intf.h"

namespace cubekit::test::refused {

using Floats = AscendC::LocalTensor<float>;

template <class T>
void NeverInstantiated(const AscendC::LocalTensor<T>& x) {
    AscendC::Subs<T>(x, x, 1, 64);
}

template <class Input>
struct OwnModule {
    MATMUL_USE_MODULE_ON(CubeInBuffer, Input::TAG);
    void Reset() { MATMUL_MODULE(CubeInBuffer)->Reset(Input::TAG == AscendC::InputTypeTag::B); }
};

template <const auto& kConfig, class... Types>
struct WithOwnModule : MatmulPolicy<kConfig, Types...> {
    using CopyCubeInB = OwnModule<AscendC::MatmulInputBType<void, float>>;
};

void NotEmulated([[maybe_unused]] const Floats& x) {
#ifdef CASE_LATER_CHIPS  // error: Neg is not emulated: only chips after A3
    AscendC::Neg(x, x, 64);
#endif
#ifdef CASE_BUILTIN  // error: not emulated: it uses a register
    get_pc();
#endif
#ifdef CASE_BUILTIN_TYPE  // error: does not take this element type
    vexp(static_cast<int*>(nullptr), static_cast<int*>(nullptr), 1, 1, 1, 8, 8);
#endif
#ifdef CASE_ACL  // error: not emulated: kernels are host functions
    aclrtBinaryLoadFromFile("", nullptr, nullptr);
#endif
#ifdef CASE_MODULE  // error: replaces a module
    using In = MatmulType<AscendC::TPosition::GM, CubeFormat::ND, float>;
    MatmulImpl<In, In, In, In, CFG_NORM, MatmulCallBackFunc<>, WithOwnModule> product;
#endif
}

}  // namespace cubekit::test::refused
