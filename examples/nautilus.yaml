# The scripted turns of the Nautilus Speaker Characterization corpus.
# The metadata's column names and questionnaire codes here are placeholders: change them to
# those of your copy, and map the trait columns under `columns` too.
datasets:
  nautilus:
    path: ../corpora/nautilus/sessions
    pattern: "{speaker}/scripted_turns/{speaker}_{session}_*.wav"
    scores: ../corpora/nautilus/doc/speakers_metadata.csv
    columns: {speaker: speaker_ID}
    # Some speakers answered the BFI-44 and some the BFI-10, on different scales.
    scales:
      column: questionnaire
      ranges: {BFI-44: [1, 5], BFI-10: [0, 100]}
    labelling: self-report
    style: controlled
    preprocess: {normalize: true, trim: true, concatenate: [10, 15]}
