#include <algorithm>
#include <ranges>
#include <span>
#include <unordered_map>
#include <utility>

#include "core/ptx/architectures.hpp"
#include "core/ptx/lower/call_graph.hpp"
#include "core/ptx/lower/call_stack.hpp"
#include "core/ptx/lower/local_arrays.hpp"
#include "core/ptx/lower/passes.hpp"
#include "core/ptx/lower/statics.hpp"
#include "core/ptx/lower/translate.hpp"
#include "core/ptx/lower/variables.hpp"

namespace gridlens::ptx::lower {
namespace {

constexpr std::size_t max_instructions = 500'000;
constexpr int max_nested_calls = 200;

std::string instruction_words(const syntax::Operation& operation) {
    std::string words = "the instruction " + std::string(operation.mnemonic);
    for (const std::string_view modifier : operation.modifiers) words.append(".").append(modifier);
    return words;
}

bool is_about_clusters(const syntax::Operation& operation) {
    if (operation.mnemonic == "barrier")
        return std::ranges::count(operation.modifiers, "cluster") > 0;
    return operation.opcode == Opcode::mov &&
           std::ranges::any_of(operation.arguments, [](const syntax::Argument& argument) {
               return !argument.terms.empty() && argument.terms[0].name.starts_with("%cluster");
           });
}

/// What all the function bodies of one kernel share.
struct Context {
    explicit Context(const Source& from) : source(from) {}

    const Source& source;
    Draft draft;
    CallGraph calls{source};
    Statics statics{source, calls, draft};
    CallStack stack{draft};
    Architecture target = architecture_of(source.file.target).value_or(default_architecture);
    int nesting = 0;
};

/// Appends one copy of a function's body, with registers and frames of its own.
class Body {
public:
    /// `places` hold the addresses of the function's results, and then of its parameters.
    Body(Context& context, const syntax::Function& function, std::span<const Register> places,
         Location caller, Subroutine* subroutine = nullptr)
        : context_(context), program_(context.draft.program), function_(function),
          subroutine_(subroutine), location_(caller),
          called_from_line_(caller.called_from_line != 0 || function.entry ? caller.called_from_line
                                                                           : caller.line) {
        auto place = places.begin();
        for (const auto* list : {&function.results, &function.parameters})
            for (const syntax::Declaration& formal : *list)
                scopes_[0].names[formal.name] = *place++;
    }

    void append() {
        if (++context_.nesting > max_nested_calls) refuse("its calls nest too deeply");
        for (const syntax::Statement& statement : function_.body)
            std::visit([&](const auto& item) { take(item); }, statement);
        if (!scopes_[0].open_branches.empty()) refuse("it branches to a label that it lacks");
        if (function_.entry) emit("exit");
        for (const std::uint32_t branch : returns_) land(branch);
        --context_.nesting;
    }

private:
    struct Scope {
        std::unordered_map<std::string_view, Register> names;
        std::vector<const syntax::Declaration*> numbered;
        std::unordered_map<std::string_view, std::uint32_t> labels;
        std::vector<std::pair<std::uint32_t, std::string_view>> open_branches;
    };

    [[noreturn]] void refuse(const std::string& reason) const {
        throw Error(program_.source_line(location_), "gridlens cannot run this kernel: " + reason);
    }

    [[nodiscard]] std::uint32_t here() const {
        return static_cast<std::uint32_t>(program_.code.size());
    }

    std::uint32_t emit(std::string_view name, std::optional<Guard> guard = {},
                       std::vector<Register> results = {}, std::vector<Operand> sources = {}) {
        program_.code.push_back(make(name, std::move(results), std::move(sources), location_));
        program_.code.back().guard = guard;
        return here() - 1;
    }

    void land(std::uint32_t branch) { program_.code[branch].target = here(); }

    void emit_unsupported(std::string what, std::optional<Guard> guard = {}) {
        program_.code.push_back({.opcode = Opcode::unsupported,
                                 .modifiers = {std::move(what)},
                                 .guard = guard,
                                 .location = location_});
    }

    std::optional<Register> declare_register(const syntax::Declaration& declared) {
        const int bits = bits_of(declared.type);
        const bool scalar = bits == 1 || declared.size_bytes * 8 == bits;
        if (!scalar || (bits != 1 && bits != 16 && bits != 32 && bits != 64)) return std::nullopt;
        const Register reg = new_register(program_, bits);
        if (subroutine_ != nullptr) subroutine_->own.push_back(reg);
        return reg;
    }

