"""The REST API's base view, its permissions and its tokens."""
