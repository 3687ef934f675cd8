"""Making a service's address mean what it usually does, where the library that reads it is less safe."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

CHECKING = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}


def redis(url: str) -> str:
    """Left to itself, kombu takes any certificate."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    return parts._replace(query=urlencode(dict(parse_qsl(parts.query)) | CHECKING)).geturl()


def smtp(url: str) -> str:
    """django-environ takes smtps:// for STARTTLS, and so would wait in vain for a greeting on port 465."""
    return re.sub("^smtps:", "smtp+ssl:", url, flags=re.IGNORECASE)
