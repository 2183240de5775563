name: blackjack-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Unpinned, the solver picks an older Python; with 3.13 it picks a Gymnasium from before 1.0.
  - python=3.12
  - gymnasium>=1.0
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - matplotlib-base>=3.9
  - nbconvert>=7.16
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=10.3
  - scipy>=1.13
  - seaborn>=0.13
  - tqdm>=4.66
  - voila>=0.5.8
  - webencodings>=0.5
  # For the tests.
  - hypothesis>=6.100
  - nbval>=0.11
  - pytest>=8.2
  - pip
  - pip:
      - --editable .
