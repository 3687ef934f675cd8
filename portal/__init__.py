"""Each role's way in: home pages, the menu, the inbox and the term's checklist."""
