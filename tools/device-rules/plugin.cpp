// A clang plugin that holds everything a kernel reaches to the device compiler's rules. docs/npu.md lists them.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tools/device-rules/marks.hpp"
#include "tools/device-rules/programs.hpp"
#include "tools/device-rules/vector_functions.hpp"

namespace {

using namespace clang;
using namespace cubekit::rules;

/// The emulator's stand-in for the compiler's half and bfloat16_t.
bool IsHalf(const CXXRecordDecl* record) {
    return record != nullptr &&
           (record->getName() == "ShortFloat" || record->getName() == "half" || record->getName() == "bfloat16_t");
}

constexpr const char* kUnsignedCast = "casts between a floating and an unsigned type; go through a signed one";
constexpr const char* kOtherSpace = "changes a pointer's address space";

enum class Side { Host, Device, Both };

Side SideOf(const FunctionDecl* function) {
    if (HasMark(function->getMostRecentDecl(), "aicore") && !HasMark(function, "kernel")) {
        const bool isShared =
            HasMark(function->getMostRecentDecl(), "host, aicore") || HasMark(function->getMostRecentDecl(), "host");
        return isShared ? Side::Both : Side::Device;
    }
    if (function->isConstexpr() || function->isImplicit() || function->isDefaulted() ||
        isLambdaCallOperator(function) || HasMark(function, "kernel")) {
        return Side::Both;
    }
    if ((IsIn(function, "cubekit/ascendc/emulated/") || IsIn(function, "cubekit/ascendc/advanced/") ||
         IsIn(function, "cubekit/ascendc/950/")) &&
        StringRef(function->getQualifiedNameAsString()).startswith("AscendC::")) {
        return Side::Device;
    }
    return IsEmulators(function) ? Side::Both : Side::Host;
}

/// Reads every function once, whether a kernel reaches it or not. It finds the kernels, and each place where one side
/// names a function of the other. The device compiler refuses such a name even where it is never evaluated.
class Survey : public RecursiveASTVisitor<Survey> {
public:
    explicit Survey(Subject subject) : subject_(subject) {}

    // NOLINTBEGIN(readability-identifier-naming): the base class looks for these names.
    static bool shouldVisitTemplateInstantiations() { return true; }
    static bool shouldVisitImplicitCode() { return true; }
    // NOLINTEND(readability-identifier-naming)

    bool TraverseDecl(Decl* declaration) {
        auto* function = dyn_cast_or_null<FunctionDecl>(declaration);
        if (function == nullptr) {
            return RecursiveASTVisitor::TraverseDecl(declaration);
        }
        const bool isKernel = HasMark(function, "kernel");
        const bool isForOtherFiles = subject_ == Subject::Program && HasMark(function, "aicore") &&
                                     !function->isInlined() && !function->isTemplateInstantiation() &&
                                     function->isExternallyVisible();
        if ((isKernel || isForOtherFiles) && !function->isTemplated()) {
            kernels.push_back(function);
        }
        const bool isDeviceLambda = isLambdaCallOperator(function) && side_ == Side::Device;
        ReadBody(function, isKernel || isDeviceLambda ? Side::Device : SideOf(function));
        return true;
    }

    bool VisitDeclRefExpr(DeclRefExpr* name) {
        return (subject_ == Subject::Program && IsBuiltIn(name)) || Check(name->getDecl(), name->getLocation());
    }
    bool VisitMemberExpr(MemberExpr* name) { return Check(name->getMemberDecl(), name->getExprLoc()); }
    bool VisitCXXConstructExpr(CXXConstructExpr* made) { return Check(made->getConstructor(), made->getLocation()); }

