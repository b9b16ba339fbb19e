// The first include of each file that calls GL, since GLEW takes the place of GL's own headers. No header includes it.
#pragma once

#include <GL/glew.h>
