// The high-level API, but for the few calls that kernel_operator.h always brings. docs/high-level.md lists it.
#pragma once
