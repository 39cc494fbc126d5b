# The defaults. Your own config holds only what differs, and is passed with --configfile.
# docs/configuration.md lists every key.

datasets: {}  # with none, the synthetic demo corpus runs
features: [egemaps, whisper, egemaps+whisper]
models: [ridge, svm]
sample_rate: 16000
device: auto
precision: auto
evaluation: {protocol: nested, folds: 5, inner_folds: 5, repeats: 1, seed: 0}
