about:
  solver: SciPy's solve_ivp, with RK45
  model: a ball that bounces, with air drag (../../solvers/ball.py)
comparisons:
  ball:
    reference: ball.csv
    interpolate: time
    key_tolerances: {time: {absolute: 1e-6, reason: another integrator finds each bounce about 1e-7 s earlier}}
    tolerance: {absolute: 2e-4, reason: a straight line over a step of 0.01 s misses the arc by 1.2e-4}
provenance:
  artifacts:
    ball.csv: f0a61a9dee476de0b095f1b39cae5bb85ecce98e655916ebebc94444419c9265
  sources:
    ../../solvers/ball.py: 1233139b37e3c1463b106cafad1bd646b9c56ee1b911469b920dfb5b10d606b0
