# Zhvansky et al. (2021): seven ways of reducing mass spectra of brain tumours.
#
# Run it once per ion mode, then compare the two:
#
#   spectrial simulate --kind ms --polarity both --out jobs/zhvansky2021.csv
#   spectrial run jobs/zhvansky2021.yaml --polarity negative --out negative
#   spectrial run jobs/zhvansky2021.yaml --polarity positive --out positive
#   spectrial compare negative positive
#
# `explore` in place of `run` gives the paper's similarity matrices.
#
# The paper's spectra are not public. For your own, name a folder of mzML or mzXML files under
# `spectra`, and a sheet of file, class, patient and date under `samples`.
spectra: zhvansky2021.csv
polarity: negative

range: 100..2000
bin-width: 0.25              # 7600 bins
scan-window: 51              # applies to instrument files; a table's rows are spectra already
baseline: 40                 # the paper gives no width
normalise: unit-length       # the paper states none
projection: non-negative     # NMF coordinates, as in the paper

methods:
  - top-n: {sources: [5, 10, 25, 75, 200]}
  - pca
  - pls-da
  - nmf-hals
  - isomap
  - umap: {metric: [euclidean, cosine]}
  - diffusion-map
sources: 3,5,7

# The paper judged separation by eye; these folds measure it on held-out patients.
repeats: 5
folds: 5
seed: 1
