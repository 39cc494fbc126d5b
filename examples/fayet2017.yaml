# Fayet et al. 2017: journalists are normal, and all other speakers are anomalies.
# The published protocol leaks, and is here only for comparison. See docs/anomalies.md.
datasets:
  spc:
    reader: spc
    path: ../corpora/spc
    preprocess: {equal_level: false}  # the study takes the clips as they are
    anomaly:
      column: status
      normal: J
      features: [bf5, bf55, prosody, whisper]
      protocols: [speaker, published]
      draws: 60
encoders:
  # The pooling was chosen by AUC on the validation sets.
  whisper: {model: openai/whisper-base, pool: feed_forward, window_seconds: null}
features: [prosody]
models: [logistic]
evaluation: {criterion: uar, stack: false}
