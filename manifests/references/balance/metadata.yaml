comparisons:
  history:
    kind: assert
    actual: history.csv
    checks:
      - {column: step, increasing: true, count: 7}
      - {column: mean, min: 306.7194, max: 306.7195, reason: no heat enters or leaves}
      - {column: peak, where: {step: 6}, max: 345}
