comparisons:
  plate:
    kind: array
    reference: plate.nc
    tolerances:
      temperature: {ulps: 16}
provenance:
  artifacts:
    plate.nc: 27b5c48708f856b2998fdfc799ddc974fc8dec94d25d752bef290b7c189c4aa8
