// What the tests of causes and sweeps share.
#pragma once

#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "core/check.hpp"
#include "tests/support/cases.hpp"

namespace gridlens::test {

inline bool passes(const Case& of) { return run_case(of, on_cpu()).verdict() == Verdict::pass; }

inline std::vector<Cause> causes_of(const Case& of, const Recording& recording = {}) {
    return check({of}, on_cpu(recording)).execution.causes();
}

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
