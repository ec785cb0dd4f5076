#include "core/ptx/lower/matrices.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "core/ptx/fragments.hpp"

namespace gridlens::ptx::lower {
namespace {

using Registers = std::vector<Register>;

/// Literals are moved into registers first. Nothing unless the argument fits the fragment.
std::optional<Registers> registers_of(const syntax::Argument& argument, const Fragment& fragment,
                                      Operands& operands) {
    const int bits = 8 * fragment.register_bytes();
    Registers found;
    for (const syntax::Term& term : argument.terms) {
        const std::optional<Operand> value = operands.source(term, bits == 64 ? "f64" : "b32");
        if (!value) return std::nullopt;
        const auto* reg = std::get_if<Register>(&*value);
        found.push_back(reg != nullptr
                            ? *reg
                            : operands.computed("mov.b" + std::to_string(bits), bits, {*value}));
        if (operands.bits_in(found.back()) != bits) return std::nullopt;
    }
    return std::ssize(found) == fragment.registers() ? std::optional(found) : std::nullopt;
}

/// The first fragment is the result.
bool lower_on_registers(Instruction made, std::span<const syntax::Argument> arguments,
                        std::span<const Fragment> fragments, Operands& operands) {
    if (arguments.size() != fragments.size()) return false;
    for (std::size_t index = 0; index < fragments.size(); ++index) {
        const auto registers = registers_of(arguments[index], fragments[index], operands);
        if (!registers) return false;
        if (index == 0)
            made.results = *registers;
        else
            made.sources.insert(made.sources.end(), registers->begin(), registers->end());
    }
    operands.program().code.push_back(std::move(made));
    return true;
}

class TransferWriter {
public:
    TransferWriter(const Transfer& transfer, Registers addresses, Operands& operands)
        : transfer_(transfer), addresses_(std::move(addresses)), operands_(operands),
          register_bytes_(transfer.touched.register_bytes()) {}

    void load(const Registers& held) {
        Registers loaded = transfer_.access_bytes() == 1 ? load_bytes() : load_registers();
        if (transfer_.transposes) std::ranges::transform(loaded, loaded.begin(), transposed());
        for (std::size_t index = 0; index < held.size(); ++index)
            operands_.emit("mov" + register_type(), {held[index]}, {loaded[index % loaded.size()]});
    }

    void store(Registers held) {
        if (transfer_.transposes) std::ranges::transform(held, held.begin(), transposed());
        for (auto next = held.begin(); const Register address : addresses_) {
            std::vector<Operand> sources{address};
            for (int part = 0; part < parts(); ++part) sources.emplace_back(*next++);
            operands_.emit("st" + access_type(), {}, std::move(sources));
        }
    }

private:
    [[nodiscard]] int parts() const { return transfer_.access_bytes() / register_bytes_; }
    [[nodiscard]] std::string register_type() const {
        return ".b" + std::to_string(8 * register_bytes_);
    }
    [[nodiscard]] std::string access_type() const {
        return (parts() == 2 ? ".fragment.v2" : ".fragment") + register_type();
    }

    std::function<Register(Register)> transposed() {
        return [this](Register square) {
            return operands_.computed("movmatrix.sync.aligned.m8n8.trans.b16", 32, {square});
        };
    }

    Registers load_registers() {
        Registers loaded;
        for (const Register address : addresses_) {
            for (int part = 0; part < parts(); ++part)
                loaded.push_back(new_register(operands_.program(), 8 * register_bytes_));
            operands_.emit("ld" + access_type(), {loaded.end() - parts(), loaded.end()}, {address});
        }
        return loaded;
    }

    Registers load_bytes() {
        // Each selector keeps the bytes so far, and puts the new one after them.
        constexpr std::array<std::uint64_t, 4> selectors{0, 0x0040, 0x0410, 0x4210};
        Registers loaded;
        for (std::size_t index = 0; const Register address : addresses_) {
            const Register byte = operands_.computed("ld.fragment.u8", 32, {address});
            if (const std::uint64_t selector = selectors[index++ % 4]; selector == 0)
                loaded.push_back(byte);
            else
                loaded.back() =
                    operands_.computed("prmt.b32", 32, {loaded.back(), byte, Immediate{selector}});
        }
        return loaded;
    }

    const Transfer& transfer_;
    Registers addresses_;
    Operands& operands_;
    int register_bytes_;
};

bool lower_transfer(const Instruction& written, std::span<const syntax::Argument> arguments,
                    Operands& operands) {
    Instruction locate{.opcode = Opcode::locate,
                       .modifiers = {std::string(name_of(written.opcode))},
                       .location = written.location};
    std::ranges::remove_copy_if(written.modifiers, std::back_inserter(locate.modifiers),
                                is_space_or_hint);
    locate.modifiers.emplace_back("u64");
    const std::optional<Transfer> transfer = transfer_of(locate);
    if (!transfer || arguments.size() < 2) return false;

    const bool is_shared = std::ranges::any_of(written.modifiers, is_shared_space);
    const auto held = registers_of(arguments[transfer->stores], transfer->fragment, operands);
    const auto pointer = operands.address(arguments[!transfer->stores], is_shared);
    const std::optional<Operand> stride =
        arguments.size() > 2 && arguments[2].terms.size() == 1
            ? operands.source(arguments[2].terms[0], "u32")
            : Immediate{static_cast<std::uint64_t>(transfer->touched.columns())};
    if (!held || !pointer || !stride) return false;

    locate.sources = {*pointer};
    if (!transfer->lanes_give_lines) locate.sources.push_back(*stride);
    while (std::ssize(locate.results) < transfer->accesses())
        locate.results.push_back(new_register(operands.program(), 64));
    operands.program().code.push_back(locate);
    TransferWriter writer(*transfer, locate.results, operands);
    if (transfer->stores)
        writer.store(*held);
    else
        writer.load(*held);
    return true;
}

} // namespace

bool lower_matrix(const Instruction& written, std::span<const syntax::Argument> arguments,
                  Operands& operands) {
    if (written.is(Opcode::movmatrix))
        return lower_on_registers(written, arguments,
                                  std::array{square_fragment(), square_fragment()}, operands);
    if (!written.is(Opcode::mma) && !written.has("mma"))
        return lower_transfer(written, arguments, operands);
    const std::optional<Product> product = product_of(written);
    return product &&
           lower_on_registers(written, arguments,
                              std::array{product->d, product->a, product->b, product->c}, operands);
}

} // namespace gridlens::ptx::lower
