// The outside of a saved run: a signature, the format's number, a checksum, and one zstd frame.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/base/control.hpp"
#include "core/base/error.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace gridlens::archive {

/// The first line of a file is this and the format's number.
inline constexpr std::string_view signature = "gridlens saved run, format ";
inline constexpr int format = 3;

/// Compresses as it goes, so that a run of gigabytes is never in memory twice.
class Packer {
public:
    explicit Packer(const Control& control);

    void put(std::span<const std::byte> bytes);
    /// The whole file.
    [[nodiscard]] std::string finish();

private:
    void compress(std::span<const std::byte> bytes, bool last);

    const Control& control_;
    std::shared_ptr<ZSTD_CCtx_s> context_;
    std::string frame_;
    std::string chunk_;
};

class Unpacker {
public:
    /// Throws Error unless the file is whole and of a format that this release knows.
    Unpacker(const std::filesystem::path& file, const Control& control);

    /// Throws Error if the content ends first.
    void take(std::span<std::byte> bytes);

    [[nodiscard]] int file_format() const { return format_; }
    [[nodiscard]] Error damaged(const std::string& reason) const;

private:
    std::filesystem::path file_;
    const Control& control_;
    std::shared_ptr<ZSTD_DCtx_s> context_;
    std::string content_;
    std::size_t position_ = 0;
    int format_ = 0;
};

} // namespace gridlens::archive
