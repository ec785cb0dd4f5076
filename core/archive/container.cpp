#include "core/archive/container.hpp"

#include <algorithm>
#include <charconv>

#include <zstd.h>

#include "core/base/files.hpp"
#include "core/compile/checksum.hpp"

namespace gridlens::archive {
namespace {

/// How much is done between two looks at the stop token.
constexpr std::size_t step_bytes = 4 << 20;

} // namespace

Packer::Packer(const Control& control)
    : control_(control), context_(ZSTD_createCCtx(), ZSTD_freeCCtx),
      chunk_(ZSTD_CStreamOutSize(), '\0') {}

void Packer::compress(std::span<const std::byte> bytes, bool last) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (bool more = true; more;) {
        ZSTD_outBuffer out{chunk_.data(), chunk_.size(), 0};
        const std::size_t left =
            ZSTD_compressStream2(context_.get(), &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left) != 0)
            throw Error(std::string("cannot compress the run: ") + ZSTD_getErrorName(left));
        frame_.append(chunk_, 0, out.pos);
        more = last ? left > 0 : in.pos < in.size;
    }
}

void Packer::put(std::span<const std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size(); done += step_bytes) {
        control_.throw_if_stopped();
        compress(bytes.subspan(done, std::min(step_bytes, bytes.size() - done)), false);
    }
}

std::string Packer::finish() {
    compress({}, true);
    frame_.insert(0,
                  std::string(signature) + std::to_string(format) + "\n" + checksum(frame_) + "\n");
    return std::move(frame_);
}

Unpacker::Unpacker(const std::filesystem::path& file, const Control& control)
    : file_(file), control_(control), context_(ZSTD_createDCtx(), ZSTD_freeDCtx),
      content_(read_file(file)) {
    if (!content_.starts_with(signature)) throw Error({file}, "this is not a saved run");
    const std::string_view content = content_;
    const auto next_line = [&] {
        const std::size_t end = content.find('\n', position_);
        if (end == std::string_view::npos) throw damaged("it is cut short");
        const std::string_view line = content.substr(position_, end - position_);
        position_ = end + 1;
        return line;
    };
    const std::string_view number = next_line().substr(signature.size());
    std::from_chars(number.begin(), number.end(), format_);
    if (format_ > format)
        throw Error({file}, "this run was saved in format " + std::to_string(format_) +
                                " by a newer gridlens, and this one reads up to format " +
                                std::to_string(format) + ". Update gridlens to open it.");
    if (format_ < 1) throw damaged("its format has no number");
    const std::string_view sum = next_line();
    if (sum != checksum(content.substr(position_)))
        throw damaged("it was cut short or changed after it was saved");
}

void Unpacker::take(std::span<std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size();) {
        control_.throw_if_stopped();
        ZSTD_inBuffer in{content_.data(), content_.size(), position_};
        ZSTD_outBuffer out{&bytes[done], std::min(step_bytes, bytes.size() - done), 0};
        const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
        if (ZSTD_isError(result) != 0) throw damaged(ZSTD_getErrorName(result));
        if (out.pos == 0 && in.pos == position_) throw damaged("its content ends too early");
        position_ = in.pos;
        done += out.pos;
    }
}

Error Unpacker::damaged(const std::string& reason) const {
    return {{file_}, "this saved run is damaged: " + reason};
}

} // namespace gridlens::archive
