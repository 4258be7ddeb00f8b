"""What the log and the client are told of a fault in the server."""

import logging
import traceback

from werkzeug.exceptions import InternalServerError


def logged(error: Exception, place: object) -> InternalServerError:
    """An exception's message can quote a user's text, so only its type and frames are logged."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("%s in %s\n%s", type(error).__name__, place, frames)
    return InternalServerError("the server failed; its log says where")
