"""Heat spreading through an L-shaped bracket, solved by FEniCSx: `python bracket.py FOLDER [CONDUCTIVITY]`.

Under `mpirun` the solver partitions and renumbers the mesh, and writes one piece for each process.
"""

import sys

import numpy as np
import ufl
from dolfinx import fem, io, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI

FOLDER, CONDUCTIVITY = sys.argv[1], float(sys.argv[2]) if len(sys.argv) > 2 else 1.0
STEP = 0.05

square = mesh.create_unit_square(MPI.COMM_WORLD, 8, 8)
kept = mesh.locate_entities(square, 2, lambda x: (x[0] < 0.51) | (x[1] < 0.51))
bracket = mesh.create_submesh(square, 2, kept)[0]

nodal = fem.functionspace(bracket, ("Lagrange", 1))
temperature, before = fem.Function(nodal, name="temperature"), fem.Function(nodal)
flux = fem.Function(fem.functionspace(bracket, ("DG", 0, (2,))), name="flux")
before.x.array[:] = 300
hot_end = fem.dirichletbc(400.0, fem.locate_dofs_geometrical(nodal, lambda x: np.isclose(x[0], 1)), nodal)

u, v = ufl.TrialFunction(nodal), ufl.TestFunction(nodal)
problem = LinearProblem(
    (u * v + STEP * CONDUCTIVITY * ufl.dot(ufl.grad(u), ufl.grad(v))) * ufl.dx,
    before * v * ufl.dx,
    bcs=[hot_end],
    u=temperature,
    petsc_options_prefix="heat",
    petsc_options={"ksp_type": "cg", "pc_type": "bjacobi", "ksp_rtol": 1e-12},
)
fouriers_law = fem.Expression(-CONDUCTIVITY * ufl.grad(temperature), flux.function_space.element.interpolation_points)

with io.VTKFile(bracket.comm, f"{FOLDER}/heat.pvd", "w") as file:
    for step in (1, 2):
        problem.solve()
        flux.interpolate(fouriers_law)
        file.write_function([temperature, flux], step * STEP)
        before.x.array[:] = temperature.x.array
