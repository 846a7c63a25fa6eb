"""The 3-D picture. Every mesh and texture is made by this code."""
