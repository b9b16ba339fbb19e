#pragma once

/// While one of these lives, a crash in a pass ends the command with a message and status 3, and leaves no drafts. So
/// does any crash or exit under a cap on the address space (ulimit -v), where GL drivers and OpenMP give up.
class LastWords
{
public:
    LastWords();
    LastWords(const LastWords&) = delete;
    LastWords& operator=(const LastWords&) = delete;
    ~LastWords();

    /// Names the cap, if there is one, as what may have caused a failure.
    static void mentionCap();
};
