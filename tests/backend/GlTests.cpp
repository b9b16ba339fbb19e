// What is particular to the gl backend.
#include "support/Rig.h"

#include <osgCuda/PassContext>

namespace {

/// One thread runs `body`, which stands in line 7, with four ints in `out`.
std::string aroundBody(const std::string& body, const std::string& prelude = "",
                       const std::string& keys = "block = [1]")
{
    return "[buffers]\nout = { type = 'int', values = [4, -1, 1, 0] }\nguard = { type = 'int', values = [7, 7], "
           "persistent = true }\n"
           "[[pass]]\ncode = '''" +
           prelude + "\n__global__ void k(int* out, int* guard) {\n" + body +
           "\n}'''\nkernel = 'k'\nargs = ['out', 'guard']\noutput = ['out', 'guard']\ngrid = [1]\n" + keys;
}

GLint indexed(GLenum name, GLuint index)
{
    GLint value = 0;
    glGetIntegeri_v(name, index, &value);
    return value;
}

} // namespace

TEST_CASE("Of several neighbours, only those outside read 0")
{
    const Messages messages;
    for (const auto& [start, sum] : {std::pair("0", 714), std::pair("out[2]", 700)}) {
        const std::string body = "const char* p = reinterpret_cast<char*>(guard) + (out[3] + 4 * " +
                                 std::string(start) + "); out[3] = 100 * p[0] + 2 * p[4] + p[3];";
        CHECK(outputOf<int>(aroundBody(body))[3] == sum);
    }
    CHECK(messages.all().size() == 1);
}

TEST_CASE("A loop that the driver cuts short is an error, and never a wrong value")
{
    const std::string text =
        aroundBody("unsigned x = 1; for (int i = 0; i < out[0] * 100000; ++i) x += x >> 3 ^ i; out[3] = x;");
    unsigned x = 1;
    for (unsigned i = 0; i < 400000; ++i)
        x += x >> 3U ^ i;
    if (const std::string error = errorOfPipeline(text); error == "no error")
        CHECK(outputOf<unsigned>(text)[3] == x);
    else
        CHECK_THAT(error, has("cut a loop short"));
}

TEST_CASE("Of several loops, the endless one is named", "[software]")
{
    const Variable checked("OSGCUDA_CHECKED", "1");
    const std::string finite = "for (int i = 0; i < out[0]; ++i) atomicAdd(guard, 1);\n";
    CHECK_THAT(errorOfPipeline(aroundBody(finite + "while (out[2]) atomicAdd(guard, 1);\n" + finite)),
               has("test.osgcuda:8: the GL driver has cut a loop short"));
}

TEST_CASE("Pointers that are chosen at run time, passed to functions or kept in arrays reach their memory")
{
    CHECK(
        outputOf<int>(aroundBody("__shared__ int s[2]; int own[2] = {1, 2}; int* all[] = {guard, s, own, &global};"
                                 "s[0] = 30; int sum = 0; for (int i = 0; i < out[0]; ++i) sum += twice(all[i]);"
                                 "out[3] = sum; out[1] = own[0] + s[0];",
                                 "__device__ int global = 500; __noinline__ int twice(int* p) { return *p *= 2; }")) ==
        std::vector{4, 62, 1, 1076});
}

TEST_CASE("Neighbouring threads write bytes and halves, and add longs and doubles")
{
    const std::vector<int> out = outputOf<int>(aroundBody(
        "const int t = threadIdx.x; if (t < 4) reinterpret_cast<char*>(out)[t] = t + 1; else if (t < 6) "
        "reinterpret_cast<short*>(out)[t - 2] = t; __shared__ double sum; __shared__ unsigned long long most;"
        "if (t == 0) sum = most = 0; __syncthreads(); atomicAdd(&sum, 0.5); atomicMax(&most, 1ull << t); "
        "__syncthreads();"
        "if (t == 0) { out[2] = sum; out[3] = most >> 32; }",
        "", "block = [40]"));
    CHECK(out == std::vector{0x04030201, 0x00050004, 20, 128});
}

TEST_CASE("Lanes that meet from two places in the code are an error, whatever their mask")
{
    for (const std::string mask : {"3u", "__ballot_sync(3, out[0])"})
        CHECK_THAT(
            errorOfPipeline(aroundBody("const unsigned m = " + mask +
                                           "; if (threadIdx.x) guard[0] = __shfl_xor_sync(m, 5, 1); "
                                           "else { atomicAdd(out, 1); guard[1] = __shfl_xor_sync(m, out[1], 1) + 9; }",
                                       "", "block = [2]")),
            has("skipped an earlier"));
}

TEST_CASE("What gl cannot run is named with its pass and line")
{
    const auto [body, cause] = GENERATE(table<std::string, std::string>(
        {{"out[0] = clock();", "a use of '%clock"},
         {"out[0] = **reinterpret_cast<int**>(guard);", "a pointer that is read from memory"},
         {"static int* kept; if (out[3]) out[0] = *(out[2] ? kept : out); kept = guard;",
          "a pointer that is kept in a variable"},
         {"out[0] = __fns(out[1], 0, out[2]);", "the instruction 'fns.b32'"},
         {"*reinterpret_cast<void**>(out) = malloc(4);", "a call of 'malloc'"}}));
    CHECK_THAT(errorOfPipeline(aroundBody(body)),
               has("pass 1 (k): ") && has("test.osgcuda:7: the gl backend cannot run " + cause));

    const Folder folder;
    const Ran checked = run({"osgcuda", "check", "--backend", "gl", folder.write("a.osgcuda", aroundBody(body))});
    CHECK(checked.status == 2);
    CHECK_THAT(checked.err, has(cause));
}

