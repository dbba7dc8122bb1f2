// How the times of the tasks that one core runs back to back add up.
#pragma once

#include <algorithm>

namespace cubekit::detail {

/// Computing, loading and storing are three chains, which overlap but for their ends. Times are in cycles.
struct Chains {
    double computing = 0;
    double loading = 0;
    double storing = 0;  ///< By Fixpipe or the vector cores, whichever is slower.
    double head = 0;     ///< The first panels' way in.
    double tail = 0;     ///< The last panels' products.
    double lastStore = 0;
    double bytes = 0;  ///< Through L2.

    void Add(const Chains& task, double count) {
        if (count > 0) {
            *this = {computing + count * task.computing,
                     loading + count * task.loading,
                     storing + count * task.storing,
                     head != 0 ? head : task.head,
                     task.tail,
                     task.lastStore,
                     bytes + count * task.bytes};
        }
    }

    double Total() const {
        return std::max({head + computing, loading + tail, head + storing - lastStore}) + lastStore;
    }
};

}  // namespace cubekit::detail
