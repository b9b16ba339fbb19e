// repeat, swap, when and once, and sizes that follow others.
#include "support/Rig.h"

#include <osgCuda/Counters>

namespace {

using Floats = std::vector<float>;

/// A pipeline that goes on from frame to frame, with no new setup in between.
struct Running
{
    Running(const std::string& text, const std::vector<std::string>& names)
    {
        node->loadPipeline(folder.write("a.osgcuda", text));
        node->setResultCallback(names, [this](const osgCuda::Results& results) { last = results; });
        rig.add({node});
    }

    Floats frame(const std::string& name)
    {
        rig.frames();
        node->flushResults();
        REQUIRE(errorOf(*node) == "no error");
        return last.images.count(name) > 0 ? valuesOf<float>(*last.images.at(name))
                                           : valuesOf<float>(*last.buffers.at(name));
    }

    Folder folder;
    Node node = new osgCuda::KernelNode;
    osgCuda::Results last;
    Rig rig;
};

const std::string oneFloat = "format = 'r32f', size = [1, 1]";

} // namespace

TEST_CASE("A repeat with a swap leaves the newest content in the first, and a new count or condition costs nothing")
{
    Running run("[parameters]\nn = 3\non = true\n[images]\na = { initial = 1, " + oneFloat +
                    " }\n"
                    R"(
        [[pass]]
        pixel = "a * 2 + pass.iteration"
        output = "b"
        repeat = "n"
        swap = ["a", "b"]
        when = "on")",
                {"a", "b"});
    // x -> 2x + i, from 1, is 2^(n+1) - n - 1.
    CHECK(run.frame("a") == Floats{12});
    CHECK(valuesOf<float>(*run.last.images.at("b")) == Floats{5});
    const osgCuda::Counters before = osgCuda::getCounters();
    for (const int n : {0, 1, 10, 4}) {
        run.node->setParameter("n", n);
        CHECK(run.frame("a") == Floats{std::ldexp(2.0F, n) - static_cast<float>(n) - 1});
    }
    run.node->setParameter("on", 0);
    CHECK(run.frame("a") == Floats{1});
    const osgCuda::Counters after = osgCuda::getCounters();
    CHECK(after.launches - before.launches == 15);
    CHECK(after.handovers - before.handovers == 5);
    CHECK(std::tie(after.compilations, after.allocations, after.registrations) ==
          std::tie(before.compilations, before.allocations, before.registrations));

    const Messages quiet;
    for (const double n : {-1.0, 2.5, 1000001.0}) {
        run.node->setParameter("n", n);
        run.rig.frames();
        CHECK_THAT(errorOf(*run.node), has("a.osgcuda:10: pass 1 (pixel): repeat is") && has("from 0 to 1000000"));
    }
    run.node->setParameter("n", 2);
    run.node->setParameter("on", 1);
    CHECK(run.frame("a") == Floats{5});
}

TEST_CASE("Jacobi's iteration on buffers goes on from frame to frame, and its timing is one row")
{
    Running run(R"(
        [buffers]
        u = { type = "float", values = [0, 0, 81, 0, 0], persistent = true }
        [[pass]]
        code = '__global__ void k(const float* u, float* v, int n) { int i = threadIdx.x; v[i] = (u[(i + n - 1) % n] + u[i] + u[(i + 1) % n]) / 3; }'
        kernel = "k"
        args = ["u", "v", "v.count"]
        output = "v"
        repeat = 3
        swap = ["u", "v"])",
                {"u"});
    run.node->setTimingEnabled(true);
    Floats expected{0, 0, 81, 0, 0};
    for (int frame = 0; frame < 3; ++frame) {
        for (int step = 0; step < 3; ++step)
            for (std::size_t i = 0; i < 5; ++i)
                expected.push_back((expected[expected.size() - 5 - i + (i + 4) % 5] + expected[expected.size() - 5] +
                                    expected[expected.size() - 5 - i + (i + 1) % 5]) /
                                   3);
        const Floats seen = run.frame("u");
        for (std::size_t i = 0; i < 5; ++i)
            CHECK(seen.at(i) == Approx(expected[expected.size() - 5 + i]));
    }
    const osgCuda::Timings timings = run.node->getTimings();
    REQUIRE(timings.passes.size() == 1);
    CHECK(timings.passes[0].name == "pass 1 (k)");
}

TEST_CASE("A bound texture and a shown image hold their own content after any number of swaps")
{
    Rig rig;
    const float one = 1;
    const Texture texture = rig.texture(1, 1, GL_R32F, GL_RED, GL_FLOAT, &one);
    const Node bound = new osgCuda::KernelNode;
    bound->setTexture("a", texture);
    bound->addPass(osgCuda::pixel("a * 2 + pass.iteration").output("b").repeat("n").swap("a", "b"));
    const Node shown = new osgCuda::PostProcessNode;
    shown->addPass(osgCuda::pixel("scene + 1 / 255.0f").output("b").repeat("n").swap("scene", "b"));
    rig.add({bound, shown});
    float expected = 1;
    for (const int n : {1, 2, 3, 0}) {
        bound->setParameter("n", n);
        shown->setParameter("n", n);
        float before = 0;
        for (int i = 0; i < n; ++i)
            before = std::exchange(expected, expected * 2 + static_cast<float>(i));
        CHECK(valuesOf<float>(*resultsOf(rig, *bound, {"b"}).images.at("b")) == Floats{before});
        CHECK(rig.read<float>(*texture, 1, GL_RED) == Floats{expected});
        CHECK(rig.pixel(3, 3) == Rgba{n, n, n, 255});
    }
}