    std::vector<const FunctionDecl*> kernels;  ///< And the device functions that other files' kernels may call.
    std::set<std::string> devicePlaces;        ///< Of the functions that are marked as device code alone.
    std::map<SourceLocation, std::string> faults;

private:
    void ReadBody(FunctionDecl* function, Side side) {
        if (!function->doesThisDeclarationHaveABody() || IsEmulators(function) ||
            function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation())) {
            return;
        }
        if (SideOf(function) == Side::Device) {
            devicePlaces.insert(PlaceOf(function));
        }
        const Side outer = std::exchange(side_, side);
        if (auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
            for (CXXCtorInitializer* initialiser : constructor->inits()) {
                TraverseStmt(initialiser->getInit());
            }
        }
        TraverseStmt(function->getBody());
        side_ = outer;
    }

    bool Check(ValueDecl* named, SourceLocation where) {
        auto* function = dyn_cast<FunctionDecl>(named);
        if (function == nullptr || side_ == Side::Both) {
            return true;
        }
        if (subject_ == Subject::Program && side_ == Side::Host) {
            return true;
        }
        const Side side = SideOf(function);
        if (side != Side::Both && side != side_) {
            faults[where] = (side == Side::Host ? "device code names the host function '"
                                                : "host code names the device function '") +
                            function->getQualifiedNameAsString() + "'";
        } else if (side == Side::Both && side_ == Side::Host && !HasMark(function, "kernel") && function->isDefined() &&
                   calledByHost_.insert(function).second) {
            ReadBody(function->getDefinition(), Side::Host);
        }
        return true;
    }

    Subject subject_;
    Side side_ = Side::Both;  ///< Of the code being read. Outside functions either side may be named.
    std::set<const FunctionDecl*> calledByHost_;
};

/// Follows the calls of a kernel.
class Walker {
public:
    Walker(ASTContext& context, Subject subject)
        : context_(context), subject_(subject), isProgram_(subject == Subject::Program) {}

    void Walk(const FunctionDecl* kernel) {
        domain_ = HasMark(kernel, "kernel") ? Domain::Scalar : Domain::Unknown;
        Enter(kernel);
    }

