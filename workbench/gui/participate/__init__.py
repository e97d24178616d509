"""The windows in which a person does a task."""
