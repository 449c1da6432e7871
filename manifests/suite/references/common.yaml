# Every contract of this suite extends this file.
defaults:
  tolerance: {relative: 1e-9}
comparisons:
  history: {reference: history.csv, key_columns: [step]}
variants:
  single:
    about: a build in single precision
    comparisons:
      history: {tolerance: {relative: 1e-5, reason: seven digits and five steps}}
