// The part of a core that instructions work on: its registers, its buffers, and the host's arithmetic.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "cubekit/emu/compute/pending_products.hpp"
#include "cubekit/emu/control/settings.hpp"
#include "cubekit/emu/instructions/description.hpp"
#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/memory/local_memory.hpp"

namespace cubekit::detail::emu {

/// It knows nothing of the checker or the timing model, and of other cores only the buffers that it can reach.
class Datapath {
public:
    struct Storage {
        LocalMemory memory;
        PendingProducts products;
        std::vector<uint8_t> scratch;
    };

    Datapath(const CoreIdentity& identity, Storage& storage, const Settings& machine, const HostKernels& kernels,
             std::mutex& atomics)
        : settings(machine), atomicsMutex(atomics), storage_(storage), kernels_(kernels) {
        state.identity = identity;
        state.architecture = settings.chip->architecture;
        state.instructions = &isa::InstructionSetOf(state.architecture.npuArch);
        state.usesHf32 = settings.startsWithHf32 && identity.kind == CoreKind::Cube;
        storage.memory.Reset(identity.kind, state.architecture.capacity);
        storage.products.Forget();
        group_[identity.Member()] = &storage.memory;
    }

    const HostKernels& Kernels() const { return kernels_; }
    LocalMemory& Memory() const { return storage_.memory; }
    PendingProducts& Products() const { return storage_.products; }

    /// Where the chip has paths between the cores of a group, call this with each of them before the kernel runs.
    void Connect(const Datapath& other) { group_[other.state.identity.Member()] = &other.Memory(); }

    /// The place in the group of the core that owns the operand's buffer.
    uint32_t OwnerOf(const Operand& operand) const {
        if (state.instructions->groupPaths) {
            if (operand.space == Space::Ub && state.identity.kind == CoreKind::Cube) {
                return 1U + operand.vectorCore;
            }
            if (operand.space == Space::L1 || (operand.space == Space::SsBuffer && group_[0] != nullptr)) {
                return 0;
            }
        }
        return state.identity.Member();
    }

    /// False if the launch has no such core.
    bool CanReach(const Operand& operand) const { return group_[OwnerOf(operand)] != nullptr; }

    /// The core's own, unless the operand lies in another core of its group.
    LocalMemory& MemoryOf(const Operand& operand) const {
        LocalMemory* owner = group_[OwnerOf(operand)];
        return owner != nullptr ? *owner : Memory();
    }

    /// Lets instructions work on the checker's bytes, in the place of every buffer that the core can reach.
    void ShowShadow(bool shows) const {
        for (LocalMemory* memory : group_) {
            if (memory != nullptr) {
                memory->ShowShadow(shows);
            }
        }
    }

    uint8_t* Bytes(const Operand& operand) const {
        if (operand.space == Space::L0C && !Memory().ShowsShadow()) {
            Products().Complete(Kernels());
        }
        return operand.space == Space::Gm ? reinterpret_cast<uint8_t*>(operand.address + globalShift)
                                          : MemoryOf(operand).Base(operand.space) + operand.address;
    }

    /// Room for one instruction's intermediate values.
    uint8_t* Scratch(uint64_t bytes) const {
        if (storage_.scratch.size() < bytes) {
            storage_.scratch.resize(bytes);
        }
        return storage_.scratch.data();
    }

    CoreState state;
    uint64_t globalShift = 0;  ///< While the checker puts other bytes in the place of GM.
    const Settings& settings;
    std::mutex& atomicsMutex;  ///< All cores of a launch share it.

private:
    Storage& storage_;
    const HostKernels& kernels_;
    LocalMemory* group_[kMaxGroupCores] = {};
};

}  // namespace cubekit::detail::emu
