"""Understanding a college's files and applying them through the other apps."""
