#include "tools/cubekit/shape_list.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "cubekit/host/tuning_format.hpp"
#include "tools/cubekit/csv.hpp"
#include "tools/cubekit/shape_cells.hpp"

namespace cubekit::tool {
namespace {

constexpr size_t kMaxListBytes = size_t{4} << 20;
constexpr char kSeparators[] = {',', ';', '\t', '|', ' '};

using ShapeColumns = std::vector<const ShapeColumn*>;

std::string TextOfList(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text(kMaxListBytes + 1, '\0');
    file.read(text.data(), static_cast<std::streamsize>(text.size()));
    if (!file.is_open() || file.bad()) {
        throw InputError("{}", std::strerror(errno));
    }
    text.resize(static_cast<size_t>(file.gcount()));
    if (text.size() > kMaxListBytes) {
        throw InputError("it is past the limit of {} MiB", kMaxListBytes >> 20);
    }
    if (text.find('\0') != std::string::npos) {
        throw InputError("it is not UTF-8 text; if it is a workbook or UTF-16, save it as CSV UTF-8");
    }
    return text.erase(0, text.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0);
}

ShapeColumns ColumnsHeaded(const std::vector<std::string>& headings) {
    ShapeColumns columns(headings.size());
    std::transform(headings.begin(), headings.end(), columns.begin(), ColumnHeaded);
    return columns;
}

bool HasColumn(const ShapeColumns& columns, const char* heading) {
    return std::count(columns.begin(), columns.end(), ColumnHeaded(heading)) != 0;
}

bool HasExtents(const ShapeColumns& columns) {
    return HasColumn(columns, "m") && HasColumn(columns, "n") && HasColumn(columns, "k");
}

/// A title such as "Shape of each layer" is no header, however it is cut.
bool IsHeader(const CsvRow& row, char separator) {
    const ShapeColumns columns = ColumnsHeaded(row.cells);
    const bool hasOthers = std::count(columns.begin(), columns.end(), nullptr) != 0;
    return HasExtents(columns) || (HasColumn(columns, "shape") && (separator != ' ' || !hasOthers));
}

bool StartsWithDigit(const std::string& cell) { return !cell.empty() && cell[0] >= '0' && cell[0] <= '9'; }

class ListReader {
public:
    ListReader(const CsvRow& header, char separator)
        : headings_(header.cells), columns_(ColumnsHeaded(header.cells)), separator_(separator) {
        std::vector<std::string> unread;
        for (size_t i = 0; i < columns_.size(); ++i) {
            const auto first =
                static_cast<size_t>(std::find(columns_.begin(), columns_.end(), columns_[i]) - columns_.begin());
            if (columns_[i] != nullptr && first != i && columns_[i]->kind != ShapeColumn::Kind::Name) {
                throw InputError("line {}: the columns '{}' and '{}' both give {}", header.line, headings_[first],
                                 headings_[i], columns_[i]->flag);
            }
            if (columns_[i] == nullptr && !headings_[i].empty()) {
                unread.push_back('\'' + headings_[i] + '\'');
            }
        }
        if (HasExtents(columns_) && HasColumn(columns_, "shape")) {
            throw InputError("line {}: there is a column of shapes beside M, N and K; keep one or the other",
                             header.line);
        }
        if (!unread.empty()) {
            list.notes.push_back(fmt::format("these columns are not read: {}", fmt::join(unread, ", ")));
        }
    }

    void Read(const CsvRow& row) {
        try {
            if (row.lacksQuote) {
                throw InputError("a quote is never closed");
            }
            if (IsRemark(row)) {
                list.notes.push_back(fmt::format("line {} is not read, as it holds no product", row.line));
            } else if (ColumnsHeaded(row.cells) != columns_) {  // Joined files repeat their header.
                list.rows.push_back(RowOf(row));
            }
        } catch (const InputError& error) {
            throw InputError("line {}: {}", row.line, error.what());
        }
        if (list.rows.size() > detail::kMaxTableEntries) {
            throw InputError("it is past the limit of {} rows", detail::kMaxTableEntries);
        }
    }

