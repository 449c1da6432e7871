"""What the formats of meshes share: the model, the types of cell, and the process that their libraries run in."""
