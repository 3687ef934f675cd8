"""People and access: roles and their scope, sign-in, API tokens and notices."""
