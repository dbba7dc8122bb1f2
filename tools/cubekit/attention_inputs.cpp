#include "tools/cubekit/attention_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "tools/cubekit/elements.hpp"
#include "tools/cubekit/random.hpp"
#include "tools/cubekit/side_input.hpp"

namespace cubekit::tool {
namespace {

double BytesOfHeads(HeadsShape shape) {
    return static_cast<double>(shape.batch) * shape.heads * shape.length * shape.size * HeadsOperand::kElementBytes;
}

uint64_t ElementsOfHeads(HeadsShape shape) { return shape.batch * HeadMajorStrides(shape).batch; }

std::vector<uint64_t> ExtentsOf(HeadsShape shape) { return {shape.batch, shape.heads, shape.length, shape.size}; }

uint32_t PagesOfSequence(const AttentionProblem& problem) {
    return problem.pageSize != 0 ? static_cast<uint32_t>(detail::CeilDiv(uint64_t{problem.k.length}, problem.pageSize))
                                 : 0;
}

HeadsShape ShapeInPages(const AttentionProblem& problem, HeadsShape dense) {
    return {dense.batch * PagesOfSequence(problem), dense.heads, problem.pageSize, dense.size};
}

/// In the order of AttentionArrays. Beside a paged cache, only the reference reads the dense K and V.
std::vector<double> SizesOfArrays(const AttentionProblem& problem, Use use) {
    const bool isPaged = problem.pageSize != 0;
    const double denseCopies = !isPaged || use == Use::Values ? 1 : 0;
    const double sequences = isPaged ? problem.k.batch : 0;
    return {BytesOfHeads(problem.q),
            denseCopies * BytesOfHeads(problem.k),
            denseCopies * BytesOfHeads(problem.v),
            BytesOfHeads(problem.Out()),
            BytesOfHeads(ShapeInPages(problem, problem.k)),
            BytesOfHeads(ShapeInPages(problem, problem.v)),
            sequences * PagesOfSequence(problem) * sizeof(int32_t),
            sequences * sizeof(int32_t)};
}

void CopyToDevice(const Buffer& buffer, const std::vector<int32_t>& values) {
    aclrtMemcpy(buffer.data, buffer.Bytes(), values.data(), values.size() * sizeof(int32_t), ACL_MEMCPY_HOST_TO_DEVICE);
}

/// A server's pages lie in no order. These lie in the same one in every run, so that modelled times do not vary.
std::vector<int32_t> ShuffledPages(uint32_t count) {
    std::mt19937_64 random(count);
    std::vector<int32_t> pages(count);
    std::iota(pages.begin(), pages.end(), 0);
    for (uint32_t left = count; left > 1; --left) {
        std::swap(pages[left - 1], pages[random() % left]);
    }
    return pages;
}

/// The rest of a sequence's last page holds NaN, which must not reach the result.
void CopyToPages(const AttentionProblem& problem, HeadsShape shape, const Buffer& dense, const Buffer& table,
                 const Buffer& paged) {
    Poison(paged);
    const uint64_t bytes = uint64_t{shape.size} * HeadsOperand::kElementBytes;
    const uint8_t* from = dense.data;
    for (uint64_t sequence = 0; sequence < shape.batch; ++sequence) {
        const int32_t* pages = reinterpret_cast<const int32_t*>(table.data) + sequence * PagesOfSequence(problem);
        for (uint32_t head = 0; head < shape.heads; ++head) {
            for (uint32_t key = 0; key < shape.length; ++key, from += bytes) {
                const uint64_t slot =
                    static_cast<uint64_t>(pages[key / problem.pageSize]) * problem.pageSize + key % problem.pageSize;
                std::memcpy(paged.data + (slot * shape.heads + head) * bytes, from, bytes);
            }
        }
    }
}

HeadsShape HeadsIn(const InputFile& file) {
    if (!file.Header()) {
        throw InputError("{}: a raw file has no shape of its own; give --attention BxHxHKVxSQxSKVxD", file.Label());
    }
    const std::vector<uint64_t>& shape = file.Header()->shape;
    if (shape.size() != 4) {
        throw InputError("{}: it must be [batch, heads, length, D], and this array's shape is ({})", file.Label(),
                         fmt::join(shape, ", "));
    }
    const auto at = [&](size_t axis) { return static_cast<uint32_t>(shape[axis]); };
    return {at(0), at(1), at(2), at(3)};
}

void ExpectHeadsIn(const InputFile& file, HeadsShape wanted) {
    if (file.Header() && ExtentsOf(HeadsIn(file)) != ExtentsOf(wanted)) {
        throw InputError("{}: the shapes do not match: the rest of the request needs ({}), and this is ({})",
                         file.Label(), fmt::join(ExtentsOf(wanted), ", "), fmt::join(file.Header()->shape, ", "));
    }
    if (static_cast<double>(file.DataBytes()) != BytesOfHeads(wanted)) {
        throw InputError("{}: ({}) takes {:.0f} bytes, and the file has {}", file.Label(),
                         fmt::join(ExtentsOf(wanted), ", "), BytesOfHeads(wanted), file.DataBytes());
    }
}

}  // namespace

double AttentionProblem::Operations() const {
    double keys = k.length;
    if (mask.isCausal) {
        keys = q.length <= k.length ? keys - (q.length - 1) / 2.0 : keys * keys / 2 / q.length;
    }
    if (mask.window != 0) {
        keys = std::min(keys, (mask.isCausal ? 1.0 : 2.0) * mask.window);
    }
    return keys * q.batch * q.heads * q.length * (q.size + v.size);
}

AttentionCall CallOf(const AttentionProblem& problem, const AttentionArrays& arrays) {
    const auto addressOf = [](const Buffer& buffer) { return reinterpret_cast<uint64_t>(buffer.data); };
    const auto dense = [&](const Buffer& buffer, HeadsShape shape) {
        return HeadsOperand{addressOf(buffer), shape, HeadMajorStrides(shape)};
    };
    const auto paged = [&](const Buffer& buffer, HeadsShape shape) {
        return HeadsOperand{addressOf(buffer), shape, TokenMajorStrides(shape)};
    };
    AttentionCall call{problem.type, dense(arrays.q, problem.q), dense(arrays.k, problem.k), dense(arrays.v, problem.v),
                       dense(arrays.out, problem.Out())};
    call.scale = 1 / std::sqrt(static_cast<float>(problem.q.size));
    call.mask = problem.mask;
    if (const uint32_t pages = PagesOfSequence(problem); pages != 0) {
        call.k = paged(arrays.pagedK, ShapeInPages(problem, problem.k));
        call.v = paged(arrays.pagedV, ShapeInPages(problem, problem.v));
        call.keyLengths = {SequenceLengths::Kind::Padded, addressOf(arrays.keyLengths), problem.k.batch};
        call.pageTable = {true, addressOf(arrays.pageTable), problem.k.batch, pages, pages};
    }
    return call;
}

AttentionArrays Reserve(const AttentionProblem& problem, const Chip& chip, uint64_t workspaceBytes, Use use) {
    std::vector<Buffer> buffers = AllocateBuffers(SizesOfArrays(problem, use), workspaceBytes, chip, use);
    AttentionArrays arrays;
    auto next = buffers.begin();
    for (Buffer* array : {&arrays.q, &arrays.k, &arrays.v, &arrays.out, &arrays.pagedK, &arrays.pagedV,
                          &arrays.pageTable, &arrays.keyLengths, &arrays.workspace}) {
        *array = std::move(*next++);
    }
    if (problem.pageSize != 0) {
        CopyToDevice(arrays.pageTable, ShuffledPages(ShapeInPages(problem, problem.k).batch));
        CopyToDevice(arrays.keyLengths, std::vector<int32_t>(problem.k.batch, static_cast<int32_t>(problem.k.length)));
    }
    return arrays;
}

AttentionInputs::AttentionInputs(const Options& options, const Chip& chip) : seed_(options.seed.value_or(1)) {
    const AttentionFlags& flags = options.attention;
    if (flags.q.empty() != flags.k.empty() || flags.q.empty() != flags.v.empty()) {
        throw InputError("--q, --k and --v go together; give all three, or none for random inputs");
    }
    if (!flags.q.empty()) {
        if (options.seed) {
            throw InputError("--seed has no effect, since no input is random");
        }
        q_.emplace("--q", flags.q);
        k_.emplace("--k", flags.k);
        v_.emplace("--v", flags.v);
    }
    problem_.mask = flags.mask;
    problem_.pageSize = flags.pageSize;
    SettleType(options.type);
    SettleShapes(flags);
    // Before any plan, since strides within more memory than there is could wrap.
    const std::vector<double> sizes = SizesOfArrays(problem_, Use::Addresses);
    ExpectRoom(std::accumulate(sizes.begin(), sizes.end(), 0.0), chip, Use::Addresses);
}

void AttentionInputs::SettleType(DataType given) {
    DataType type = given;
    for (const std::optional<InputFile>* file : {&q_, &k_, &v_}) {
        if (!*file || !(*file)->Header()) {
            continue;
        }
        const NpyHeader& header = *(*file)->Header();
        type = type == DataType::None ? header.type : type;
        if (!HoldsType(header, type)) {
            throw InputError("{}: the types do not match: it holds {}, and the rest of the request is {}",
                             (*file)->Label(), NameOf(header.type), NameOf(type));
        }
    }
    problem_.type = type == DataType::None ? DataType::F16 : type;
    if (problem_.type != DataType::F16 && problem_.type != DataType::BF16) {
        throw InputError("attention takes f16 or bf16, and the inputs are {}{}", NameOf(type),
                         BitsOf(type) == 16 ? "; add --dtype bf16 if these are the bits of bfloat16" : "");
    }
}

void AttentionInputs::SettleShapes(const AttentionFlags& flags) {
    AttentionProblem& p = problem_;
    if (flags.shape) {
        const auto [batch, heads, keyHeads, queries, keys, size] = *flags.shape;
        p.q = {batch, heads, queries, size};
        p.k = p.v = {batch, keyHeads, keys, size};
    } else if (q_ && k_ && v_) {
        p.q = HeadsIn(*q_);
        const HeadsShape keys = HeadsIn(*k_);
        p.k = {p.q.batch, keys.heads, keys.length, p.q.size};
        p.v = {p.q.batch, keys.heads, keys.length, HeadsIn(*v_).size};
    }
    if (q_ && k_ && v_) {
        ExpectHeadsIn(*q_, p.q);
        ExpectHeadsIn(*k_, p.k);
        ExpectHeadsIn(*v_, p.v);
    }
    if (p.q.IsEmpty() || p.v.IsEmpty()) {
        throw InputError("Q is ({}) and V is ({}), and attention needs every extent to be at least 1",
                         fmt::join(ExtentsOf(p.q), ", "), fmt::join(ExtentsOf(p.v), ", "));
    }
    if (const uint64_t pages = uint64_t{p.k.batch} * PagesOfSequence(p); pages > kMaxExtent) {
        throw InputError("--page-size {} makes {} pages, past the limit of {}", p.pageSize, pages, kMaxExtent);
    }
}

AttentionArrays AttentionInputs::Load(const Chip& chip, uint64_t workspaceBytes) const {
    const AttentionProblem& p = problem_;
    AttentionArrays arrays = Reserve(p, chip, workspaceBytes, Use::Values);
    Poison(arrays.out);
    const auto load = [&](const std::optional<InputFile>& file, const Buffer& array, HeadsShape shape, Draw draw) {
        if (file) {
            ReadDense(*file, p.type, p.type, array.data);
        } else {
            FillRandom(p.type, array.data, ElementsOfHeads(shape), SeedOf(draw, seed_));
        }
    };
    load(q_, arrays.q, p.q, Draw::Queries);
    load(k_, arrays.k, p.k, Draw::Keys);
    load(v_, arrays.v, p.v, Draw::Values);
    // With small scores all keys weigh alike, and every result is near the mean of V, whether it is right or not.
    constexpr double kRandomQueryGain = 8;
    for (uint64_t i = 0; !q_ && i < ElementsOfHeads(p.q); ++i) {
        StoreFloating(p.type, arrays.q.data, i, kRandomQueryGain * ElementAt(p.type, arrays.q.data, i));
    }
    if (p.pageSize != 0) {
        CopyToPages(p, p.k, arrays.k, arrays.pageTable, arrays.pagedK);
        CopyToPages(p, p.v, arrays.v, arrays.pageTable, arrays.pagedV);
    }
    return arrays;
}

}  // namespace cubekit::tool
