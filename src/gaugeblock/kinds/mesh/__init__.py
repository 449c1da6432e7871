"""The `mesh` kind: fields on a mesh, in any order, in any number of pieces, at every step."""
