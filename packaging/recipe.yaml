# The conda package: rattler-build build --recipe packaging/recipe.yaml -c conda-forge
package:
  name: gridlens
  version: 0.1.0

source:
  path: ..

build:
  number: 0
  script:
    - >-
      cmake -S . -B build -G Ninja ${CMAKE_ARGS} -DCMAKE_UNITY_BUILD=ON -DGRIDLENS_TESTS=OFF
      -DGRIDLENS_REMEMBER_NVCC=OFF -DGRIDLENS_BUNDLE_LIBRARIES=OFF
    - cmake --build build --parallel "${CPU_COUNT}" --target gridlens
    - cmake --install build

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
    - cuda-version 13.0.*
    - cuda-nvcc
    - cuda-cudart-dev
  host:
    - cli11 2.*
    - eigen 5.*
    - fmt 12.*
    - libpng
    - libseccomp 2.*
    - nlohmann_json 3.*
    - tomlplusplus 3.3.*
    - taskflow 4.*
    - xsimd 14.*
    - xxhash
    - zlib
    - zstd-static
    - imgui 1.92.3.*
    - glfw 3.4.*
    - glad 0.1.36.*
    - libgl-devel
    - libvulkan-headers
    - font-ttf-ibm-plex-sans
    - font-ttf-source-code-pro
  run:
    - __glibc >=2.28
    - cuda-version >=12.4,<13.1 # a newer toolkit needs a newer driver than 580
    - cuda-nvcc
    - cuda-cudart-dev
    - cuda-nvtx-dev
    - cuda-profiler-api
    - cutlass
    - libcublas-dev
    - libcurand-dev
  # These are linked statically, or used only by the build.
  ignore_run_exports:
    from_package: [fmt, libpng, libseccomp, tomlplusplus, xxhash, zlib, zstd-static, cuda-nvcc, cuda-cudart-dev]

tests:
  - script:
      - gridlens --check

about:
  summary: Shows which GPU thread touches which cell, and what is wrong
  license: MIT
  license_file: LICENSE
