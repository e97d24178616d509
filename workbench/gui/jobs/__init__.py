"""Work in a worker thread. A job never touches a widget: it leaves frames in a queue."""
