comparisons:
  state:
    kind: files
    reference: state
provenance:
  artifacts: {}
  artifact_sets:
    state:
      paths: [state]
      about: the grid and the step that a restart reads
      tree_sha256: 610c4c3c84083bfb76ecd0a426f4b30243aecc3db7b82fa20ea16572496c2b16
      file_count: 2
      byte_count: 290
