function(add_plugin name)
    add_library(${name} MODULE ${ARGN})
    set_target_properties(${name} PROPERTIES
        PREFIX ""
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/osgPlugins-${OPENSCENEGRAPH_VERSION})
    target_link_options(${name} PRIVATE ${OSGCUDA_NO_UNDEFINED})
endfunction()

add_plugin(osgdb_osgcuda Plugin.cpp)
target_link_libraries(osgdb_osgcuda PRIVATE osgCuda::osgCuda)

# Debian's CMake package of OpenImageIO also wants its command-line tools.
find_path(OIIO_INCLUDE_DIR OpenImageIO/imageio.h)
find_library(OIIO_LIBRARY OpenImageIO)
find_library(OIIO_UTIL_LIBRARY OpenImageIO_Util)
find_library(WEBP_LIBRARY webp)
find_library(WEBP_DEMUX_LIBRARY webpdemux)
find_package(TIFF)
if(OIIO_INCLUDE_DIR AND OIIO_LIBRARY AND OIIO_UTIL_LIBRARY AND WEBP_DEMUX_LIBRARY AND TIFF_FOUND)
    add_plugin(osgdb_oiio OpenImageIo.cpp Corrections.cpp)
    osgcuda_unite(osgdb_oiio)
    target_include_directories(osgdb_oiio PRIVATE ../osgCuda ../osgCuda/include ${PROJECT_BINARY_DIR}/include)
    target_include_directories(osgdb_oiio SYSTEM PRIVATE ${OIIO_INCLUDE_DIR})
    target_link_libraries(osgdb_oiio PRIVATE osgCuda::OpenSceneGraph ${OIIO_LIBRARY} ${OIIO_UTIL_LIBRARY}
        ${WEBP_LIBRARY} ${WEBP_DEMUX_LIBRARY} TIFF::TIFF)
    target_link_options(osgdb_oiio PRIVATE LINKER:-z,nodelete) # osgDB unloads plugins while OpenImageIO's threads run.
    add_dependencies(osgCuda osgdb_oiio)
else()
    message(STATUS "osgCuda: no OpenImageIO, libwebp or libtiff; pictures go through osgDB's own plugins, which read fewer of them right")
endif()

find_package(PkgConfig)
if(PkgConfig_FOUND)
    pkg_check_modules(FFMPEG IMPORTED_TARGET libavformat>=59 libavcodec libavutil libswscale libwebpdemux libwebp)
endif()
if(FFMPEG_FOUND)
    add_plugin(osgdb_osgcuda_video video/Decode.cpp video/Encode.cpp video/Promises.cpp video/WebP.cpp)
    osgcuda_unite(osgdb_osgcuda_video)
    target_include_directories(osgdb_osgcuda_video PRIVATE ../osgCuda)
    target_link_libraries(osgdb_osgcuda_video PRIVATE osgCuda::OpenSceneGraph PkgConfig::FFMPEG)
    # FFmpeg 6 deprecates the only way in which 5 tells how a clip is turned.
    target_compile_options(osgdb_osgcuda_video PRIVATE -Wno-deprecated-declarations)
    add_dependencies(osgCuda osgdb_osgcuda_video)
else()
    message(STATUS "osgCuda: no FFmpeg 5 or later, or no libwebp; video cannot be read or written")
endif()
