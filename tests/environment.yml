# What only the tests and linters need. It is kept apart from environment.yml because
# mesa-llvmpipe would override the user's own GL driver. ./dev installs it into .env/test.
name: gridlens-test
channels:
  - conda-forge
  - nodefaults
dependencies:
  - git
  - mesa-llvmpipe
  - xorg-xvfb-server
  - xdotool
  - clang=22
  - clang-format=22
  - clang-tools=22
  - shellcheck