    bool HasReached(const std::string& place) const { return reached_.count(place) != 0; }

private:
    void Refuse(SourceLocation where, const std::string& what) {
        DiagnosticsEngine& diagnostics = context_.getDiagnostics();
        where = where.isValid() ? where : path_.back()->getLocation();
        if (isProgram_ && IsCubekits(context_, where)) {
            return;
        }
        if (reported_.insert({PlaceOf(context_, where), what}).second) {
            diagnostics.Report(where, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "device code %0")) << what;
            diagnostics.Report(path_.front()->getLocation(),
                               diagnostics.getCustomDiagID(DiagnosticsEngine::Note, "this %0 reaches it"))
                << (HasMark(path_.front(), "kernel") ? "kernel" : "function");
        }
    }

    void RefuseIfAny(SourceLocation where, const std::string& fault) {
        if (!fault.empty()) {
            Refuse(where, fault);
        }
    }

    void Enter(const FunctionDecl* function) {
        const FunctionDecl* definition = function->getDefinition();
        const Domain domain = IsVectorFunction(function) ? Domain::Marked : domain_;
        if (definition == nullptr || !visited_.insert({definition, domain}).second) {
            return;
        }
        const Domain outer = std::exchange(domain_, domain);
        reached_.insert(PlaceOf(definition));
        path_.push_back(definition);
        for (const ParmVarDecl* parameter : definition->parameters()) {
            CheckType(parameter->getType(), parameter->getLocation());
        }
        if (IsVectorFunction(definition)) {
            CheckVectorFunction(definition);
        }
        if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition)) {
            for (const CXXCtorInitializer* initialiser : constructor->inits()) {
                Visit(initialiser->getInit());
            }
        } else if (const auto* destructor = dyn_cast<CXXDestructorDecl>(definition)) {
            for (const FieldDecl* field : destructor->getParent()->fields()) {
                Destroy(field->getType(), field->getLocation());
            }
            for (const CXXBaseSpecifier& base : destructor->getParent()->bases()) {
                Destroy(base.getType(), base.getBeginLoc());
            }
        }
        Visit(definition->getBody());
        path_.pop_back();
        domain_ = outer;
    }

    void CheckVectorFunction(const FunctionDecl* function) {
        if (!function->getReturnType()->isVoidType()) {
            Refuse(function->getLocation(), "returns a value from a vector function; store it in UB");
        }
        for (const ParmVarDecl* parameter : function->parameters()) {
            RefuseIfAny(parameter->getLocation(), FaultOfParameter(parameter, subject_));
        }
    }

    /// VF_CALL is the older form, and takes any device function.
    void Start(const FunctionDecl* starter, const FunctionDecl* started, SourceLocation where) {
        if (domain_ == Domain::Marked) {
            Refuse(where, "starts a vector function within another; mark the inner one __simd_callee__");
        } else if (starter->getName() == "asc_vf_call" && !IsVectorFunction(started)) {
            Refuse(where, "starts '" + started->getQualifiedNameAsString() + "', which is not marked __simd_vf__");
        }
        const Domain outer = std::exchange(domain_, Domain::Scope);
        Call(started, where);
        domain_ = outer;
    }

    void Destroy(QualType type, SourceLocation where) {
        const CXXRecordDecl* record = context_.getBaseElementType(type)->getAsCXXRecordDecl();
        if (record != nullptr && record->hasNonTrivialDestructor()) {
            Call(record->getDestructor(), where);
        }
    }

    /// The Ascend C API ends the walk. Lambdas, and members that the compiler writes, need no mark.
    void Call(const FunctionDecl* callee, SourceLocation where) {
        if (callee == nullptr) {
            return Refuse(where, "calls through a function pointer");
        }
        const std::string name = callee->getQualifiedNameAsString();
        const auto* method = dyn_cast<CXXMethodDecl>(callee);
        if (isProgram_ && IsCubekits(context_, where)) {  // The library may call a user's function, such as a functor.
            where = callee->getLocation();
        }
        if (method != nullptr && method->isVirtual()) {
            Refuse(where, "makes a virtual call, of '" + name + "'");
        } else if (callee->isTrivial() || name == "__builtin_expect" || (isProgram_ && IsOfTuples(callee))) {
            return;
        } else if (const FunctionDecl* started = StartedBy(callee)) {
            Start(callee, started, where);
        } else if (IsEmulators(callee)) {
            CheckApiCall(callee, where);
            RefuseIfAny(where, FaultOfApiCall(callee, domain_));
        } else if (StringRef(name).startswith("std::") || callee->getBuiltinID() != 0) {
            Refuse(where, "calls '" + name + "', of the standard library");
        } else if (!HasMark(callee->getMostRecentDecl(), "aicore") && !callee->isDefaulted() && !callee->isImplicit() &&
                   !(isProgram_ && (callee->isConstexpr() || HasMark(callee, "kernel"))) &&
                   (method == nullptr || !method->getParent()->isLambda())) {
            Refuse(where, "calls '" + name + "', which is not marked as device code");
        } else if (std::find(path_.begin(), path_.end(), callee->getDefinition()) != path_.end()) {
            Refuse(where, "is recursive, through '" + name + "'");
        } else if (const std::string fault = FaultOfCall(callee, domain_, subject_); !fault.empty()) {
            Refuse(where, fault);
        } else {
            Enter(callee);
        }
    }

    /// The API's classes have members in the emulator's namespace, but none of its functions lies there.
    void CheckApiCall(const FunctionDecl* callee, SourceLocation where) {
        const std::string name = callee->getQualifiedNameAsString();
        const auto* method = dyn_cast<CXXMethodDecl>(callee);
        const CXXRecordDecl* subject = method != nullptr ? method->getParent()
                                       : callee->param_empty()
                                           ? nullptr
                                           : callee->getParamDecl(0)->getType()->getAsCXXRecordDecl();
        if (IsHalf(subject) && callee->isOverloadedOperator()) {
            Refuse(where, "does scalar arithmetic on a 16-bit float; widen it to float first");
        } else if (IsHalf(subject) && method != nullptr && StringRef(name).contains("bfloat16_t")) {
            Refuse(where, "casts a scalar bfloat16_t; use ToFloat or ToBfloat16");
        } else if (IsSmallFloat(subject) && method != nullptr) {
            Refuse(where, "converts a scalar of a small floating type; use ToFloat, or its bits as uint8_t");
        } else if (method == nullptr && StringRef(name).startswith("cubekit::") &&
                   !(isProgram_ && StringRef(name).startswith("cubekit::detail::"))) {
            // In a program the API's macros have been expanded, into calls of such details.
            Refuse(where, "calls '" + name + "', which only the emulator has");
        }
    }

    void CheckType(QualType type, SourceLocation where) {
        const QualType element = context_.getBaseElementType(type.getNonReferenceType());
        if (element->isRealFloatingType() && context_.getTypeSize(element) > 32) {
            Refuse(where, "uses double");
        } else if (type->isVariablyModifiedType()) {
            Refuse(where, "uses an array whose size is no constant");
        } else if (const CXXRecordDecl* record = element->getAsCXXRecordDecl();
                   record != nullptr && record->hasDefinition() && record->isDynamicClass()) {
            Refuse(where, "uses a class with virtual functions or bases");
        }
    }

    void CheckCast(const CastExpr* cast) {
        const QualType from = cast->getSubExpr()->getType();
        const QualType to = cast->getType();
        const bool isUnsignedAndFloat = (from->isUnsignedIntegerType() && to->isRealFloatingType()) ||
                                        (from->isRealFloatingType() && to->isUnsignedIntegerType()) ||
                                        (isProgram_ && IsHalf(to->getAsCXXRecordDecl()) &&
                                         cast->getSubExprAsWritten()->getType()->isUnsignedIntegerType());
        if (isUnsignedAndFloat && (!isProgram_ || IsWritten(cast)) && !cast->isEvaluatable(context_)) {
            Refuse(cast->getExprLoc(), kUnsignedCast);
        } else if (cast->getCastKind() == CK_AddressSpaceConversion ||
                   (isa<ExplicitCastExpr>(cast) &&
                    ChangesSpace(from, llvm::cast<ExplicitCastExpr>(cast)->getTypeAsWritten()))) {
            Refuse(cast->getExprLoc(), kOtherSpace);
        }
    }

    void CheckVariable(const VarDecl* variable, SourceLocation where) {
        if (isProgram_ && (IsEmulators(variable) || LiesOnTheDevice(variable))) {
            return;
        }
        if (variable->hasGlobalStorage() && !variable->isConstexpr() &&
            !(variable->getType().isConstant(context_) && variable->hasConstantInitialization())) {
            Refuse(where,
                   "uses '" + variable->getNameAsString() + "', a global or static variable that is no constant");
        }
    }

    void Visit(const Stmt* statement) {
        // What is worked out at compile time may call anything constexpr.
        if (statement == nullptr ||
            isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, SubstNonTypeTemplateParmExpr>(statement)) {
            return;
        }
        if (const auto* expression = dyn_cast<Expr>(statement); isProgram_ && expression != nullptr) {
            if (IsFolded(expression, context_)) {
                return;
            }
            if (const auto* call = dyn_cast<CallExpr>(expression); call != nullptr && IsBuiltIn(call->getCallee())) {
                for (const Expr* argument : call->arguments()) {  // C's variadic call would widen a float to double.
                    Visit(argument->IgnoreImpCasts());
                }
                return;
            }
        }
        const auto* conversion = dyn_cast<CastExpr>(statement);
        if (conversion != nullptr && isa<FloatingLiteral>(conversion->getSubExpr()->IgnoreParens())) {
            return CheckType(conversion->getType(), conversion->getExprLoc());  // As in float x = 1.0.
        }
        if (const auto* made = dyn_cast<CXXConstructExpr>(statement);
            made != nullptr && IsHalf(made->getConstructor()->getParent()) && made->getNumArgs() == 1) {
            if (made->getArg(0)->isEvaluatable(context_)) {
                return;
            }
            if (!isProgram_ && made->getArg(0)->getType()->isUnsignedIntegerType()) {
                Refuse(made->getBeginLoc(), kUnsignedCast);
            }
        }
        // The emulator's parameter structs take such a constant where the vendor's take its bits.
        if (const auto* made = dyn_cast<CXXConstructExpr>(statement);
            made != nullptr && IsSmallFloat(made->getConstructor()->getParent()) && made->getNumArgs() == 1 &&
            made->getArg(0)->isEvaluatable(context_)) {
            return;
        }
        if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
            for (const Decl* declaration : declarations->decls()) {
                const auto* variable = dyn_cast<VarDecl>(declaration);
                if (variable != nullptr && !variable->isConstexpr()) {
                    CheckType(variable->getType(), variable->getLocation());
                    CheckVariable(variable, variable->getLocation());
                    if (variable->hasInit() &&
                        ChangesSpace(variable->getInit()->IgnoreImpCasts()->getType(), variable->getType())) {
                        Refuse(variable->getLocation(), kOtherSpace);
                    }
                    Destroy(variable->getType(), variable->getLocation());
                    Visit(variable->getInit());
                }
            }
        } else if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) {  // Its body counts where it is called.
            for (const Expr* capture : lambda->capture_inits()) {
                Visit(capture);
            }
        } else if (const auto* branch = dyn_cast<IfStmt>(statement); branch != nullptr && branch->isConstexpr()) {
            Visit(branch->getInit());
            Visit(branch->getNondiscardedCase(context_).getValueOr(nullptr));
        } else if (branch != nullptr && IsVectorScope(branch)) {
            const Domain outer = std::exchange(domain_, std::max(domain_, Domain::Scope));
            Visit(branch->getElse());
            domain_ = outer;
        } else {
            Check(statement);
            for (const Stmt* child : statement->children()) {
                Visit(child);
            }
        }
    }

    void Check(const Stmt* statement) {
        const SourceLocation where = statement->getBeginLoc();
        if (const auto* expression = dyn_cast<Expr>(statement);
            expression != nullptr && !expression->getType().isNull()) {
            CheckType(expression->getType(), where);
        }
        if (domain_ >= Domain::Scope && !path_.back()->isConstexpr()) {
            RefuseIfAny(where, FaultOfControl(statement, context_, subject_));
        }
        if (isa<CXXNewExpr, CXXDeleteExpr>(statement)) {
            Refuse(where, "uses the heap");
        } else if (isa<CXXThrowExpr, CXXTryStmt>(statement)) {
            Refuse(where, "uses exceptions");
        } else if (isa<CXXTypeidExpr, CXXDynamicCastExpr>(statement)) {
            Refuse(where, "uses run-time type information");
        } else if (const auto* call = dyn_cast<CallExpr>(statement)) {
            Call(CalleeOf(call), call->getExprLoc());
        } else if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) {
            Call(construction->getConstructor(), where);
        } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(statement)) {
            Call(inherited->getConstructor(), where);
        } else if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(statement)) {
            Destroy(temporary->getType(), where);
        } else if (const auto* cast = dyn_cast<CastExpr>(statement)) {
            CheckCast(cast);
        } else if (const auto* update = dyn_cast<CompoundAssignOperator>(statement)) {
            if (!isProgram_ && update->getType()->isUnsignedIntegerType() &&
                update->getComputationResultType()->isRealFloatingType()) {
                Refuse(where, kUnsignedCast);
            }
        } else if (const auto* access = dyn_cast<MemberExpr>(statement);
                   access != nullptr && isa<VarDecl>(access->getMemberDecl())) {
            CheckVariable(llvm::cast<VarDecl>(access->getMemberDecl()), where);
        } else if (const auto* member = dyn_cast<CXXDefaultInitExpr>(statement)) {
            VisitDefault(member->getField(), member->getExpr());
        } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(statement)) {
            VisitDefault(argument->getParam(), argument->getExpr());
        } else if (const auto* name = dyn_cast<DeclRefExpr>(statement);
                   name != nullptr && isa<VarDecl>(name->getDecl())) {
            CheckVariable(llvm::cast<VarDecl>(name->getDecl()), where);
        }
    }

    void VisitDefault(const Decl* owner, const Expr* value) {
        if (!IsIn(owner, "cubekit/ascendc/")) {
            Visit(value);
        }
    }

    /// A pointer that is a constant makes a direct call.
    const FunctionDecl* CalleeOf(const CallExpr* call) const {
        Expr::EvalResult constant;
        if (call->getDirectCallee() != nullptr || !call->getCallee()->EvaluateAsRValue(constant, context_) ||
            !constant.Val.isLValue()) {
            return call->getDirectCallee();
        }
        return dyn_cast_or_null<FunctionDecl>(constant.Val.getLValueBase().dyn_cast<const ValueDecl*>());
    }

    ASTContext& context_;
    Subject subject_;
    bool isProgram_;
    Domain domain_ = Domain::Scalar;
    std::vector<const FunctionDecl*> path_;  ///< From the kernel to the function being read.
    std::set<std::pair<const FunctionDecl*, Domain>> visited_;
    std::set<std::pair<std::string, std::string>> reported_;
    std::set<std::string> reached_;
};

