"""Exodus, through netCDF4: as a mesh in `steps`, and as named arrays in `names`."""

from gaugeblock.formats.exodus.names import name_results

__all__ = ["name_results"]
