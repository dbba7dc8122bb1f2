// What a declaration is marked as, and where it stands.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>
#include <string>

namespace cubekit::rules {

inline bool HasMark(const clang::Decl* declaration, llvm::StringRef mark) {
    const auto marks = declaration->specific_attrs<clang::AnnotateAttr>();
    return std::any_of(marks.begin(), marks.end(),
                       [&](const clang::AnnotateAttr* each) { return each->getAnnotation().endswith(mark); });
}

inline std::string PlaceOf(const clang::ASTContext& context, clang::SourceLocation where) {
    const clang::SourceManager& sources = context.getSourceManager();
    const clang::PresumedLoc place = sources.getPresumedLoc(sources.getExpansionLoc(where));
    return place.isValid() ? std::string(place.getFilename()) + ":" + std::to_string(place.getLine()) : "";
}

inline std::string PlaceOf(const clang::Decl* declaration) {
    return PlaceOf(declaration->getASTContext(), declaration->getLocation());
}

inline bool IsIn(const clang::Decl* declaration, llvm::StringRef folder) {
    return llvm::StringRef(PlaceOf(declaration)).contains(folder);
}

inline bool IsEmulators(const clang::Decl* declaration) {
    return IsIn(declaration, "cubekit/ascendc/") || IsIn(declaration, "cubekit/emu/");
}

}  // namespace cubekit::rules
