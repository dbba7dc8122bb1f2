// An integer division by zero does not stop an AI core, and CATLASS's kernels compute remainders by zero that they then
// discard. An x86 host would trap, so during a launch this steps over the instruction. Other hosts do not trap.
#pragma once

#include <csignal>
#include <cstdint>

#include "cubekit/emu/launch/core.hpp"

namespace cubekit::detail::emu {

#if defined(__x86_64__)

class DivisionGuard {
public:
    DivisionGuard() {
        struct sigaction action {};
        action.sa_sigaction = &Handle;
        action.sa_flags = SA_SIGINFO;
        sigaction(SIGFPE, &action, &Outer());
    }

    DivisionGuard(const DivisionGuard&) = delete;
    DivisionGuard& operator=(const DivisionGuard&) = delete;
    ~DivisionGuard() { sigaction(SIGFPE, &Outer(), nullptr); }

private:
    /// Launches take turns, so one is enough.
    static struct sigaction& Outer() {
        static struct sigaction outer {};
        return outer;
    }

    /// Of a div or idiv: prefixes, the opcode, the operand's form, and its index byte and displacement. 0 for any
    /// other.
    static int LengthAt(const uint8_t* code) {
        int at = 0;
        while ((code[at] >= 0x64 && code[at] <= 0x67) || (code[at] & 0xf0) == 0x40) {
            ++at;
        }
        if ((code[at] & 0xfe) != 0xf6) {
            return 0;
        }
        const int mode = code[at + 1] >> 6;
        const bool hasIndex = mode != 3 && (code[at + 1] & 7) == 4;
        const bool isAbsolute = mode == 0 && (code[at + (hasIndex ? 2 : 1)] & 7) == 5;
        return at + (hasIndex ? 3 : 2) + (mode == 1 ? 1 : mode == 2 || isAbsolute ? 4 : 0);
    }

    static void Handle(int /*signal*/, siginfo_t* info, void* context) {
        greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
        Core* core = cubekit_emu_thread()->core;
        const int length = core != nullptr && info->si_code == FPE_INTDIV
                               ? LengthAt(reinterpret_cast<const uint8_t*>(registers[REG_RIP]))
                               : 0;
        if (length == 0) {  // It is none of a kernel's. The instruction runs again, and traps as it would have.
            sigaction(SIGFPE, &Outer(), nullptr);
            return;
        }
        // The registers keep the dividend, so the quotient and the remainder are junk.
        registers[REG_RIP] += length;
        core->hasDividedByZero = true;
    }
};

#else

struct DivisionGuard {};

#endif

}  // namespace cubekit::detail::emu
