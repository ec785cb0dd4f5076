// Hints, which change nothing where all work is done at once. Their parameters differ
// between toolkits and none is used, so each is a symbol that takes any.
#define GRIDLENS_IDLE(name)                                                                        \
    extern "C" int idle_##name() asm(#name);                                                       \
    int idle_##name() { return 0; }

GRIDLENS_IDLE(cudaSetDeviceFlags)
GRIDLENS_IDLE(cudaDeviceSetLimit)
GRIDLENS_IDLE(cudaDeviceSetCacheConfig)
GRIDLENS_IDLE(cudaDeviceSetSharedMemConfig)
GRIDLENS_IDLE(cudaFuncSetCacheConfig)
GRIDLENS_IDLE(cudaMemPrefetchAsync)
GRIDLENS_IDLE(cudaMemPrefetchAsync_v2)
GRIDLENS_IDLE(cudaMemAdvise)
GRIDLENS_IDLE(cudaMemAdvise_v2)
GRIDLENS_IDLE(cudaStreamAttachMemAsync)
GRIDLENS_IDLE(cudaProfilerStart)
GRIDLENS_IDLE(cudaProfilerStop)
GRIDLENS_IDLE(cublasSetAtomicsMode)
GRIDLENS_IDLE(cublasSetWorkspace_v2)
