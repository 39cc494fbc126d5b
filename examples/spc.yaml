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
features: [whisper+w2v]
encoders:
  whisper: {units: null, window_seconds: null}
  w2v: {model: facebook/w2v-bert-2.0, layers: 16, window_seconds: null}
models: [ridge]
grids:
  ridge: {alpha: [0.1, 0.2], gamma: 2.4e-6}  # 0.1 over the 41,984 features
