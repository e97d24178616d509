"""The debugger's panels. They all show the one moment that the `Inspection` stands at."""
