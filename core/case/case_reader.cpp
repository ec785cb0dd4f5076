#include "core/case/case.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/case/expression.hpp"
#include "core/case/launch_line.hpp"
#include "core/case/toml.hpp"
#include "core/compile/nvcc.hpp"

namespace gridlens {
namespace {

constexpr std::size_t max_case_bytes = 16 << 20;
constexpr std::size_t max_names = 255;

const std::vector<std::string> case_keys{
    "source",    "launch",  "pointers", "expect", "reference", "reference_source",
    "tolerance", "require", "defines",  "flags",  "sizes",     "buffers",
    "arch",      "guessed", "numba_ptx"};
const std::vector<std::string> buffer_keys{
    "shape",  "type",          "order", "pitched", "pitch_alignment", "output", "expected", "fill",
    "values", "uninitialized", "file",  "range"};

using TomlEntry = std::pair<std::string, const toml::node*>;

/// toml++ keeps a table sorted by key.
std::vector<TomlEntry> in_file_order(const toml::table& table) {
    std::vector<TomlEntry> entries;
    for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
    std::ranges::sort(entries, [](const TomlEntry& a, const TomlEntry& b) {
        return a.second->source().begin < b.second->source().begin;
    });
    return entries;
}

class CaseReader {
public:
    explicit CaseReader(const std::filesystem::path& file) : case_{.file = file} {}

    Case read(const toml::table& root) && {
        check_keys(root, case_keys);
        const Phrase source = required(root, "source", "kernel.cu");
        case_.source = case_.file.parent_path() / source.text;
        case_.source_line = source.where.line;
        case_.numba_ptx = named_file(root, "numba_ptx");
        case_.launch = required(root, "launch", "kernel<<<grid, block>>>(A, B, C)");
        case_.pointers = Pointers{choice(root, "pointers", {"device", "host"})};
        if (!parse_launch_line(case_.launch).calls_host_function() &&
            case_.pointers == Pointers::host)
            throw Error(at(*root.get("pointers")), "only a host function can be given host "
                                                   "pointers, and `launch` launches a kernel");

        if (const toml::node* sizes = root.get("sizes")) read_sizes(*sizes);
        if (const toml::node* buffers = root.get("buffers"))
            read_buffers(*buffers);
        else
            use_default_buffers();

        read_expectation(root);
        case_.require = phrase(root, "require").value_or(Phrase{});
        meets_requirement(case_);

        case_.defines = strings(root, "defines");
        for (const std::string& name : case_.defines)
            if (std::ranges::count(case_.sizes, name, &Size::name) == 0)
                throw Error(at(*root.get("defines")),
                            "`defines` lists sizes, and `" + name +
                                "` is not in [sizes]. For any "
                                "other macro, write flags = [\"-DNAME=VALUE\"].");
        case_.flags = strings(root, "flags");
        if (!case_.flags.empty()) parse_flags(case_.flags, {}, at(*root.get("flags")));
        if (const std::optional<Phrase> named = phrase(root, "arch"))
            case_.architecture = parse_architecture(named->text, named->where);
        case_.guessed = boolean(root, "guessed").value_or(false);
        return std::move(case_);
    }

private:
    [[nodiscard]] SourceLine whole() const { return {case_.file}; }

    [[nodiscard]] SourceLine at(const toml::node& node) const {
        return {case_.file, static_cast<int>(node.source().begin.line)};
    }

    [[nodiscard]] Error must_be(const toml::node& node, const std::string& key,
                                const std::string& what) const {
        return {at(node), "`" + key + "` must be " + what};
    }

    void check_keys(const toml::table& table, const std::vector<std::string>& known) const {
        for (const auto& [key, node] : in_file_order(table))
            if (std::ranges::count(known, key) == 0)
                throw Error(at(*node),
                            "unknown key `" + key + "`." + suggestion(key, known, "keys"));
    }

