name: netlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.12
  - arviz-stats>=0.8
  - charset-normalizer>=3.3
  - python-igraph>=1.0
  - ipykernel>=6.29,<7
  - ipywidgets>=8.1
  - joblib>=1.4
  - jupyterlab>=4.2
  - lazy-loader>=0.4
  - matplotlib-base>=3.10
  - nbclient>=0.10
  - nbformat>=5.10
  - networkx>=3.4
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=10
  - scipy>=1.15
  - threadpoolctl>=3.2
  - tqdm>=4.66
  - pip
  - pip:
      - clevercsv>=0.8
      - --editable .
