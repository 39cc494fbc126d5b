# The YouTube Personality Dataset (Biel and Gatica-Perez 2013): transcripts and a table of audio
# features, with an English text encoder. Link its files at corpora/vlogs.
datasets:
  vlogs:
    recordings: ../corpora/vlogs/gender.csv
    scores: ../corpora/vlogs/scores.csv
    columns:
      speaker: vlogId
      extraversion: Extr
      agreeableness: Agr
      conscientiousness: Cons
      neuroticism: Emot
      openness: Open
    reverse: [neuroticism]  # the column is emotional stability
    scale: [1, 7]
    labelling: perceived
    transcripts: "../corpora/vlogs/transcripts/{speaker}.txt"
    language: en
    feature_tables: {audio: ../corpora/vlogs/audio_features.csv}
features: [words, lexical, audio]
encoders:
  words: {model: FacebookAI/roberta-base}
