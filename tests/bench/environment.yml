# The peers that `make bench` is measured against; see docs/performance.md.
name: spectrial-peers
channels: [conda-forge, nodefaults]
dependencies:
  - python 3.12.*
  - numpy <2.4  # suspect 0.6 fails with later ones
  - scipy
  - scikit-learn
  - pandas
  - umap-learn
  - netcdf4
  - h5py
  - xarray
  - pyyaml
  - openpyxl
  - pymzml
  - pybaselines
  - bottleneck
  - suspect
