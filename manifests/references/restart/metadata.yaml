comparisons:
  history:
    reference: full.csv
    actual: [first.csv, second.csv]
    overlap: 1
    tolerance: {relative: 1e-12}
provenance:
  artifacts:
    full.csv: 8c9a6efe3a172ddbd9a0be74e95de6eef9e7bfb48e349ecaac838655dea0b727
