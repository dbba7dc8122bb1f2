// A cube core's L1 panels, L0 buffers and their events. Main loops borrow them, so several can take turns on a core.
#pragma once

#include <cstdint>

#include "cubekit/config/cube_layout.hpp"
#include "cubekit/pipeline/accumulator_ring.hpp"
#include "cubekit/pipeline/operand_buffers.hpp"

namespace cubekit {

template <class ArchTag = DefaultArch>
class CubeBuffers {
public:
    CUBEKIT_DEVICE CubeBuffers() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.

    /// For the loops with these plans. Whether they fit is what PlanTogether says on the host.
    template <uint32_t kCount>
    CUBEKIT_DEVICE CubeBuffers(CoreResources& resources, const Plan (&plans)[kCount],
                               CallSite site = CallSite::Here()) {
        CUBEKIT_CALLED_FROM(site);
        constexpr Architecture kArchitecture = ArchTag::kValue;
        detail::CubeLayout layout;
        for (const Plan& plan : plans) {
            layout = detail::Covering(layout, plan, kArchitecture);
        }
        CUBEKIT_ON_HOST_BACKEND(resources.Admit("CubeBuffers", layout.Bytes(), kArchitecture.capacity, site));
        Open(resources, layout);
    }

    /// Orders the next user of the buffers after the loops. A kernel that simply ends need not call it.
    CUBEKIT_DEVICE void Close() {
        l1A_.Close();
        l1B_.Close();
        l0_.Close();
        l0c_.Close();
    }

private:
    template <const MatmulConfig&, class, class, class, class, class>
    friend class BlockMmad;

    /// A part of the layout with no slots takes nothing.
    CUBEKIT_DEVICE void Open(CoreResources& resources, const detail::CubeLayout& layout) {
        layout_ = layout;
        l0_.Open(resources, layout);
        l1A_.Open(resources, layout.a);
        l1B_.Open(resources, layout.b);
        l0c_.Open(resources, layout.l0c);
    }

    detail::CubeLayout layout_;
    detail::PanelSlots<detail::Side::A> l1A_;
    detail::PanelSlots<detail::Side::B> l1B_;
    detail::L0Stage l0_;
    detail::AccumulatorRing<ArchTag> l0c_;
};

}  // namespace cubekit
