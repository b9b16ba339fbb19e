// Comes before every kernel: what nvcc's implicit includes give existing device code.
#pragma once

#ifndef __CUDACC__
#include <osgCuda/kernels/cpu/Cuda.h>
#endif

#include <climits>
#include <cmath>

#include <osgCuda/kernels/Signature.cuh>

#ifdef __CUDACC__
#include <osgCuda/kernels/Habits.cuh>
#endif

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
