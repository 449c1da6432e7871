about:
  solver: LAMMPS
  model: a Lennard-Jones liquid under a Langevin thermostat (../../solvers/liquid.lmp)
comparisons:
  thermo:
    kind: statistics
    reference: log.lammps
    read: {start: ^Per MPI rank, end: ^Loop time}
    window: {Step: [1000, null]}  # the crystal melts first
provenance:
  artifacts:
    log.lammps: 0ca1261ce4515846c6f1e95aeccbf12b5166eb31a664d3ad78a1837ae1577d31
  sources:
    ../../solvers/liquid.lmp: baae82cb1158c2fba92ef47e837d6bf8dd5d42c070bcf43c5f31aa551c6fbd16
