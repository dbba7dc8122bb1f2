// The ACL runtime on cubekit's emulator.
#pragma once

#include "cubekit/ascendc/acl/capture.hpp"
#include "cubekit/ascendc/acl/core.hpp"
#include "cubekit/ascendc/acl/events.hpp"
#include "cubekit/ascendc/acl/not_emulated.hpp"
#include "cubekit/ascendc/acl/variants.hpp"