    /// The entries of [sizes] or [buffers], whose keys are names for expressions.
    [[nodiscard]] std::vector<TomlEntry> named_entries(const toml::node& node,
                                                       const std::string& key) const {
        if (!node.is_table()) throw must_be(node, key, "a table: write [" + key + "]");
        if (node.as_table()->size() > max_names)
            throw must_be(node, key, "a table of at most " + std::to_string(max_names) + " names");
        std::vector<TomlEntry> entries = in_file_order(*node.as_table());
        for (const auto& [name, value] : entries) {
            if (std::ranges::count(case_keys, name) > 0 &&
                (value->is_string() || value->is_array() || value->is_floating_point()))
                throw Error(at(*value), "`" + name + "` is inside [" + key +
                                            "] here. Move it above the first table.");
            if (!is_identifier(name) || is_reserved(name))
                throw Error(at(*value), "`" + name +
                                            "` cannot be a name: use one that a variable "
                                            "could have in C");
            if (std::ranges::count(case_.sizes, name, &Size::name) > 0)
                throw Error(at(*value), name + " is both a size and a buffer");
        }
        return entries;
    }

    [[nodiscard]] std::optional<Phrase> phrase(const toml::table& table,
                                               const std::string& key) const {
        const toml::node* node = table.get(key);
        if (node == nullptr) return std::nullopt;
        if (!node->is_string()) throw must_be(*node, key, "a string, in quotes");
        const std::string& text = node->as_string()->get();
        if (text.find('\0') != std::string::npos) throw must_be(*node, key, "free of zero bytes");
        return Phrase{text, at(*node)};
    }

    [[nodiscard]] Phrase required(const toml::table& table, const std::string& key,
                                  const std::string& example) const {
        if (std::optional<Phrase> found = phrase(table, key)) return *found;
        throw Error(table.contains("source") || key == "source" ? whole() : at(table),
                    "`" + key + "` is missing. Add " + key + " = \"" + example + "\"");
    }

    [[nodiscard]] std::vector<std::string> strings(const toml::table& table,
                                                   const std::string& key) const {
        const toml::node* node = table.get(key);
        std::vector<std::string> texts;
        if (node == nullptr) return texts;
        const std::string what = "a list of strings, such as [\"" +
                                 std::string(key == "flags" ? "-Iinclude" : "TILE") + "\"]";
        if (!node->is_array()) throw must_be(*node, key, what);
        for (const toml::node& item : *node->as_array()) {
            if (!item.is_string()) throw must_be(item, key, what);
            texts.push_back(item.as_string()->get());
        }
        return texts;
    }

    [[nodiscard]] std::optional<bool> boolean(const toml::table& table,
                                              const std::string& key) const {
        const toml::node* node = table.get(key);
        if (node == nullptr) return std::nullopt;
        if (!node->is_boolean()) throw must_be(*node, key, "true or false, without quotes");
        return node->as_boolean()->get();
    }

    /// The position of the key's value among `choices`; 0 if the key is absent.
    [[nodiscard]] std::uint8_t choice(const toml::table& table, const std::string& key,
                                      const std::vector<std::string>& choices) const {
        const std::optional<Phrase> given = phrase(table, key);
        if (!given) return 0;
        const auto found = std::ranges::find(choices, given->text);
        if (found != choices.end()) return static_cast<std::uint8_t>(found - choices.begin());
        throw Error(given->where, "unknown " + key + " `" + given->text + "`." +
                                      suggestion(given->text, choices, "choices"));
    }

    [[nodiscard]] NamedFile named_file(const toml::table& table, const std::string& key) const {
        const std::optional<Phrase> name = phrase(table, key);
        if (name && name->text.empty()) throw must_be(*table.get(key), key, "a file's name");
        return name ? NamedFile{case_.file.parent_path() / name->text, name->where} : NamedFile{};
    }

    [[nodiscard]] ElementType element_type(const toml::table& table) const {
        const Phrase name = phrase(table, "type").value_or(Phrase{"float"});
        if (const auto type = element_type_named(trimmed(name.text))) return *type;
        std::vector<std::string> known;
        for (const ElementTraits& traits : element_types())
            if (traits.type != ElementType::opaque) known.emplace_back(traits.name);
        throw Error(name.where,
                    "unknown type `" + name.text + "`." + suggestion(name.text, known, "types"));
    }

