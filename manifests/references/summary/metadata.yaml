comparisons:
  summary:
    kind: tree
    reference: summary.json
    ignore: [$.sum_in]
    tolerance: {relative: 1e-12}
provenance:
  artifacts:
    summary.json: 9a9f3c47dfb22692a8b5b0c2483645b367607e9b68de86af7d9a6196660b9e5e
