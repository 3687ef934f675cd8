"""Questionnaires: their versions, their editor, and showing and checking their forms."""
