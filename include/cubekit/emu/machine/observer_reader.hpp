// The reader that shows instructions to a test or a tool.
#pragma once

#include "cubekit/emu/machine/description.hpp"
#include "cubekit/emu/observation.hpp"

namespace cubekit::detail::emu {

class ObserverReader : public Reader {
public:
    explicit ObserverReader(const testing::InstructionObserver& observer) : observer_(observer) {}

    void Read(const CoreIdentity& core, const Description& instruction) override {
        testing::Instruction seen{instruction.name,
                                  NameOf(instruction.pipe),
                                  instruction.site.file,
                                  instruction.site.line,
                                  core.kind == CoreKind::Vector,
                                  core.Index(),
                                  0,
                                  0,
                                  instruction.operations};
        for (const Access& access : instruction.accesses) {
            seen.bytesRead += access.use != Use::Write ? access.pattern.Bytes() : 0;
            seen.bytesWritten += access.use != Use::Read ? access.pattern.Bytes() : 0;
        }
        observer_(seen);
    }

private:
    const testing::InstructionObserver& observer_;
};

}  // namespace cubekit::detail::emu
