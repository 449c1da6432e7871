"""VTK's formats and XDMF. Indexes are followed here, and VTK's own readers are given one piece at a time."""
