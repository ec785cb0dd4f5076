# What the tests and linters of the Python package and the page need. ./dev installs it into .env/python.
name: gridlens-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytest=9
  - ruff=0.16
  - mypy=1
  - ipykernel
  - nbclient
  # The page
  - biome=2.4
  - typescript=5
  - firefox
  - alsa-lib # this and the next two are for Firefox, whose package does not ask for them
  - fonts-conda-forge
  - gtk3
  - geckodriver
  - selenium=4
  - pip
  - pip:
      - numpy>=2,<2.4
      - cupy-cuda13x==14.*
      - numba-cuda[cu13]==0.30.*
      - cuda-toolkit==13.0.*