    [[nodiscard]] Number number(const toml::node& node, const std::string& key,
                                ElementType type) const {
        if (!node.is_number())
            throw must_be(node, key, key == "values" || key == "range" ? "numbers" : "a number");
        const Number value = node.is_integer() ? static_cast<Number>(node.as_integer()->get())
                                               : node.as_floating_point()->get();
        if (const ElementTraits& traits = traits_of(type); !traits.holds(value))
            throw must_be(node, key,
                          std::string(traits.is_real() ? "" : "whole and ") +
                              "within the range of " + std::string(traits.name));
        return value;
    }

    /// Lists of lists may nest as deep as a shape does. The innermost are the rows.
    void add_rows(const toml::node& node, BufferSpec& spec) const {
        const toml::array* list = node.as_array();
        if (list == nullptr || list->empty())
            throw must_be(node, "values", "a list of rows, such as [[1, 2], [3, 4]]");
        if (list->front().is_array()) {
            for (const toml::node& inner : *list) add_rows(inner, spec);
            return;
        }
        std::vector<Number>& row = spec.values.emplace_back();
        for (const toml::node& item : *list) row.push_back(number(item, "values", spec.type));
        if (row.size() != spec.values.front().size())
            throw must_be(node, "values", "rows of one length");
    }

    [[nodiscard]] std::pair<Number, Number> range(const toml::node& node, ElementType type) const {
        if (const toml::array* ends = node.as_array(); ends != nullptr && ends->size() == 2) {
            const Number low = number(ends->front(), "range", type);
            const Number high = number(ends->back(), "range", type);
            if (low <= high && std::isfinite(high - low)) return {low, high};
        }
        throw must_be(node, "range", "the least value and the greatest, such as [-4, 4]");
    }

    void read_content(const toml::table& table, BufferSpec& spec) const {
        if (const toml::node* fill = table.get("fill"))
            spec.fill = number(*fill, "fill", spec.type);
        if (const toml::node* values = table.get("values")) add_rows(*values, spec);
        if (const toml::node* ends = table.get("range")) spec.range = range(*ends, spec.type);
        spec.file = named_file(table, "file");
        spec.uninitialized = boolean(table, "uninitialized").value_or(false);
        const std::array contents{spec.fill.has_value(), !spec.values.empty(), spec.uninitialized,
                                  spec.range.has_value(), !spec.file.path.empty()};
        if (std::ranges::count(contents, true) > 1)
            throw Error(at(table), spec.name + " can have only one of fill, values, range, file "
                                               "and uninitialized");
    }

    /// Whether the buffers are those of the default formula, and nothing else is said of them.
    [[nodiscard]] bool is_plain_product() const {
        const auto is_operand = [](const BufferSpec& buffer) {
            return (buffer.name == "A" || buffer.name == "B" || buffer.name == "C") &&
                   parse_shape(buffer.shape).size() == 2;
        };
        return std::ranges::count_if(case_.buffers, is_operand) == 3 &&
               std::ranges::none_of(case_.buffers, &BufferSpec::output);
    }

    void read_expectation(const toml::table& root) {
        case_.expect = phrase(root, "expect").value_or(Phrase{});
        case_.reference = phrase(root, "reference").value_or(Phrase{});
        case_.reference_source = named_file(root, "reference_source");
        if (const toml::node* given = root.get("tolerance")) {
            case_.tolerance = given->value<double>().value_or(-1);
            if (!(*case_.tolerance >= 0))
                throw must_be(*given, "tolerance", "a number that is not negative, such as 1e-3");
        }
        if (root.contains("reference")) return read_reference(root);
        if (root.contains("reference_source"))
            throw Error(case_.reference_source.where,
                        "`reference` is missing. Add the call, such as reference = "
                        "\"on_host(A, B, C, M, N, K)\"");
        if (!root.contains("expect") && is_plain_product())
            case_.expect = {std::string(default_formula), whole()};
    }

