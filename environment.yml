# Everything needed to build and run gridlens. ./dev installs it into .env/build.
name: gridlens
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake
  - ninja
  - ccache
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-dev
  # Headers that programs include
  - cuda-nvtx-dev
  - cuda-profiler-api
  - cutlass
  - libcublas-dev
  - libcurand-dev
  # Libraries
  - cli11=2
  - eigen=5
  - fmt=12
  - libpng
  - libseccomp=2
  - nlohmann_json=3
  - tomlplusplus=3.3
  - taskflow=4
  - xsimd=14
  - xxhash
  - zlib
  - zstd-static
  - doctest=2
  # The window
  - imgui=1.92.3
  - glfw=3.4
  - glad=0.1.36
  - libgl-devel
  - libvulkan-headers
  - font-ttf-ibm-plex-sans
  - font-ttf-source-code-pro
