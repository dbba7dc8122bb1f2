// The rules that a request for attention can break. status.hpp says how a message is written.
#pragma once

// clang-format off
#define CUBEKIT_ATTENTION_RULES(RULE)
#define CUBEKIT_ATTENTION_FIELDS(FIELD)
// clang-format on
