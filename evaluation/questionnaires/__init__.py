"""What is asked: questionnaires, their editor and their answers."""
