# A corpus shaped like REMDE: noisy utterances from several conversations, and BFI-44 answers in
# columns item1 to item44. REMDE is unpublished, so change the paths and the pattern to yours.
datasets:
  remde:
    path: ../corpora/remde/audio
    pattern: "{speaker}/{session}_{n}.wav"
    scores: ../corpora/remde/bfi44.csv
    questionnaire: {name: bfi44, prefix: item}
    labelling: self-report
    style: natural
    preprocess: {max_rms: 0.35, denoise: true, normalize: true, trim: true, concatenate: [10, 15]}
