# Lampe 2023 on the SPC, with the thesis's protocol and full grids. See docs/studies.md.
# The table is a clip column and 1,024 TRILLsson values. With the SavedModel instead, remove
# feature_tables and set `trillsson: FOLDER` at the top level.
datasets:
  spc:
    reader: spc
    path: ../corpora/spc
    preprocess: {equal_level: false}  # the study takes the clips as they are
    feature_tables: {trillsson: ../corpora/spc-reference/trillsson.parquet}
    published:
      Lampe, eGeMAPS, picked on test:
        {extraversion: 0.795, agreeableness: 0.665, conscientiousness: 0.691, neuroticism: 0.724, openness: 0.525}
      Lampe, TRILLsson, picked on test:
        {extraversion: 0.752, agreeableness: 0.701, conscientiousness: 0.704, neuroticism: 0.731, openness: 0.559}
features: [egemaps, trillsson]
models: [svm, forest, knn]
grids:
  svm:
    C: [0.001, 0.01, 0.1, 1, 10, 100, 1000, 10000, 100000, 1000000]
    gamma: [1.0e-7, 1.0e-6, 1.0e-5, 0.0001, 0.001, 0.01, 0.1, 1, 10, 100]
  forest: {trees: [10, 100, 250, 500, 1000], depth: [2, 4, 8, 16, null]}
  knn: {k: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]}
evaluation:
  protocol: holdout
  criterion: uar
  stack: false
  class_weight: false  # as in the thesis
  # reduce: {method: pca, keep: [0.95, 0.99]}  # it also tried this, and rfe
