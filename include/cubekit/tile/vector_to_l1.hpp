// Moved. This path stays for the programs that use it.
#pragma once

#include "cubekit/pipeline/vector_to_l1.hpp"
