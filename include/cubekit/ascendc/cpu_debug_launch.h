// Programs include this in the vendor's CPU mode to get <<<>>>, which cubekit-cc always provides.
#pragma once

#include "cubekit/ascendc/emulated/launch.hpp"
