// Reads a row of `tune --shapes` as a command of its own, so that a column means just what its flag does.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "tools/cubekit/run_flags.hpp"
#include "tools/cubekit/shape_list.hpp"

namespace cubekit::tool {

class RowFlags {
public:
    /// `tune` has been parsed. Its flags are the defaults of each row.
    explicit RowFlags(const CLI::App& tune) {
        AddRunFlags(row_, Command::Tune, options_);
        for (const CLI::Option* flag : tune.get_options([](const CLI::Option* any) { return any->count() != 0; })) {
            defaults_[flag->get_name()] = flag->get_expected_max() == 0 ? "" : flag->results().back();
        }
        defaults_.erase("--shapes");
        defaults_.try_emplace("--search", "quick");
    }

    Options Parse(const ShapeRow& row) {
        auto flags = row.flags;
        flags.insert(defaults_.begin(), defaults_.end());
        std::vector<std::string> arguments;
        for (const auto& [flag, value] : flags) {
            if (value) {
                arguments.push_back(value->empty() ? flag : flag + '=' + *value);
            }
        }
        options_ = {};
        row_.parse(arguments);
        return options_;
    }

private:
    Options options_;
    CLI::App row_;
    decltype(ShapeRow::flags) defaults_;
};

}  // namespace cubekit::tool
