#pragma once

/// Under a cap on the address space (ulimit -v), GL drivers and OpenMP crash or exit where memory is refused. While one
/// of these lives, that ends the command with a message and status 3, and leaves no drafts. With no cap it does
/// nothing.
class MemoryCap
{
public:
    MemoryCap();
    MemoryCap(const MemoryCap&) = delete;
    MemoryCap& operator=(const MemoryCap&) = delete;
    ~MemoryCap();

    /// Names the cap, if there is one, as what may have caused a failure.
    static void mention();
};
