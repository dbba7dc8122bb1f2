#include "tools/cubekit/csv.hpp"

#include <algorithm>

namespace cubekit::tool {
namespace {

std::string TrimmedCell(std::string cell) {
    for (size_t at = 0; (at = cell.find("\xC2\xA0", at)) != std::string::npos;) {
        cell.replace(at, 2, " ");  // A no-break space.
    }
    cell.erase(cell.find_last_not_of(" \t") + 1);
    return cell.erase(0, cell.find_first_not_of(" \t"));
}

class CsvScanner {
public:
    CsvScanner(std::string_view text, char separator) : rest_(text), separator_(separator) {}

    bool IsDone() const { return rest_.empty(); }

    CsvRow Row() {
        CsvRow row{line_, {}};
        // A lone '#' heads a column of numbers.
        const bool isComment = rest_[0] == '#' && (separator_ == ' ' || rest_.size() == 1 || rest_[1] != separator_);
        if (isComment) {
            rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
        }
        do {
            row.cells.push_back(Cell(row.lacksQuote));
        } while (!rest_.empty() && !TakeLineEnd());
        while (!row.cells.empty() && row.cells.back().empty()) {
            row.cells.pop_back();
        }
        return row;
    }

private:
    bool Take(char c) {
        const bool isThere = !rest_.empty() && rest_[0] == c;
        rest_.remove_prefix(isThere ? 1 : 0);
        return isThere;
    }

    bool TakeLineEnd() {
        const bool hasReturn = Take('\r');
        const bool hasEnded = Take('\n') || hasReturn;
        line_ += hasEnded ? 1 : 0;
        return hasEnded;
    }

    char Next() {
        const char c = rest_[0];
        rest_.remove_prefix(1);
        return c;
    }

    std::string Cell(bool& lacksQuote) {
        while (Take(' ') || (separator_ != '\t' && Take('\t'))) {
        }
        std::string cell;
        if (Take('"')) {
            lacksQuote = true;
            while (lacksQuote && !rest_.empty()) {
                if (Take('"') && (rest_.empty() || rest_[0] != '"')) {
                    lacksQuote = false;
                } else {
                    cell += TakeLineEnd() ? ' ' : Next();
                }
            }
        }
        while (!rest_.empty() && rest_[0] != '\r' && rest_[0] != '\n' && !Take(separator_) &&
               !(separator_ == ' ' && Take('\t'))) {
            cell += Next();
        }
        return TrimmedCell(cell);
    }

    std::string_view rest_;
    char separator_;
    uint32_t line_ = 1;
};

}  // namespace

std::vector<CsvRow> SplitCsv(std::string_view text, char separator) {
    std::vector<CsvRow> rows;
    for (CsvScanner scanner(text, separator); !scanner.IsDone();) {
        if (CsvRow row = scanner.Row(); !row.cells.empty()) {
            rows.push_back(std::move(row));
        }
    }
    return rows;
}

}  // namespace cubekit::tool
