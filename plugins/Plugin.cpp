// osgDB loads this for a .osgcuda file, or for one of our nodes in another file. That brings in the library, which
// registers the reader and the wrappers.
#include <osgCuda/Backend>

/// The name by which OSG knows a plugin. The call keeps the linker from dropping the library as unused.
extern "C" void osgdb_osgcuda()
{
    osgCuda::backendName(osgCuda::Backend::Auto);
}
