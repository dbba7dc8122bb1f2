// The tool's side of tuning tables: --table reads one with the library's reader, and `tune --out` writes one.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/cubekit/staged_files.hpp"
#include "tools/cubekit/tuner.hpp"

namespace cubekit::tool {

/// Null without --table. Throws InputError.
std::shared_ptr<const TuningTable> TableOfFlag(const Options& options, const Chip& chip);

/// Throws InputError for a job that a table may not hold.
TunedProduct TableKeyOf(const Job& job);

/// The first product's value under each such key of a table, as in: trans_b true.
std::vector<std::string> KeysThatDiffer(const TunedProduct& product, const TunedProduct& other);

/// The winner of a search.
TuningEntry EntryOf(const std::string& name, const std::vector<Trial>& trials);

/// Members throw InputError.
class TableWriter {
public:
    /// Checks that the file of --out can be written, and touches nothing.
    explicit TableWriter(const Options& options);

    /// Without --out it does nothing.
    void Write(const std::vector<TuningEntry>& entries, const testing::Settings& settings) const;

private:
    std::optional<OutputFile> file_;
};

}  // namespace cubekit::tool
