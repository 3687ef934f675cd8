"""The one queue for all that is sent to people outside the site, and the channels by which it goes."""
