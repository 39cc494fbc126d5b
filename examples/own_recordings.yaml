# Your own raw utterances and questionnaires. `voxtraits init` writes such a file for your folder.
# docs/tutorial.md walks through it.
datasets:
  study:
    path: ../corpora/study/audio
    pattern: "{speaker}/{session}_{n}.wav"
    scores: ../corpora/study/questionnaires.xlsx
    columns: {speaker: Participant}
    questionnaire: bfi10
    covariates: [gender, age]
    labelling: self-report
    preprocess: {max_rms: 0.35, denoise: true, normalize: true, trim: true, concatenate: [10, 15]}
