"""What comes in from other programs and goes out to them: tables, pyactr scripts, ACT-R files."""
