#pragma once

#include "cubekit/ascendc/acl/acl.h"
