spectra: cohort.nc
normalise: none  # so that no processor's rounding enters the journal's keys
methods: [pca, r-nmu]
sources: 2
iterations: 50
negatives: abs
