about:
  solver: LAMMPS
  model: a Lennard-Jones crystal that melts (../../solvers/argon.lmp)
defaults:
  tolerance: {relative: 1e-9, absolute: 1e-12, reason: round-off grows over 200 chaotic steps}
comparisons:
  diffusion:
    reference: diffusion.dat
    key_columns: [TimeStep]
  thermo:
    reference: log.lammps
    read: {start: ^Per MPI rank, end: ^Loop time}
  log:
    kind: text
    reference: log.lammps
    read: {end: ^Loop time}  # only timings follow
    ignore_lines: [CPU =, ^neighbor, cutoff =, binsize, memory allocation]  # timings, and the neighbour list's set-up
provenance:
  artifacts:
    diffusion.dat: fbc7024af9cce6643be33accaf896e53ea7768ec8071aad5cb4900aa09f592c7
    log.lammps: c5016263de7e2591a3a4cdadb2720b49d97e35cfa3b25cc57a1960c60f0368ae
  sources:
    ../../solvers/argon.lmp: 9a9160559c4665e166aa060531928346b7f6fe2ea17903ae688d66dea744b9e2
