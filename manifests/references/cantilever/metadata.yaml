about:
  solver: CalculiX
  model: a steel cantilever under tip loads (../../solvers/cantilever.inp)
defaults:
  value_column: value
  unit_column: unit
  coordinate_system_column: coordinate_system
comparisons:
  displacements:
    reference: extracted/displacements.csv
    key_columns: [step, node, component]
    tolerance: {relative: 2e-6, absolute: 1e-10, reason: seven digits are printed; symmetry leaves noise near zero}
  stresses:
    reference: extracted/stresses.csv
    key_columns: [step, element_label, integration_point, component]
    tolerance: {relative: 2e-6, absolute: 1e-7, reason: seven digits are printed; symmetry leaves noise near zero}
provenance:
  artifacts:
    extracted/displacements.csv: dfb689e9e3330d4d84398fee187c12727b5c78ebae026a1dd508110b762a398e
    extracted/stresses.csv: 8f68e2445b2b24fac0624c08da3ac58eb60adb1827026a34c678101722665804
  sources:
    ../../solvers/cantilever.inp: db207a66e9db44f230fa42fcbe374c71c35610f5abdc1c58c9a3f295bf9efaf5
  toolchain:
    platform: Linux 7.3.0-fc-v793
    machine: x86_64
    python: 3.11.7
    python_implementation: CPython
    numpy: 2.4.6
    fortran_compiler: GNU Fortran (Debian 12.2.0-14+deb12u1) 12.2.0
    c_compiler: cc (Debian 12.2.0-14+deb12u1) 12.2.0
    cxx_compiler: c++ (Debian 12.2.0-14+deb12u1) 12.2.0
    gaugeblock: 0.1.0
    ccx: This is Version 2.20