    std::optional<Operand> find(std::string_view name) {
        const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
        for (auto& scope : scopes_ | std::views::reverse) {
            if (const auto known = scope.names.find(name); known != scope.names.end())
                return known->second;
            const auto family = std::ranges::find(scope.numbered, stem, &syntax::Declaration::name);
            if (family == scope.numbered.end()) continue;
            const std::optional<Register> reg = declare_register(**family);
            if (!reg) return std::nullopt;
            return scope.names[name] = *reg;
        }
        if (const std::optional<Register> array = arrays_.find(name)) return *array;
        return context_.statics.find(name);
    }

    std::optional<Register> find_register(std::string_view name, int bits) {
        const std::optional<Operand> found = find(name);
        const Register* reg = found ? std::get_if<Register>(&*found) : nullptr;
        if (reg == nullptr || program_.register_bits[reg->index] != bits) return std::nullopt;
        return *reg;
    }

    Register frame_for(const syntax::Declaration& declared) {
        if (subroutine_ != nullptr) return context_.stack.allocate(*subroutine_, declared);
        arrays_.add(context_.source, declared, context_.draft);
        program_.regions.push_back({.space = Space::local,
                                    .name = "local variables",
                                    .size_bytes = declared.size_bytes,
                                    .junk = junk_word});
        return context_.draft.address_register({program_.regions.size() - 1});
    }

    void take(const syntax::Declaration& declared) {
        Scope& scope = scopes_.back();
        if (declared.space == "local" || declared.space == "param")
            scope.names[declared.name] = frame_for(declared);
        else if (declared.space != "reg")
            scope.names[declared.name] = context_.statics.address_of(declared);
        else if (declared.numbered)
            scope.numbered.push_back(&declared);
        else if (const auto reg = declare_register(declared))
            scope.names[declared.name] = *reg;
    }

    void take(const syntax::Label& label) {
        scopes_.back().labels[label.name] = here();
        watch_.at_label(label.name, location_);
    }

    void take(syntax::OpenScope) { scopes_.emplace_back(); }

    void take(syntax::CloseScope) {
        const Scope closed = std::move(scopes_.back());
        scopes_.pop_back();
        for (const auto& [branch, label] : closed.open_branches) {
            const auto found = closed.labels.find(label);
            if (found != closed.labels.end())
                program_.code[branch].target = found->second;
            else
                scopes_.back().open_branches.emplace_back(branch, label);
        }
    }

    void take(const syntax::Operation& operation) {
        if (const std::optional<Location> own =
                context_.source.user_location(operation.in_own_file))
            location_ = {own->file, own->line, called_from_line_};
        if (program_.code.size() > max_instructions)
            refuse("with its calls inlined it has over 500,000 instructions");
        if (const Architecture least = least_architecture(operation); least > context_.target)
            refuse(instruction_words(operation) + " needs sm_" + std::to_string(least) +
                   " or later, but the code is compiled for " + program_.target);
        std::optional<Guard> guard;
        if (operation.guard) {
            const std::optional<Register> predicate = find_register(operation.guard->name, 1);
            if (!predicate) return emit_unsupported(instruction_words(operation));
            guard = {*predicate, operation.guard->negated};
        }
        // Every generic cooperative group has a branch for clusters, which few threads ever take.
        if (is_about_clusters(operation)) {
            const std::uint32_t at = emit("give_up", guard);
            program_.code[at].modifiers = {"a cluster of blocks"};
            emit("exit", guard);
        } else if (!lower(operation, guard))
            emit_unsupported(instruction_words(operation), guard);
    }

    bool lower(const syntax::Operation& operation, std::optional<Guard> guard) {
        if (operation.opcode == Opcode::ret || operation.opcode == Opcode::exit) {
            if (function_.entry || operation.opcode == Opcode::exit)
                emit("exit", guard);
            else
                returns_.push_back(emit("bra", guard));
        } else if (operation.opcode == Opcode::bra) {
            if (operation.arguments.size() != 1 || operation.arguments[0].terms.empty())
                return false;
            scopes_.back().open_branches.emplace_back(emit("bra", guard),
                                                      operation.arguments[0].terms[0].name);
        } else if (guard &&
                   (operation.opcode == Opcode::call || is_spelled_out(operation.opcode))) {
            // Each of these becomes many instructions.
            const std::uint32_t skip = emit("bra", Guard{guard->predicate, !guard->negated});
            const bool lowered = lower(operation, std::nullopt);
            land(skip);
            return lowered;
        } else if (const std::optional<Call> call = as_call(operation)) {
            return lower_call(*call);
        } else {
            const std::optional<syntax::Operation> moved =
                arrays_.redirected(operation, context_.source.wild_subscripts);
            if (!translate(moved ? *moved : operation, lookup_, guard, location_, program_))
                return false;
            watch_.after(operation, location_);
        }
        return true;
    }

