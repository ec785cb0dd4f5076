// The device-side recorder. It is compiled to PTX when gridlens is built; the GPU engine appends
// the user's kernel, with calls to these functions, and the driver compiles the two as one.
#include "kernels/recorder/control_calls.cuh"
#include "kernels/recorder/matrix_calls.cuh"
#include "kernels/recorder/memory_calls.cuh"
#include "kernels/recorder/shortcuts.cuh"
