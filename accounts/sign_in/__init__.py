"""Getting into an account: passwords, activation codes, reset links and campus sign-in."""
