// ACL's stream capture, which it also calls ACL Graph.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/acl/core.hpp"

// NOLINTBEGIN(readability-identifier-naming)
namespace cubekit::detail::emu::acl {

inline aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
    const aclError error = Demand(mode <= ACL_MODEL_RI_CAPTURE_MODE_RELAXED, __func__, "there is no such mode");
    return error != ACL_SUCCESS ? error : Code(BeginCapture(__func__, stream, static_cast<CaptureMode>(mode)));
}

inline aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* model) {
    return model != nullptr ? Code(EndCapture(__func__, stream, *model))
                            : Demand(false, __func__, "the pointer for the result is null");
}

/// Either result may be left out.
inline aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* model) {
    aclmdlRI unwanted = nullptr;
    const CaptureStatus found = StatusOfCapture(stream, model != nullptr ? *model : unwanted);
    const aclError error = Code(CheckStream(__func__, stream));
    return status == nullptr && model != nullptr
               ? error
               : Answer(__func__, status, static_cast<aclmdlRICaptureStatus>(found), error);
}

inline aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
    if (mode == nullptr || *mode > ACL_MODEL_RI_CAPTURE_MODE_RELAXED) {
        return Demand(false, __func__, "the pointer is null, or there is no such mode");
    }
    *mode = static_cast<aclmdlRICaptureMode>(ExchangeCaptureMode(static_cast<CaptureMode>(*mode)));
    return ACL_SUCCESS;
}

inline aclError aclmdlRIExecuteAsync(aclmdlRI model, aclrtStream stream) {
    Error error = CheckStream(__func__, stream);
    error = error != Error::None ? error : CheckStreamIsLive(__func__, stream);
    return Code(error != Error::None ? error : ExecuteModel(__func__, model, stream));
}

/// It uses a stream of its own, so that it returns this execution's failure and no other.
inline aclError aclmdlRIExecute(aclmdlRI model, int32_t /*timeout*/) {
    aclrtStream stream = nullptr;
    if (const aclError error = aclrtCreateStream(&stream); error != ACL_SUCCESS) {
        return error;
    }
    Error error = ExecuteModel(__func__, model, stream);
    error = error != Error::None ? error : SynchronizeStream(stream);
    DestroyStream(stream);
    return Code(error);
}

inline aclError aclmdlRIDestroy(aclmdlRI model) { return Code(DestroyModel(__func__, model)); }

inline aclError aclmdlRIDebugJsonPrint(aclmdlRI model, const char* path, uint32_t flags) {
    if (path == nullptr || flags > ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE) {
        return Demand(false, __func__, "the path is null, or there is no such flag");
    }
    return Code(SaveModel(__func__, model, path, flags == ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE));
}

}  // namespace cubekit::detail::emu::acl
// NOLINTEND(readability-identifier-naming)
