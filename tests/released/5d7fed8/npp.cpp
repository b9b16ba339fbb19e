// Only compiled.
#include <osgCuda/Npp>

#include <osgCuda/Npp.h>

bool sharesItsStream(const osgCuda::PassContext& pass)
{
    const NppStreamContext npp = osgCuda::nppContext(pass);
    return npp.hStream == pass.stream();
}