TEST_CASE("A once-pass runs when it is first reached, after reset(), and when its output or its code is new")
{
    const auto textWith = [](const std::string& seed, const std::string& step) {
        return "[parameters]\non = false\nside = 1\n[images]\nstate = { format = 'r32f', size = ['side', 1] }\n"
               "[[pass]]\npixel = '" +
               seed + "'\noutput = 'state'\nonce = true\nwhen = 'on'\n[[pass]]\npixel = 'state + " + step +
               "'\noutput = 'state'";
    };
    Running run(textWith("100", "1"), {"state"});
    CHECK(run.frame("state") == Floats{1});
    run.node->setParameter("on", 1);
    CHECK(run.frame("state") == Floats{101});
    CHECK(run.frame("state") == Floats{102});
    run.node->reset();
    CHECK(run.frame("state") == Floats{101});
    CHECK(run.frame("state") == Floats{102});
    run.node->setParameter("side", 2);
    CHECK(run.frame("state") == Floats{101, 101});
    for (const auto& [seed, value] : {std::pair("100", 111.0F), {"200", 210.0F}}) {
        run.node->loadPipeline(run.folder.write("a.osgcuda", textWith(seed, "10")));
        run.node->setParameter("on", 1);
        run.node->setParameter("side", 2);
        CHECK(run.frame("state") == Floats{value, value});
    }
}

TEST_CASE("What a once-pass left in a texture outlasts a new plan, but not a new count of its own")
{
    Rig rig;
    const Node node = new osgCuda::KernelNode;
    node->setTexture("state", rig.texture(1, 1, GL_R32F, GL_RED, GL_FLOAT));
    rig.add({node});
    for (const unsigned count : {2U, 5U}) {
        osgCuda::Pipeline pipeline;
        pipeline.passes = {osgCuda::pixel("100 * pass.iteration").output("state").repeat(count).once(),
                           osgCuda::pixel("state + 1").output("state")};
        node->setPipeline(pipeline);
        for (const unsigned frame : {1U, 2U})
            CHECK(valuesOf<float>(*resultsOf(rig, *node, {"state"}).images.at("state")) ==
                  Floats{static_cast<float>(100 * (count - 1) + frame)});
    }
}

TEST_CASE("Counts and sizes follow others in any order, and results have the length that a kernel gives")
{
    Running run(R"(
        [parameters]
        rows = 2
        wanted = 3
        [images]
        a = { format = "r32f", size = ["z.width", "rows"], initial = 7 }
        z = { size = [4, 1] }
        [buffers]
        hits = { type = "float", count = "a.count", length = "found" }
        found = { type = "uint", count = 1 }
        [[pass]]
        code = '__global__ void k(float* hits, unsigned* found, int n, unsigned wanted) { hits[threadIdx.x] = n; *found = wanted; }'
        kernel = "k"
        args = ["hits", "found", "hits.count", "wanted"]
        output = ["hits", "found"])",
                {"hits", "a"});
    CHECK(run.frame("hits") == Floats(3, 8));
    CHECK(run.last.buffers.size() == 1);
    run.node->setParameter("rows", 3);
    run.node->setParameter("wanted", 1000);
    CHECK(run.frame("hits") == Floats(12, 12));
    CHECK(valuesOf<float>(*run.last.images.at("a")) == Floats(12, 7));
    run.node->setParameter("wanted", 0);
    CHECK(run.frame("hits").empty());
}

TEST_CASE("A mistake in a loop or a size is named with its line", "[cpu]")
{
    const std::string pass = "[images]\na = { initial = 1, " + oneFloat +
                             " }\nc = { size = [2, 1] }\n[buffers]\nd = { type = 'float', count = 1 }\n[[pass]]\npixel "
                             "= 'a'\noutput = 'b'\n";
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {pass + "repeat = 'often'", ":9: 'often' is no image, buffer, parameter or number"},
             {pass + "repeat = 'a'", ":9: repeat takes one number, or a parameter of one"},
             {pass + "when = [1, 2]", ":9: when takes one number"},
             {pass + "repeat = 1e9", ":9: pass 1 (pixel): repeat is 1000000000"},
             {pass + "once = 1", ":9: 'once' must be true or false"},
             {pass + "swap = ['a']", ":9: 'swap' takes two names"},
             {pass + "swap = ['a', 'a']", ":9: swap names 'a' twice"},
             {pass + "swap = ['a', 'bb']", ":9: 'bb' is no image, buffer, parameter or number"},
             {pass + "swap = ['a', 'd']", ":9: swap takes two images or two buffers"},
             {pass + "swap = ['a', 'c']",
              ":9: pass 1 (pixel) cannot swap 'a', which is 1x1 r32f, and 'c', which is 2x1 rgba8"},
             {"[buffers]\na = { type = 'int', count = 'b.count' }\nb = { type = 'int', count = 'a.count' }",
              ":2: the size of 'a' follows itself"},
             {"[buffers]\na = { type = 'int', count = 'frame.number' }",
              ":2: a size or count cannot follow 'frame.number'"},
             {"[buffers]\na = { type = 'int', count = 2, length = 'a' }",
              ":2: the length of 'a' must be a buffer of one uint"},
             {"[parameters]\nn = 1e6\n[images]\na = { size = ['n', 1] }\n[[pass]]\npixel = '1'\noutput = 'a'",
              ":4: image 'a' would be 1000000 pixels a side; the limit is 32768"}}) {
        INFO(text);
        CHECK_THAT(errorOfPipeline(text), has("test.osgcuda" + message));
    }
}
