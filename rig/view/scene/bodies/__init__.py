"""The cars' bodies, and the tools that they are modelled with."""
