// Moved. This path stays for the programs that use it.
#pragma once

#include "cubekit/pipeline/nd2nz_converter.hpp"
