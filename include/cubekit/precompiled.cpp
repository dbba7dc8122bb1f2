// The second half of cubekit::compiled: the functions that are marked CUBEKIT_BUILT_ONCE.
#define CUBEKIT_PRECOMPILING

#include "cubekit/cubekit.hpp"
