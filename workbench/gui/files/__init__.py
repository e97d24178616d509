"""The File menu, and all that keeps the open project and its file safe."""
