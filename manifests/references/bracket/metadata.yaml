about:
  solver: FEniCSx 0.11, on one process
  model: heat spreading through an L-shaped bracket (../../solvers/bracket.py)
comparisons:
  heat:
    kind: mesh
    reference: heat.pvd
    tolerance: {relative: 1e-9, scale: peak, reason: the linear solver stops at 1e-12 on another path for each partition}
provenance:
  artifacts:
    heat.pvd: ee9126c3596daeb3d48d6671fc226a0dcf7c83eda7c88d5dbb46de605df35ee3
    heat000000.pvtu: 3bbf1982e7e98d4267bff7991b6583c352fc75f9bf4017623defba1e40d869fb
    heat000001.pvtu: 594c530d3f5b1cf1790866a256082f6a2b8f573c240beede4cede0a407b4178b
    heat_p0_000000.vtu: fa3eb59be90286690fceea40b42c1a98258fc1bf911cd934e9efac0e282d5cbc
    heat_p0_000001.vtu: 0dfaac991e798f2a216e9464d8170492f3107df4a9af68015d8b68888ed80511
  sources:
    ../../solvers/bracket.py: 55ab8b1461619c70620e68e2166d46b66770d287e922fa0b9b15dea4b4c7dc9c
