"""The results of surveys of classes, clubs and programmes."""
