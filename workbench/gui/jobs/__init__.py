"""The window's long work, which runs in worker threads and never touches a widget."""
