// The files behind what is open: those to show, and those whose change matters.
#pragma once

#include "app/window/model/state.hpp"

namespace gridlens::window {

/// The sources to offer in the source panel, the main one first.
std::vector<std::string> source_names(const State& state);

/// A saved run brings its own sources, and the files of this machine are not read for it.
std::vector<Listing> list_sources(const std::vector<std::string>& names,
                                  const std::map<std::string, std::string>* saved);

/// The case file, its arrays, and the sources and headers of its code and of its reference.
std::vector<std::filesystem::path> files_to_watch(const State& state);

/// By its permissions, which even one who could override them means to be kept to.
bool is_read_only(const std::filesystem::path& file);

} // namespace gridlens::window
