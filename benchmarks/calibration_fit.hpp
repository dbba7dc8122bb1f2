// Fits the timing model's parameters to published times.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "benchmarks/published_cases.hpp"
#include "cubekit/emu/timing/replay.hpp"

namespace cubekit::calibration {

/// Those of an architecture, and one that belongs to the table alone.
struct Parameters : detail::ChipTiming {
    double unknownMegahertz = 0;  ///< The clock of the rows that have an unknown one.
};

struct Fitted {
    const char* name;
    double Parameters::*member;
    double prior;  ///< From the documented figures. The fit starts there, and is drawn to it.
};

/// `family` has the parameters of the row's architecture.
inline Times Modelled(const Case& row, const Parameters& family) {
    using testing::Column;
    Board board = row.recording.board;
    board.megahertz = row.hasUnknownClock ? static_cast<uint32_t>(family.unknownMegahertz) : board.megahertz;
    const detail::ChipTiming timing = detail::TimingOf(*row.recording.chip, board, family);
    const testing::Profile profile = detail::emu::Replay(row.recording, row.localities, timing).Run();
    const auto busy = [&](Column column) { return profile.PipeMicroseconds(column); };
    Times times{profile.microseconds - profile.launchMicroseconds,
                busy(Column::Mac),
                busy(Column::Mte1),
                busy(row.kind == Kind::Stream && busy(Column::Mte2) == 0 ? Column::AivMte2 : Column::Mte2),
                busy(Column::Fixpipe),
                busy(Column::Vector)};
    std::transform(times.begin(), times.end(), row.scale.begin(), times.begin(), std::multiplies<>());
    // A core's own time includes its start, but not the launch's dispatch of the cores.
    times[0] +=
        row.includesLaunch ? profile.launchMicroseconds : detail::emu::StartMicroseconds(row.localities.start, timing);
    return times;
}

/// Keeps `length` steps from the middle of a core's work.
inline void KeepMiddle(detail::emu::CoreRecording& stream, std::vector<detail::emu::Locality>& copies,
                       std::ptrdiff_t length) {
    const auto first = stream.steps.begin() + (static_cast<std::ptrdiff_t>(stream.steps.size()) - length) / 2;
    const auto before = std::count_if(stream.steps.begin(), first, [&](uint32_t kind) {
        return stream.kinds[kind].kind == detail::emu::Step::Kind::GlobalCopy;
    });
    copies.erase(copies.begin(), copies.begin() + before);
    stream.steps = std::vector(first, first + length);
}

/// Keeps a core's first steps, and all its later sets of flags, so that no other core waits for ever.
inline void KeepStart(detail::emu::CoreRecording& stream, std::ptrdiff_t length) {
    const auto setsNoFlag = [&](uint32_t kind) {
        return stream.kinds[kind].sync.kind != detail::emu::Sync::Kind::SetFlag;
    };
    stream.steps.erase(std::remove_if(stream.steps.begin() + length, stream.steps.end(), setsNoFlag),
                       stream.steps.end());
}

/// A fit replays each row thousands of times, so of a long launch it takes a part. That is scaled to give the whole
/// launch's times with `family`.
inline Case Shortened(const Case& whole, const Parameters& family) {
    const uint64_t most = uint64_t{100000} * whole.recording.groupCores;
    Case part = whole;
    if (whole.recording.steps < 2 * most) {
        return part;
    }
    for (size_t core = 0; core < part.recording.cores.size(); ++core) {
        detail::emu::CoreRecording& stream = part.recording.cores[core];
        const auto length = static_cast<std::ptrdiff_t>(stream.steps.size() * most / whole.recording.steps);
        if (whole.recording.groupCores > 1) {
            KeepStart(stream, length);
        } else {
            KeepMiddle(stream, part.localities.copies[core], length);
        }
    }
    const Times wanted = Modelled(whole, family);
    part.scale.fill(0);
    const Times fixed = Modelled(part, family);
    part.scale.fill(1);
    const Times got = Modelled(part, family);
    for (size_t i = 0; i < wanted.size(); ++i) {
        part.scale[i] = got[i] != 0 ? (wanted[i] - fixed[i]) / (got[i] - fixed[i]) : 1;
    }
    return part;
}

/// Gauss-Newton on the logarithms of the times and of the parameters. Every round replays every row.
class Fitter {
public:
    Fitter(const Parameters& family, std::vector<Fitted> fitted) : family_(family), fitted_(std::move(fitted)) {}

    /// It starts from the priors, so it knows nothing of a row that it is not given.
    Parameters Fit(const std::vector<const Case*>& rows) const {
        Point point(fitted_.size());
        for (int round = 0; round < kRounds; ++round) {
            point = Solve(Linearise(rows, point), point);
        }
        return At(point);
    }

private:
    static constexpr int kRounds = 4;

    /// The logarithm of each parameter over its prior.
    using Point = std::vector<double>;

    /// One published time: the logarithm of modelled over published, and its slopes.
    struct Residual {
        const Case* row;
        double weight;
        double value;
        Point slopes;
    };

    Parameters At(const Point& point) const {
        Parameters timing = family_;
        for (size_t i = 0; i < point.size(); ++i) {
            timing.*fitted_[i].member = fitted_[i].prior * std::exp(point[i]);
        }
        return timing;
    }

    /// A study of many rows counts by the root of their number, since its rows share their errors.
    std::vector<Residual> Linearise(const std::vector<const Case*>& rows, const Point& point) const {
        constexpr double kStep = 0.1;
        constexpr double kPipeWeight = 0.25;
        std::vector<Residual> residuals;
        for (const Case* row : rows) {
            const auto siblings =
                std::count_if(rows.begin(), rows.end(), [&](const Case* other) { return other->study == row->study; });
            const double weight = 2 / std::sqrt(static_cast<double>(siblings));
            const Times here = Modelled(*row, At(point));
            std::vector<Times> moved;
            for (size_t i = 0; i < point.size(); ++i) {
                Point there = point;
                there[i] += kStep;
                moved.push_back(Modelled(*row, At(there)));
            }
            for (size_t time = 0; time < here.size(); ++time) {
                if (row->published[time] != 0) {
                    residuals.push_back(
                        {row, weight * (time == 0 ? 1 : kPipeWeight), std::log(here[time] / row->published[time]), {}});
                    for (const Times& there : moved) {
                        residuals.back().slopes.push_back(std::log(there[time] / here[time]) / kStep);
                    }
                }
            }
        }
        return residuals;
    }

    /// The best point of the linearised problem, by coordinate descent. A large residual counts by its size, and not
    /// by its square.
    static Point Solve(std::vector<Residual> residuals, Point point) {
        constexpr double kPriorWeight = 0.03;
        constexpr double kLargeResidual = 0.1;
        for (int sweep = 0; sweep < 500; ++sweep) {
            for (size_t i = 0; i < point.size(); ++i) {
                double gradient = kPriorWeight * point[i];
                double curvature = kPriorWeight;
                for (const Residual& r : residuals) {
                    const double weight = r.weight / std::max(std::abs(r.value) / kLargeResidual, 1.0);
                    gradient += weight * r.slopes[i] * r.value;
                    curvature += weight * r.slopes[i] * r.slopes[i];
                }
                point[i] -= gradient / curvature;
                for (Residual& r : residuals) {
                    r.value -= r.slopes[i] * gradient / curvature;
                }
            }
        }
        return point;
    }

    Parameters family_;
    std::vector<Fitted> fitted_;
};

}  // namespace cubekit::calibration
