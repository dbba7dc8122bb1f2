// The tiling data by the names of its fields.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "cubekit/ascendc/emulated/operator_call.hpp"
#include "cubekit_operator_folder.h"

namespace cubekit::folder {

class TilingFields : public detail::op::FieldList {
public:
    void Add(const detail::op::FieldPath& path, const void* address, detail::op::FieldKind kind, size_t bytes,
             size_t count) override;
    void Offer(size_t bytes, void (*listFields)(const void* data, FieldList& list)) override;

    /// The first `bytes` of `data` as the struct nearest to that size of those that the kernel read, or else as words.
    std::vector<testing::TilingField> Of(const void* data, size_t bytes);

private:
    std::mutex mutex_;
    std::map<size_t, void (*)(const void*, FieldList&)> structs_;
    std::multimap<const void*, testing::TilingField> fields_;
};

}  // namespace cubekit::folder
