"""The debugger's panels. They all show the moment of a recorded run that `Inspection` is at."""
