"""The HTTP API and the page: a Flask application, and the waitress server that runs it."""
