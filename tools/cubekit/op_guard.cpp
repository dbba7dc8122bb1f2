#include "tools/cubekit/op_guard.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "tools/cubekit/options.hpp"
#include "tools/operator/host_library.hpp"

namespace cubekit::tool {
namespace {

constexpr int kCrashSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGTRAP};

bool isGuarding = false;
/// The real standard output, while the operator's goes to standard error.
int jsonDescriptor = -1;

/// A signal's handler may call it.
void WriteParts(int descriptor, std::initializer_list<const char*> parts) {
    for (const char* part : parts) {
        if (write(descriptor, part, std::strlen(part)) < 0) {
            return;
        }
    }
}

[[noreturn]] void EndWith(const char* cause) {
    const char* role = folder::RunningRole();
    const char* subject = role != nullptr ? role : "the run of the kernel";
    WriteParts(STDERR_FILENO, {"cubekit: error: ", subject, cause, "\n"});
    if (jsonDescriptor >= 0) {
        WriteParts(jsonDescriptor, {R"({"ok":false,"error":")", subject, cause, "\"}\n"});
    }
    _exit(role != nullptr ? kBadInput : kWrongResult);
}

void OnCrash(int signal) { EndWith(folder::CrashText(signal)); }

void OnExit() {
    if (isGuarding) {
        std::fflush(stdout);
        EndWith(" called exit");
    }
}

void HandleCrashes(void (*handler)(int)) {
    struct sigaction action {};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = handler;
    for (const int signal : kCrashSignals) {
        sigaction(signal, &action, nullptr);
    }
}

}  // namespace

OpGuard::OpGuard(bool json) {
    static char stack[1 << 16];  // The crash may be an overflow of the usual one.
    const stack_t alternate{stack, 0, sizeof stack};
    sigaltstack(&alternate, nullptr);
    HandleCrashes(OnCrash);
    std::atexit(OnExit);
    if (json) {
        jsonDescriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    isGuarding = true;
}

OpGuard::~OpGuard() {
    isGuarding = false;
    HandleCrashes(SIG_DFL);
    if (jsonDescriptor >= 0) {
        std::fflush(stdout);
        dup2(jsonDescriptor, STDOUT_FILENO);
        close(jsonDescriptor);
        jsonDescriptor = -1;
    }
}

}  // namespace cubekit::tool
