"""The workspaces. Each file composes one, from the parts in `base`."""
