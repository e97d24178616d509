"""Production compilation: two rules that fire one after the other are joined into a new one."""
