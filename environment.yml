name: blackjack-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Unpinned, the solver picks an older Python; with 3.13 it picks a Gymnasium from before 1.0.
  - python=3.12
  # The same as in pyproject.toml.
  - beautifulsoup4>=4.12
  - gymnasium>=1.2
  - ipykernel>=6.29,!=7.0.0
  - ipython>=8.20
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - mistune>=3.1
  - nbclient>=0.10
  - nbconvert>=7.16.5
  - nbformat>=5.10
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2.2
  - pillow>=10.3
  - psutil>=5.9.5
  - pygments>=2.17
  - scipy>=1.13.1
  - seaborn>=0.13
  - tqdm>=4.66
  - traitlets>=5.7
  - voila>=0.5.8
  - webencodings>=0.5
  # For the tests.
  - hypothesis>=6.100
  - nbval>=0.11
  - pytest>=8.2
  - pytest-xdist>=3.8
  - pip
  - pip:
      - --editable .
