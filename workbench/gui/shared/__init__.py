"""What all parts of the window use: the open project, widgets, forms, plots and the theme."""