class Consumer : public ASTConsumer {
public:
    Consumer(Subject subject, bool printsCoverage) : subject_(subject), printsCoverage_(printsCoverage) {}

    void HandleTranslationUnit(ASTContext& context) override {
        DiagnosticsEngine& diagnostics = context.getDiagnostics();
        if (diagnostics.hasErrorOccurred()) {
            return;
        }
        Survey survey(subject_);
        survey.TraverseAST(context);
        Walker walker(context, subject_);
        for (const FunctionDecl* kernel : survey.kernels) {
            walker.Walk(kernel);
        }
        if (!diagnostics.hasErrorOccurred()) {  // Or a call of host code would be reported twice.
            for (const auto& [where, fault] : survey.faults) {
                diagnostics.Report(where, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << fault;
            }
        }
        if (printsCoverage_) {
            for (const std::string& place : survey.devicePlaces) {
                llvm::outs() << (walker.HasReached(place) ? "reached " : "unreached ") << place << "\n";
            }
        }
    }

private:
    Subject subject_;
    bool printsCoverage_;
};

class Action : public PluginASTAction {
protected:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& /*compiler*/, StringRef /*file*/) override {
        return std::make_unique<Consumer>(subject_, printsCoverage_);
    }

    bool ParseArgs(const CompilerInstance& compiler, const std::vector<std::string>& arguments) override {
        printsCoverage_ = arguments == std::vector<std::string>{"coverage"};
        subject_ = arguments == std::vector<std::string>{"program"} ? Subject::Program : Subject::Library;
        if (!printsCoverage_ && subject_ != Subject::Program && !arguments.empty()) {
            DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
            diagnostics.Report(
                diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "the plugin takes 'coverage' or 'program'"));
        }
        return true;
    }

    ActionType getActionType() override { return AddAfterMainAction; }

private:
    Subject subject_ = Subject::Library;
    bool printsCoverage_ = false;
};

const FrontendPluginRegistry::Add<Action> kRegistration("device_rules", "Holds Ascend C kernels to the device's rules");

}  // namespace
