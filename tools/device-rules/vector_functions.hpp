// The 950's rules on vector functions: what one may take, call and hold. Each check returns what is wrong, as the rest
// of a sentence that starts with "device code", or nothing.
#pragma once

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Stmt.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "tools/device-rules/marks.hpp"
#include "tools/device-rules/programs.hpp"

namespace cubekit::rules {

/// Which unit runs the code that is being read.
enum class Domain : uint8_t {
    Scalar,
    Unknown,  ///< A function that only other files call.
    Scope,    ///< Below a __VEC_SCOPE__, where shipped kernels also call plain device functions.
    Marked,   ///< Below a __simd_vf__ function.
};

inline bool IsVectorFunction(const clang::FunctionDecl* function) {
    return HasMark(function->getMostRecentDecl(), "simd_vf");
}

/// The macro __VEC_SCOPE__ is an `if` that declares the emulator's scope object. Its block is the `else`.
inline bool IsVectorScope(const clang::IfStmt* branch) {
    const auto* start = llvm::dyn_cast_or_null<clang::DeclStmt>(branch->getInit());
    const auto* variable = start != nullptr ? llvm::dyn_cast<clang::VarDecl>(*start->decl_begin()) : nullptr;
    const clang::CXXRecordDecl* type = variable != nullptr ? variable->getType()->getAsCXXRecordDecl() : nullptr;
    return type != nullptr && type->getName() == "VectorScope" && IsEmulators(type);
}

/// The function that asc_vf_call or VF_CALL starts; null for any other callee.
inline const clang::FunctionDecl* StartedBy(const clang::FunctionDecl* callee) {
    const clang::TemplateArgumentList* arguments = callee->getTemplateSpecializationArgs();
    if (arguments == nullptr || callee->getIdentifier() == nullptr ||
        (callee->getName() != "asc_vf_call" && callee->getName() != "VF_CALL") ||
        arguments->get(0).getKind() != clang::TemplateArgument::Declaration) {
        return nullptr;
    }
    return llvm::dyn_cast<clang::FunctionDecl>(arguments->get(0).getAsDecl());
}

inline bool IsLocalOrGlobalTensor(clang::QualType type) {
    const clang::CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
    return record != nullptr && (record->getName() == "LocalTensor" || record->getName() == "GlobalTensor");
}

/// Whether the type is a reference, or a struct with one, such as a lambda that captures by reference.
inline bool HoldsReference(clang::QualType type) {
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (record == nullptr || !record->hasDefinition() || IsEmulators(record)) {
        return type->isReferenceType();
    }
    return std::any_of(record->field_begin(), record->field_end(),
                       [](const clang::FieldDecl* field) { return HoldsReference(field->getType()); });
}

inline bool PointsOutsideUb(clang::QualType type, Subject subject) {
    constexpr int kUb = 2;  // As language.hpp numbers the spaces.
    if (!type->isPointerType()) {
        return false;
    }
    if (subject == Subject::Library) {
        return type->getPointeeType().getAddressSpace() != clang::getLangASFromTargetAS(kUb);
    }
    const int space = SpaceOf(type->getPointeeType());
    return space != kUb && (space != 0 || llvm::isa<clang::PointerType>(type.getTypePtr()));
}

/// A vector function shares no memory but UB with its caller. The reference also rules out structs, but the vendor's
/// own functions take them.
inline std::string FaultOfParameter(const clang::ParmVarDecl* parameter, Subject subject) {
    const clang::QualType type = parameter->getType();
    if (HoldsReference(type)) {
        return "passes a reference to a vector function; pass the value";
    }
    if (type->isFunctionPointerType()) {
        return "passes a function to a vector function; make it a template's argument";
    }
    return PointsOutsideUb(type, subject) ? "passes a vector function a pointer that is not __ubuf__" : "";
}

/// For a callee that is not the API's. The vendor's own vector functions call constexpr ones with no mark of theirs.
inline std::string FaultOfCall(const clang::FunctionDecl* callee, Domain domain, Subject subject) {
    const clang::FunctionDecl* latest = callee->getMostRecentDecl();
    const bool isShared = HasMark(latest, "host, aicore") || HasMark(latest, "host");
    const bool servesAll = callee->isConstexpr() || callee->isImplicit() || callee->isDefaulted() ||
                           clang::isLambdaCallOperator(callee) || (subject == Subject::Program && isShared);
    if (domain == Domain::Marked && !servesAll && !HasMark(latest, "simd_callee")) {
        return "calls '" + callee->getQualifiedNameAsString() +
               "' from a vector function, and it is not marked __simd_callee__";
    }
    return "";
}

inline std::string FaultOfApiCall(const clang::FunctionDecl* callee, Domain domain) {
    if (llvm::isa<clang::CXXMethodDecl>(callee) || callee->isConstexpr() || callee->getIdentifier() == nullptr) {
        return "";
    }
    const std::string name = callee->getQualifiedNameAsString();
    if (llvm::StringRef(name).startswith("AscendC::Reg::")) {
        return domain == Domain::Scalar ? "calls '" + name + "' outside a vector function" : "";
    }
    const bool takesTensor =
        std::any_of(callee->param_begin(), callee->param_end(),
                    [](const clang::ParmVarDecl* parameter) { return IsLocalOrGlobalTensor(parameter->getType()); });
    const bool synchronises = callee->getName().endswith("SetFlag") || callee->getName().endswith("WaitFlag") ||
                              callee->getName() == "SyncAll";
    const bool isVector = domain == Domain::Scope || domain == Domain::Marked;
    return isVector && (takesTensor || synchronises) && !IsIn(callee, "/950/reg/")
               ? "calls '" + name + "' within a vector function, which has only the calls on registers"
               : "";
}

/// The reference allows `for` and `if` alone. One of the vendor's own functions has a `while`, so a program may.
inline std::string FaultOfControl(const clang::Stmt* statement, const clang::ASTContext& context, Subject subject) {
    if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(statement)) {
        return choice->getCond()->isEvaluatable(context) ? "" : "has a switch in a vector function; use if";
    }
    const auto* once = llvm::dyn_cast<clang::DoStmt>(statement);
    const bool isLoop =
        llvm::isa<clang::WhileStmt>(statement) || (once != nullptr && !once->getCond()->isEvaluatable(context));
    return isLoop && subject == Subject::Library ? "has a while loop in a vector function; use for" : "";
}

/// The emulator's stand-in for a floating type of 8 or 4 bits.
inline bool IsSmallFloat(const clang::CXXRecordDecl* record) {
    return record != nullptr && IsIn(record, "cubekit/ascendc/950/small_floats.hpp");
}

}  // namespace cubekit::rules
