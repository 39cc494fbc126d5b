# The most accurate setup that we know for the SSPNet Speaker Personality Corpus.
# Unpack or link the corpus at corpora/spc. docs/accuracy.md has its scores.
datasets:
  spc:
    reader: spc
    path: ../corpora/spc
    preprocess: {equal_level: false}  # the judges heard the clips at these levels
    published:
      Interspeech 2012 winner:
        {extraversion: 0.765, agreeableness: 0.672, conscientiousness: 0.770, neuroticism: 0.692, openness: 0.564}
features: [egemaps, whisper]
encoders:
  whisper: {model: openai/whisper-small, layers: 8, pool: feed_forward, window_seconds: null}
models: [ridge]
grids:
  ridge: {alpha: [0.1, 0.3]}
