// Many fixes in one source, so that one run of nvcc serves them all. Each gets a copy of the
// definitions that it edits and of all that depend on those, under names of their own.
#pragma once

#include "core/diagnose/fix.hpp"
#include "core/diagnose/suspect.hpp"

namespace gridlens::diagnose {

/// What the copy for fix number `fix` has in place of `name`.
std::string variant_name(std::string_view name, std::size_t fix);

/// The definitions that a fix needs copies of. The root is among them.
std::vector<const source::Definition*> copied_for(const Fix& fix, const source::Code& code);

/// Insertions that put each copy after its original. Null fixes are passed over.
source::Edits variants_of(std::span<const Fix* const> fixes, const source::Code& code);

/// The fixes whose copies in `file` nvcc complains of, be it on the way to an error in a template.
std::vector<std::size_t> variants_blamed(const std::filesystem::path& file,
                                         const std::string& complaints);

} // namespace gridlens::diagnose
