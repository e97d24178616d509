"""Makes a project of a script written for ACT-R, and helps to say what its result means."""
