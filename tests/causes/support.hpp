// What the tests of causes and sweeps share.
#pragma once

#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "core/cpu/cpu_engine.hpp"
#include "core/diagnose/causes.hpp"

namespace gridlens::test {

inline Engine& engine() {
    static const std::unique_ptr<Engine> cpu = cpu::make_engine();
    return *cpu;
}

inline Run run_of(const Case& of) { return run_case(of, engine(), {}, {}); }

inline std::vector<Cause> causes_of(const Case& of) { return explain(of, run_of(of), {}); }

inline Cause first_cause(const Case& of) {
    const std::vector<Cause> causes = causes_of(of);
    REQUIRE(!causes.empty());
    return causes.front();
}

inline Case reported(const std::string& name, const std::string& version = "bug") {
    return load_case("tests/cases/" + name + "/" + version + ".toml");
}

inline Case with_launch(Case of, const std::string& line) {
    of.launch.text = line;
    return of;
}

inline bool says(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

} // namespace gridlens::test