TEST_CASE("So are its limits, callbacks, device pointers and machine code")
{
    CHECK_THAT(errorOfPipeline(aroundBody("extern __shared__ int s[]; s[out[0]] = 1;", "", "shared_bytes = 90000")),
               has("needs 90000 bytes of shared memory, since this GL has"));
    CHECK_THAT(errorOfPipeline("[[pass]]\nkernel = 'scale'\nsource = \"" +
                               (programFolder() / "precompiled.fatbin").string() + "\""),
               has("precompiled.fatbin: the gl backend cannot run a cubin or fatbin"));
    int memory = 0;
    for (const osgCuda::Pass& pass : {osgCuda::callback([](osgCuda::PassContext&) {}).runsOnCpu(),
                                      osgCuda::kernelCode("__global__ void k(int* p) {}", "k").args({"theirs"})}) {
        const Messages messages;
        const Node node = new osgCuda::KernelNode;
        node->setParameter("theirs", osgCuda::Value::devicePointer(&memory));
        node->addPass(pass);
        Rig rig;
        rig.add({node});
        rig.frames();
        CHECK_THAT(errorOf(*node), has("GlTests.cpp:") && has("pass 1") && has("the gl backend cannot"));
    }
}

TEST_CASE("PTX from nvcc runs, with its constants and C++ names")
{
    const std::string source = "[[pass]]\nsource = \"" + (programFolder() / "precompiled.ptx").string() + "\"\n";
    CHECK(outputOf<float>("[images]\nout = { format = 'r32f', size = [1, 1] }\n[buffers]\nvalues = { type = 'float', "
                          "values = [1, 2] }\nseven = { type = 'float', values = [7] }\n" +
                          source +
                          "output = 'values'\nkernel = 'scale'\nargs = ['pointer:values', 'float:10']\n"
                          "constants = { offset = 'seven' }\n" +
                          source + "kernel = 'ns::paint'\nargs = ['output:out', 'pointer:values']\noutput = 'out'") ==
          std::vector{27.0F});
}

TEST_CASE("Under auto, a node leaves gl for as long as gl declines it, but not for a fault", "[software]")
{
    const Folder folder;
    const Variable automatic("OSGCUDA_BACKEND", "auto");
    const Variable noCuda("CUDA_VISIBLE_DEVICES", "");
    const Variable renderer("force_gl_renderer", "Some GPU"); // Mesa's option.
    const auto render = [&](const std::string& body) {
        return run({"osgcuda", "render", folder.write("a.osgcuda", aroundBody(body)), "--frames", "3", "--size", "1x1",
                    "--save", "out=" + folder / "out%d.npy"});
    };
    const Ran translated = render("out[0] = 1;");
    CHECK(translated.status == 0);
    CHECK_THAT(translated.err, has("using the gl backend") && !has("cpu"));

    const Ran declined = render("int* p = guard; memcpy(out + 2, &p, 8); __syncthreads(); out[0] = "
                                "**reinterpret_cast<int**>(out + 2 * out[1] + 4);");
    CHECK(declined.status == 0);
    CHECK_THAT(declined.err, has("using the cpu backend, since") && has("a pointer that is read from memory"));

    const Ran faulted = render("out[out[0]] = 1;");
    CHECK(faulted.status == 3);
    CHECK_THAT(faulted.err, has("outside 'out'") && !has("cpu"));
}

TEST_CASE("The application's bindings and its texture's parameters stay, and change no result")
{
    Rig rig;
    const Rgba colour{10, 20, 30, 40};
    const Bytes pixel(colour.begin(), colour.end());
    const Texture in = rig.texture(1, 1, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
    const Texture out = rig.texture(1, 1, GL_RGBA8);
    const auto nameOf = [&](const Texture& texture) {
        return texture->getTextureObject(rig.state().getContextID())->id();
    };
    rig.add({pixelNode(in, out)});
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, 1024, nullptr, GL_STATIC_DRAW);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, 256, 64);
    glBindImageTexture(0, nameOf(in), 0, GL_FALSE, 0, GL_READ_ONLY, GL_R32F);
    glTextureParameteri(nameOf(in), GL_TEXTURE_SWIZZLE_R, GL_ONE);
    glTextureParameteri(nameOf(out), GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    rig.frames(2);

    CHECK(rig.read<unsigned char>(*out) == pixel);
    CHECK(indexed(GL_SHADER_STORAGE_BUFFER_BINDING, 0) == static_cast<GLint>(buffer));
    CHECK(indexed(GL_SHADER_STORAGE_BUFFER_START, 0) == 256);
    CHECK(indexed(GL_IMAGE_BINDING_NAME, 0) == static_cast<GLint>(nameOf(in)));
    CHECK(indexed(GL_IMAGE_BINDING_FORMAT, 0) == GL_R32F);
    GLint value = 0;
    glGetTextureParameteriv(nameOf(in), GL_TEXTURE_SWIZZLE_R, &value);
    CHECK(value == GL_ONE);
    glGetIntegerv(GL_CURRENT_PROGRAM, &value);
    CHECK(value == 0);
}
