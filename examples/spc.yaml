datasets:
  spc:
    reader: spc
    path: ../corpora/spc
