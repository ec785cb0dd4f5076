#include "core/archive/contents.hpp"

#include "core/archive/encoding.hpp"
#include "core/archive/format.hpp"

namespace gridlens::archive {

void write_contents(Packer& packer, const Contents& contents) {
    Writer<PresentFormat>{packer}(contents);
}

Contents read_contents(Unpacker& unpacker) {
    try {
        if (unpacker.file_format() == 1) return read_format_1(unpacker);
        Contents contents;
        if (unpacker.file_format() == 2)
            Reader<Format2>{unpacker}(contents);
        else
            Reader<PresentFormat>{unpacker}(contents);
        return contents;
    } catch (const std::bad_alloc&) {
        throw Error("this machine has too little memory to open the saved run");
    }
}

} // namespace gridlens::archive
