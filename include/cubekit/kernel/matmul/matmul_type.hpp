// Moved. This path stays for the programs that use it.
#pragma once

#include "cubekit/object/matmul_type.hpp"