    ShapeList list;

private:
    /// A heading of a section, a footnote, a rule or a row of totals.
    bool IsRemark(const CsvRow& row) const {
        const auto hasWord = [](const std::string& cell) { return !PlainWord(cell).empty(); };
        const auto first = std::find_if(row.cells.begin(), row.cells.end(), hasWord);
        if (first == row.cells.end()) {
            return true;
        }
        const bool isAlone = std::none_of(first + 1, row.cells.end(), hasWord) && columns_.size() > 1;
        const std::string word = PlainWord(*first);
        return (isAlone && !StartsWithDigit(*first)) || word == "total" || word == "totals" || word == "sum";
    }

    ShapeRow RowOf(const CsvRow& row) const {
        if (row.cells.size() > columns_.size()) {
            throw InputError("it has {} cells, and the header has {}; put a cell that holds a '{}' in quotes",
                             row.cells.size(), columns_.size(), separator_);
        }
        ShapeRow shape{row.line, {}, {}};
        for (size_t i = 0; i < columns_.size(); ++i) {
            const ShapeColumn* column = columns_[i];
            const std::string cell = i < row.cells.size() ? row.cells[i] : "";
            if (column == nullptr) {
                continue;
            }
            if (cell.empty() &&
                (column->kind == ShapeColumn::Kind::Extent || column->kind == ShapeColumn::Kind::Shape)) {
                throw InputError("{} is empty", headings_[i]);
            }
            if (!cell.empty() && column->kind == ShapeColumn::Kind::Name) {
                shape.name += shape.name.empty() ? cell : ' ' + cell;
            } else if (!cell.empty()) {
                shape.flags[column->flag] = ValueOfCell(*column, cell, separator_);
            }
        }
        auto& flags = shape.flags;
        std::vector<std::string> extents;
        for (const char* axis : {"M", "N", "K"}) {
            const auto taken = flags.extract(axis);
            extents.push_back(taken ? taken.mapped().value_or("") : "");
        }
        flags.try_emplace("--shape", fmt::format("{}", fmt::join(extents, "x")));
        if (flags.count("--dtype") != 0 && flags.count("--b-dtype") != 0 && flags["--dtype"] == flags["--b-dtype"]) {
            flags["--b-dtype"].reset();  // The flag is only for a B of another type.
        }
        return shape;
    }

    std::vector<std::string> headings_;
    ShapeColumns columns_;
    char separator_;
};

ShapeList ListUnder(const CsvRow& header, std::vector<CsvRow>::const_iterator row,
                    std::vector<CsvRow>::const_iterator end, char separator) {
    ListReader reader(header, separator);
    std::for_each(row, end, [&](const CsvRow& each) { reader.Read(each); });
    if (reader.list.rows.empty()) {
        throw InputError("it has no row under its header");
    }
    return std::move(reader.list);
}

ShapeList ListIn(const std::string& text) {
    for (const char separator : kSeparators) {
        const std::vector<CsvRow> rows = SplitCsv(text, separator);
        const auto header =
            std::find_if(rows.begin(), rows.end(), [&](const CsvRow& row) { return IsHeader(row, separator); });
        if (header != rows.end()) {
            return ListUnder(*header, header + 1, rows.end(), separator);
        }
    }
    for (const char separator : kSeparators) {
        const std::vector<CsvRow> rows = SplitCsv(text, separator);
        const std::vector<std::string> first = rows.empty() ? std::vector<std::string>{} : rows[0].cells;
        const bool isShape = first.size() == 1 && PlainWord(first[0]).find('x') != std::string::npos;
        if ((first.size() == 3 || isShape) && std::all_of(first.begin(), first.end(), StartsWithDigit)) {
            const CsvRow header = isShape ? CsvRow{0, {"shape"}} : CsvRow{0, {"M", "N", "K"}};
            ShapeList list = ListUnder(header, rows.begin(), rows.end(), separator);
            list.notes.emplace_back("there is no header, so each row is read as M, N and K, in that order");
            return list;
        }
    }
    throw InputError("no row names the columns M, N and K, or a column 'shape'; start with a line such as M,N,K,dtype");
}

}  // namespace

ShapeList ReadShapeList(const std::string& path) {
    try {
        return ListIn(TextOfList(path));
    } catch (const InputError& error) {
        throw InputError("--shapes {}: {}", path, error.what());
    }
}

}  // namespace cubekit::tool