    void read_reference(const toml::table& root) {
        parse_launch_line(case_.reference);
        if (root.contains("expect"))
            throw Error(case_.reference.where, "a case has `expect` or `reference`, but not both");
        if (case_.reference_source.path.empty())
            case_.reference_source = {case_.source, {case_.file, case_.source_line}};
        if (!root.contains("buffers")) case_.buffers.back().output = true;
        if (std::ranges::none_of(case_.buffers, &BufferSpec::output))
            throw Error(case_.reference.where, "no buffer is marked as a result. Add output = true "
                                               "to each one that the reference computes.");
    }

    void read_sizes(const toml::node& sizes) {
        for (const auto& [name, node] : named_entries(sizes, "sizes")) {
            if (!node->is_integer()) throw must_be(*node, name, "a whole number, without quotes");
            case_.sizes.push_back({name, node->as_integer()->get()});
            check_size(case_.sizes.back(), at(*node));
        }
    }

    void read_buffers(const toml::node& buffers) {
        for (const auto& [name, node] : named_entries(buffers, "buffers")) {
            if (!node->is_table())
                throw must_be(*node, name, "a table, such as { shape = \"M, K\" }");
            case_.buffers.push_back(buffer(name, *node->as_table()));
        }
    }

    [[nodiscard]] BufferSpec buffer(const std::string& name, const toml::table& table) const {
        check_keys(table, buffer_keys);
        BufferSpec spec{name, required(table, "shape", "M, K")};
        const std::size_t rank = parse_shape(spec.shape).size();
        spec.type = element_type(table);
        spec.order = Order{choice(table, "order", {"row", "column"})};
        const toml::node* alignment = table.get("pitch_alignment");
        spec.pitched = boolean(table, "pitched").value_or(alignment != nullptr);
        if (alignment != nullptr) {
            const std::int64_t bytes = alignment->value_exact<std::int64_t>().value_or(0);
            if (bytes < 1 || bytes > 1 << 20 || bytes % bytes_of(spec.type) != 0)
                throw must_be(*alignment, "pitch_alignment",
                              "a number of bytes: a multiple of " +
                                  std::to_string(bytes_of(spec.type)) + ", up to 1048576");
            spec.pitch_alignment_bytes = bytes;
        }
        if (spec.pitched && spec.order == Order::column && rank > 2)
            throw Error(at(table), name + " has several slices in column order, so it cannot be "
                                          "pitched");
        spec.expected = named_file(table, "expected");
        spec.output = boolean(table, "output").value_or(false) || !spec.expected.path.empty();
        read_content(table, spec);
        return spec;
    }

    void use_default_buffers() {
        for (const char* size : {"M", "N", "K"})
            if (std::ranges::count(case_.sizes, size, &Size::name) == 0)
                throw Error(whole(),
                            std::string("the size ") + size +
                                " is missing. Without "
                                "[buffers], the buffers are A \"M, K\", B \"K, N\" and C \"M, "
                                "N\": add it to [sizes], or list your own [buffers].");
        case_.buffers = {
            {"A", {"M, K", whole()}}, {"B", {"K, N", whole()}}, {"C", {"M, N", whole()}}};
    }

    Case case_;
};

} // namespace

toml::table parse_toml(std::string_view text, const std::filesystem::path& file) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        throw Error({file}, "this file is UTF-16. Save it as UTF-8, which TOML demands.");
    // toml++ limits the nesting of values, but recurses once for each part of a key such as a.b.c.
    for (const std::string_view line : split(text, '\n'))
        for (const std::string_view item : split(line, ','))
            if (std::ranges::count(item, '.') > 1000)
                throw Error({file}, "a key has too many parts");
    try {
        return toml::parse(text, file.string());
    } catch (const toml::parse_error& error) {
        throw Error({file, static_cast<int>(error.source().begin.line)},
                    "this is not valid TOML. " + std::string(error.description()));
    }
}

Case parse_case(std::string_view text, const std::filesystem::path& file) {
    return CaseReader(file).read(parse_toml(text, file));
}

Case load_case(const std::filesystem::path& file) {
    std::error_code unknown;
    if (std::filesystem::file_size(file, unknown) > max_case_bytes && !unknown)
        throw Error({file}, "a case file may have at most 16 MiB");
    return parse_case(read_file(file), file);
}

} // namespace gridlens
