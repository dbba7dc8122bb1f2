// The Matmul object, in both its forms, and its registration. docs/matmul-object.md describes them.
#pragma once

#include <cstdint>

#include "cubekit/config/presets.hpp"
#include "cubekit/object/matmul_client.hpp"
#include "cubekit/object/matmul_impl.hpp"
#include "cubekit/object/server.hpp"
#include "cubekit/object/static_tiling.hpp"

namespace cubekit::detail {

/// Calls `visit(object, number, tiling)` for each pair. A tiling may be on the stack or in GM.
template <class First, class Visit, class Object, class TilingPointer, class... Rest>
CUBEKIT_DEVICE void ForEachPair(const Visit& visit, uint8_t number, Object& object, TilingPointer tiling,
                                Rest&&... rest) {
    static_assert(Object::Traits::kUse.isMixed == First::kUse.isMixed &&
                      Object::Traits::kUse.isDualMaster == First::kUse.isDualMaster,
                  "cubekit: a kernel's Matmul objects are all of one form, and agree on enableMixDualMaster");
    static_assert(Object::Traits::kConfig.isA2B2Shared == First::kConfig.isA2B2Shared,
                  "cubekit: isA2B2Shared must be the same for all Matmul objects");
    visit(object, number, tiling);
    if constexpr (sizeof...(Rest) != 0) {
        ForEachPair<First>(visit, static_cast<uint8_t>(number + 1), rest...);
    }
}

template <class Object, class... Rest>
CUBEKIT_DEVICE void ShareL0(Object& first, Rest&&... rest) {
    ForEachPair<typename Object::Traits>(
        [&](auto& object, uint8_t /*number*/, auto /*tiling*/) {
            ObjectAccess::EngineOf(object).TakeTurnsWith(ObjectAccess::EngineOf(first));
        },
        0, first, rest...);
}

/// True if the core has no part in the rest of the kernel. A single object needs no tiling yet.
template <class Object, class... Rest>
CUBEKIT_DEVICE bool RegisterMatmul(CallSite site, AscendC::TPipe* pipe, GM_ADDR workspace, MatmulLink& link,
                                   Object& first, Rest&&... rest) {
    using First = typename Object::Traits;
    static_assert(sizeof...(Rest) <= 7, "cubekit: a kernel registers at most four Matmul objects");
    if constexpr (sizeof...(Rest) == 0) {
        return RegisterMatmul(site, pipe, workspace, link, first, static_cast<const TCubeTiling*>(nullptr));
    } else if constexpr (!First::kUse.isMixed) {
        if ASCEND_IS_AIV {
            return true;
        }
        ForEachPair<First>([&](auto& object, uint8_t /*number*/, auto tiling) { object.Init(tiling, pipe, site); }, 0,
                           first, rest...);
        ShareL0(first, rest...);
        return false;
    } else {
        ForEachPair<First>(
            [&](auto& object, uint8_t number, auto tiling) {
                CUBEKIT_CALLED_FROM(site);
                ObjectAccess::Bind(object, number, tiling, pipe, link);
            },
            0, first, rest...);
        ShareL0(first, rest...);
        if constexpr (First::kUse.isDualMaster) {
            CUBEKIT_CALLED_FROM(site);
            CUBEKIT_REQUIRE_THAT(AscendC::GetTaskRatio() == 1 || First::kSharesBoth, Rule::DualMaster);
        } else if ASCEND_IS_AIC {
            const auto forEach = [&](const auto& visit) {
                ForEachPair<First>([&](auto& object, uint8_t number, auto /*tiling*/) { visit(object, number); }, 0,
                                   first, rest...);
            };
            MatmulServer<decltype(forEach)>(pipe, workspace, forEach, site).Run();
            return true;
        } else {
            CUBEKIT_CALLED_FROM(site);
            link.Connect(pipe, workspace);
        }
        return false;
    }
}

}  // namespace cubekit::detail

/// The arguments after the system workspace are each object and a pointer to its tiling. A core that has no more to do
/// returns from the enclosing function: the vector cores for MatmulImpl, and for MatmulClient the cube core, once it
/// has served them. Clients work until the enclosing scope ends.
#define CUBEKIT_REGISTER_MATMUL(pipe, workspace, ...)                                                    \
    ::cubekit::detail::MatmulLink cubekitLink;                                                           \
    if (::cubekit::detail::RegisterMatmul(::cubekit::CallSite::Here(), (pipe), (workspace), cubekitLink, \
                                          __VA_ARGS__)) {                                                \
        return;                                                                                          \
    }                                                                                                    \
    static_cast<void>(0)
