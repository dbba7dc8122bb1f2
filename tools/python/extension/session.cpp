// Turns on the one emulator, the settings of a turn, and Ctrl-C.
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "cubekit/testing/shapes.hpp"
#include "tools/python/extension/binding.hpp"

namespace cubekit::python {
namespace {

constexpr std::chrono::milliseconds kSignalPeriod{20};
/// After so many periods, a core that has not reached another instruction is stopped by force.
constexpr int kPatientPeriods = 10;

unsigned long mainThread = 0;

/// Does the main thread's work. A new thread for each call would cost as much as a small launch, so this one lingers.
class Deputy {
public:
    /// A forked process gets its own, since it inherits no thread.
    static Deputy& Get() {
        static Deputy* deputy = nullptr;
        if (deputy == nullptr || deputy->process_ != getpid()) {
            deputy = new Deputy;
        }
        return *deputy;
    }

    std::future<void> Start(const std::function<void()>& work) {
        std::unique_lock<std::mutex> lock(mutex_);
        if (!hasThread_) {
            std::thread([this] { Serve(); }).detach();
            hasThread_ = true;
        }
        std::future<void> done = tasks_.emplace_back(std::cref(work)).get_future();
        lock.unlock();
        arrived_.notify_one();
        return done;
    }

private:
    void Serve() {
        std::unique_lock<std::mutex> lock(mutex_);
        while (arrived_.wait_for(lock, kSignalPeriod, [this] { return !tasks_.empty(); })) {
            std::packaged_task<void()> task = std::move(tasks_.front());
            tasks_.pop_front();
            lock.unlock();
            task();
            lock.lock();
        }
        hasThread_ = false;
    }

    pid_t process_ = getpid();
    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<std::packaged_task<void()>> tasks_;
    bool hasThread_ = false;
};

/// Call without the GIL. A handler's exception is kept in `raised`.
void RunSignalHandlers(std::exception_ptr& raised) {
    const nb::gil_scoped_acquire gil;
    if (!raised && PyErr_CheckSignals() != 0) {
        raised = std::make_exception_ptr(nb::python_error());
    }
}

/// Python runs signal handlers only on the main thread, and only when that asks for them. So there the work goes to
/// another thread.
void Supervise(const std::function<void()>& work, std::timed_mutex* emulator) {
    const bool isMain = PyThread_get_thread_ident() == mainThread;
    std::exception_ptr raised;
    std::future<void> done = std::async(std::launch::deferred, work);
    {
        const nb::gil_scoped_release released;
        std::unique_lock<std::timed_mutex> turn;
        while (emulator != nullptr && !raised && !(turn = std::unique_lock(*emulator, kSignalPeriod))) {
            RunSignalHandlers(raised);
        }
        if (isMain && !raised) {
            done = Deputy::Get().Start(work);
        }
        for (int periods = 0; done.wait_for(kSignalPeriod) == std::future_status::timeout;) {
            RunSignalHandlers(raised);
            if (raised && emulator != nullptr) {
                detail::emu::InterruptLaunch(++periods > kPatientPeriods);
            }
        }
        if (!raised) {
            done.wait();
        }
    }
    if (raised) {
        std::rethrow_exception(raised);
    }
    if (PyErr_CheckSignals() != 0) {  // Ctrl-C also ends a compiler, whose failure is then beside the point.
        throw nb::python_error();
    }
    done.get();
}

nb::tuple FiguresOf(const Chip& chip) {
    return nb::make_tuple(chip.name, chip.architecture.npuArch, chip.cubeCores, chip.vectorCores,
                          chip.architecture.capacity.ub);
}

}  // namespace

void WithoutGil(const std::function<void()>& work) { Supervise(work, nullptr); }

void WithEmulator(const std::function<void()>& work) {
    static std::timed_mutex emulator;
    Supervise(work, &emulator);
}

testing::Settings SettingsOf(const nb::dict& given) {
    testing::Settings settings;
    settings.l2 = testing::L2State::Warm;  // As in the tool. No call follows another that could have left its data.
    settings = detail::emu::SettingsFromEnvironment(settings);
    for (const auto [key, value] : given) {
        const auto name = nb::cast<std::string>(key);
        if (name == "chip") {
            settings.chip = &testing::ChipNamed(nb::cast<std::string>(value));
        } else if (name == "check") {
            settings.checks = nb::cast<std::string>(value) != "off";
            settings.strict = nb::cast<std::string>(value) == "strict";
        } else if (name == "l2") {
            settings.l2 = testing::L2StateNamed(nb::cast<std::string>(value));
        } else if (name == "megahertz") {
            settings.board.megahertz = nb::cast<uint32_t>(value);
        } else if (name == "hbm") {
            settings.board.hbmGigabytesPerSecond = nb::cast<uint32_t>(value);
        } else if (name == "threads") {
            settings.threads = nb::cast<uint32_t>(value);
        } else if (name == "auto_sync") {
            settings.autoSync = nb::cast<bool>(value);
        } else if (name == "trace_nan") {
            settings.tracesNonFinite = nb::cast<bool>(value);
        } else if (name == "mmad_reads_k_padding") {
            settings.mmadReadsKPadding = nb::cast<bool>(value);
        } else {
            throw std::invalid_argument("there is no setting named " + name);
        }
    }
    return settings;
}

void BindSession(nb::module_& module) {
    mainThread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
    nb::dict limits;
    limits["threads"] = nb::make_tuple(1, testing::Settings::kMaxThreads);
    limits["megahertz"] = nb::make_tuple(Board::kLeastMegahertz, Board::kMostMegahertz);
    limits["hbm"] = nb::make_tuple(Board::kLeastHbm, Board::kMostHbm);
    module.attr("LIMITS") = limits;
    module.def("chip", [](const std::string& name) { return FiguresOf(testing::ChipNamed(name)); });
    module.def("chips", [] {
        nb::list names;
        for (const Chip& chip : kChips) {
            names.append(chip.name);
        }
        return names;
    });
    module.def("chips_like", [](const std::string& name) {
        nb::list names;
        for (const Chip* chip : testing::ChipsLike(testing::ChipNamed(name))) {
            names.append(chip->name);
        }
        return names;
    });
}

}  // namespace cubekit::python
