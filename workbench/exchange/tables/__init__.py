"""Tables that come from spreadsheets and statistics programs, and what they mean to a project."""
