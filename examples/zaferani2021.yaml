# Zaferani, Teshnehlab and Vali 2021 on the SPC, sized for two cores. See docs/studies.md.
datasets:
  spc:
    reader: spc
    path: ../corpora/spc
    preprocess: {equal_level: false}  # the study takes the clips as they are
    published:
      Zaferani, asymmetric:
        {neuroticism: 0.771, extraversion: 0.766, openness: 0.812, agreeableness: 0.807, conscientiousness: 0.785}
      Zaferani, stacked:
        {neuroticism: 0.692, extraversion: 0.651, openness: 0.698, agreeableness: 0.602, conscientiousness: 0.678}
      Zaferani, CNN:
        {neuroticism: 0.675, extraversion: 0.634, openness: 0.606, agreeableness: 0.657, conscientiousness: 0.651}
      Zaferani, prosodic:
        {neuroticism: 0.559, extraversion: 0.622, openness: 0.588, agreeableness: 0.605, conscientiousness: 0.644}
features: [compare@augmented, compare, prosody]
models: [asymmetric_ae, stacked_ae, cnn, svm, logistic]
model_features:
  asymmetric_ae: [compare@augmented]
  stacked_ae: [compare@augmented]
  cnn: [compare@augmented]
  svm: [compare@augmented, compare]
  logistic: [prosody]
augment:
  copies: 2  # the paper: 100
  by_trait:
    neuroticism: frequency_mask
    extraversion: frequency_mask
    openness: time_warp
    agreeableness: time_warp
    conscientiousness: time_warp
grids:
  asymmetric_ae: {epochs: 15}  # the paper: up to 500
  stacked_ae: {epochs: 15}  # the paper: 30
  cnn: {epochs: 15}
evaluation:
  criterion: uar
  stack: false
  folds: 5  # the paper: 10
  inner_splits: 1
  audit: true
  audit_models: [svm]