    bool lower_call(const Call& call) {
        std::vector<Register> places;
        for (const std::span<const syntax::Term> terms : {call.results, call.arguments}) {
            for (const syntax::Term& term : terms) {
                const std::optional<Register> place = find_register(term.name, 64);
                if (!place) return false;
                places.push_back(*place);
            }
        }
        const std::vector<const syntax::Function*> targets = context_.calls.targets(call);
        if (const std::optional<Register> pointer = find_register(call.callee, 64))
            call_through(*pointer, targets, places);
        else if (!targets.empty())
            call_directly(*targets[0], places);
        else
            call_system(call, places);
        return true;
    }

    void call_directly(const syntax::Function& callee, std::span<const Register> places) {
        if (context_.calls.is_recursive(callee))
            context_.stack.call(callee, places, location_);
        else
            Body(context_, callee, places, location_).append();
    }

    void call_through(Register pointer, std::span<const syntax::Function* const> targets,
                      std::span<const Register> places) {
        std::vector<std::uint32_t> done;
        for (const syntax::Function* target : targets) {
            const Register other = new_register(program_, 1);
            emit("setp.ne.s64", {}, {other},
                 {pointer, Immediate{context_.calls.pointer_to(*target)}});
            const std::uint32_t skip = emit("bra", Guard{other});
            call_directly(*target, places);
            done.push_back(emit("bra"));
            land(skip);
        }
        emit("trap");
        emit("exit");
        for (const std::uint32_t branch : done) land(branch);
    }

    /// The functions that the driver provides, of which two become instructions.
    void call_system(const Call& call, std::span<const Register> places) {
        const auto argument = [&](std::size_t index, int bits) -> Operand {
            const Register value = new_register(program_, bits);
            emit("ld.b" + std::to_string(bits), {}, {value}, {places[call.results.size() + index]});
            return value;
        };
        if (call.callee == "vprintf" && call.results.size() == 1 && call.arguments.size() == 2) {
            const Register count = new_register(program_, 32);
            emit("printf", {}, {count}, {argument(0, 64), argument(1, 64)});
            emit("st.b32", {}, {}, {places[0], count});
        } else if (call.callee == "__assertfail" && call.arguments.size() >= 4) {
            emit("assertfail", {}, {},
                 {argument(0, 64), argument(1, 64), argument(2, 32), argument(3, 64)});
            emit("exit");
        } else {
            emit_unsupported("a call to " + plain_name(call.callee));
        }
    }

    Context& context_;
    Program& program_;
    const syntax::Function& function_;
    Subroutine* subroutine_;
    Location location_; ///< the last line of the user's, which library code is charged to
    int called_from_line_;
    std::vector<Scope> scopes_{1};
    std::vector<std::uint32_t> returns_;
    LocalArrays arrays_;
    Lookup lookup_ = [this](std::string_view name) { return find(name); };
    VariableWatch watch_{context_.source, function_, lookup_, program_};
};

} // namespace

Draft inline_calls(const Source& source, const KernelInfo& kernel) {
    const syntax::Function& entry = *source.function(kernel.symbol);
    if (!entry.entry || !entry.results.empty() ||
        entry.parameters.size() != kernel.parameters.size())
        throw Error("the PTX defines " + kernel.symbol + " in two ways");
    const auto file = std::ranges::find(source.user_files, kernel.declared.file);
    const auto file_number = file == source.user_files.end() ? 0 : file - source.user_files.begin();
    Context context(source);
    Program& program = context.draft.program = {
        .name = kernel.name,
        .symbol = kernel.symbol,
        .isa_version = std::string(source.file.version),
        .target = std::string(source.file.target),
        .declared = {static_cast<std::uint32_t>(file_number), kernel.declared.line},
        .files = source.user_files,
        .parameters = kernel.parameters,
        .max_block_threads = entry.max_threads};

    std::vector<Register> places;
    for (const Parameter& parameter : kernel.parameters) {
        places.push_back(context.draft.address_register({0, parameter.byte_offset}));
        program.argument_bytes = parameter.byte_offset + parameter.type.size_bytes;
    }
    program.regions.push_back(
        {.space = Space::parameter, .name = "the arguments", .size_bytes = program.argument_bytes});

    Body(context, entry, places, program.declared).append();
    while (Subroutine* pending = context.stack.next_pending()) {
        places = context.stack.open(*pending);
        Body(context, *pending->function, places, pending->first_call, pending).append();
        context.stack.close(*pending);
    }
    context.stack.link();
    return std::move(context.draft);
}

void refuse_unsupported(const Program& program) {
    for (const Instruction& instruction : program.code)
        if (instruction.is(Opcode::unsupported))
            throw unsupported(program, instruction.location, instruction.modifiers[0]);
}

} // namespace gridlens::ptx::lower
