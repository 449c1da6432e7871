extends: ../common.yaml
comparisons:
  history: {tolerance: {relative: 1e-7}}
  others:
    reference: "*.csv"
    exclude: [history.csv, timing.csv]
provenance:
  artifacts:
    history.csv: e7aa12febe424b0f8c9b539b63ef971cc963a777d08efe8ee586e3d54ac32bf7
    steps.csv: 83fc825911067c57d4a84de4ecb7adc7ad5f82d43da35e9170bd7e14ddf8d998
    variants/single/steps.csv: cc503dd77a85d96c05301406394604a304bdcd4f599c6afc35b0ffdd55716224
  variants:
    single:
      toolchain:
        platform: Linux 7.3.0-fc-v892
        machine: x86_64
        python: 3.11.7
        python_implementation: CPython
        numpy: 2.4.6
        fortran_compiler: GNU Fortran (Debian 12.2.0-14+deb12u1) 12.2.0
        c_compiler: cc (Debian 12.2.0-14+deb12u1) 12.2.0
        cxx_compiler: c++ (Debian 12.2.0-14+deb12u1) 12.2.0
        gaugeblock: 0.1.0
      reason: single precision has fewer bits to halve
