// The kernels of language models beside their rooflines. All times are modelled.
#include <exception>
#include <string>

#include "benchmarks/attention_table.hpp"
#include "benchmarks/weight_table.hpp"
#include "cubekit/host/format.hpp"

int main(int argc, char** argv) {
    const std::string table = argc > 1 ? argv[1] : "all";
    if (argc > 3 || (argc > 2 && table != "weights") ||
        (table != "all" && table != "weights" && table != "experts" && table != "attention" &&
         table != "attention950")) {
        fmt::print(stderr, "usage: cubekit_llm [all | weights [LAYER] | experts | attention | attention950]\n");
        return 2;
    }
    try {
        if (table == "all" || table == "weights") {
            cubekit::benchmarks::PrintWeightTable(argc > 2 ? argv[2] : "");
        }
        if (table == "all" || table == "experts") {
            cubekit::benchmarks::PrintExpertTable();
        }
        if (table == "all" || table == "attention") {
            cubekit::benchmarks::PrintAttentionTable();
        }
        if (table == "all" || table == "attention950") {
            cubekit::benchmarks::PrintAttentionTableOf950();
        }
    } catch (const std::exception& error) {
        fmt::print(stderr, "cubekit_llm: {}\n", error.what());
        return 1;
    }
    return 0;
}
