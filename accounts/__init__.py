"""People, departments, roles and their scope, sign-in and API tokens."""
