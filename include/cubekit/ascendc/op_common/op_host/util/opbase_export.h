// The operator library's mark on what it exports. Here its sources are built into an operator's own host side.
#pragma once

#ifndef OPBASE_API
#define OPBASE_API
#endif
