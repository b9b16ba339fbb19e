// What a file says of its own length, where FFmpeg does not tell. It reads up to a cut between two frames in silence.
#include "Ffmpeg.h"

#include <filesystem>

namespace {

std::uint64_t bigEndian(const std::string& bytes)
{
    std::uint64_t number = 0;
    for (const unsigned char byte : bytes)
        number = number << 8U | byte;
    return number;
}

/// Where Matroska's segment ends; 0 for one that was streamed.
std::uint64_t endOfSegment(const std::string& start)
{
    const std::size_t at = start.find("\x18\x53\x80\x67");
    if (at == std::string::npos || at + 12 > start.size() || start[at + 4] == 0)
        return 0;
    const auto width = static_cast<std::size_t>(8 - av_log2(static_cast<unsigned char>(start[at + 4])));
    const std::uint64_t unknown = (std::uint64_t{1} << (7 * width)) - 1;
    const std::uint64_t size = bigEndian(start.substr(at + 4, width)) & unknown;
    return size == unknown ? 0 : at + 4 + width + size;
}

} // namespace

bool breaksPromise(const std::string& file, const AVFormatContext& format, AVStream& stream, const Extent& found)
{
    const std::string kind = format.iformat->name;
    const std::string start = startOf(file);
    const std::uintmax_t bytes = std::filesystem::file_size(file);
    if (const std::size_t control = start.find("acTL"); kind == "apng" && control != std::string::npos)
        return found.frames < bigEndian(start.substr(control + 4, 4));
    if (kind == "gif") { // It ends with a semicolon after an empty block, and maybe some padding.
        std::string end(std::min<std::uintmax_t>(bytes, 64), '\0');
        const auto size = static_cast<std::streamsize>(end.size());
        std::ifstream(file, std::ios::binary).seekg(-size, std::ios::end).read(end.data(), size);
        return end.find(std::string("\0;", 2)) == std::string::npos;
    }
    if (kind == "avi") // Its frames may be empty.
        return found.ticks < stream.nb_frames;
    if (kind.rfind("matroska", 0) == 0)
        return bytes < endOfSegment(start);
    for (int i = 0; i < avformat_index_get_entries_count(&stream); ++i)
        if (const AVIndexEntry* entry = avformat_index_get_entry(&stream, i);
            entry->pos >= 0 && static_cast<std::uintmax_t>(entry->pos + entry->size) > bytes)
            return true;
    // Within a margin, for sound that lasts longer.
    return format.duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
           found.seconds < static_cast<double>(format.duration) / AV_TIME_BASE - 0.1;
}
