"""Sound, synthesised from the physics and placed in 3-D by OpenAL."""
