"""Tables in the window: grids that are edited like a spreadsheet, and importing."""
